// What a fill takes for its blocks: one source, or a collection that holds one for each block.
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
  check_block_count(caller, blocks, for_each_source(sources, [](int, const auto&) {}));
}

}  // namespace tenon::detail
