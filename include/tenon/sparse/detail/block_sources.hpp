// What a fill takes for its blocks: one source, or a collection that holds one for each block.
#pragma once

#include <tenon/restriction/detail/element_data.hpp>
#include <tenon/restriction/detail/fixed_rank.hpp>
#include <tuple>

namespace tenon::detail {

template <class Sources>
concept IsTuple = requires {
  std::tuple_size<Sources>::value;
};

template <class Source>
concept HasExtents = requires(const Source& source) {
  source.extent(0);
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

/// The same for element matrices, where a DynRankView becomes a View.
template <class Sources, class Body>
void for_each_matrices(const char* caller, const Sources& sources, const Body& body) {
  for_each_source(sources, [&]<class Source>(int block, const Source& source) {
    if constexpr (HasRunTimeRank<Source>) {
      body(block, with_fixed_rank<const typename Source::value_type***>(caller, source));
    } else {
      body(block, source);
    }
  });
}

template <class Sources>
void check_source_count(const char* caller, const Sources& sources, std::size_t blocks) {
  check_block_count(caller, blocks, for_each_source(sources, [](int, const auto&) {}));
}

}  // namespace tenon::detail
