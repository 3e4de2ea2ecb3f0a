// What a call takes for its blocks: one source, or a collection that holds one for each block.
#pragma once

#include <tenon/restriction/detail/element_data.hpp>
#include <tuple>

namespace tenon::detail {

template <class Sources>
concept IsTuple = requires {
  std::tuple_size<Sources>::value;
};

template <class Sources>
concept IsContainer = requires(const Sources& sources) {
  sources.begin();
  sources.end();
};

/// Calls `body(block, source)` for each source, in order. Returns how many there are.
template <class Sources, class Body>
int for_each_source(const Sources& sources, const Body& body) {
  int block = 0;
  if constexpr (IsContainer<Sources>) {
    for (const auto& source : sources) body(block++, source);
  } else if constexpr (IsTuple<Sources>) {
    std::apply([&](const auto&... source) { (body(block++, source), ...); }, sources);
  } else {
    body(block++, sources);
  }
  return block;
}

template <class Sources>
void check_source_count(const char* caller, const Sources& sources, std::size_t blocks) {
  const std::size_t given = for_each_source(sources, [](int, const auto&) {});
  if (given == blocks) return;
  fail(caller, ": there are ", blocks, " element blocks, but data for ", given,
       "; pass one item for each block");
}

/// Refuses sources unless block b's is (element, local dof of `rows`, local dof of `columns`...).
template <class Exec, class Scalar, class Sources, class Rows, class... Columns>
void check_sources(const char* caller, const Sources& sources, const Rows& rows,
                   const Columns&... columns) {
  check_source_count(caller, sources, rows.blocks.size());
  for_each_source(sources, [&](int b, const auto& source) {
    const WantedData<2 + sizeof...(Columns)> wanted{
        {rows.blocks[b].elements, rows.local_dofs(b).size(), columns.local_dofs(b).size()...},
        "block " + std::to_string(b)};
    check_source<Exec, Scalar>(caller, source, wanted);
  });
}

}  // namespace tenon::detail
