// What a restriction stores.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <tenon/restriction/detail/element_table.hpp>

namespace tenon::detail {

/// A node's *connectivity* is its number of positions. Nodes above this one are *hubs*, and are
/// classed by factors of 4, so that one hub does not size the scratch of every team.
inline constexpr int most_plain_connectivity = 64;
inline constexpr int hub_class_factor = 4;

KOKKOS_FORCEINLINE_FUNCTION constexpr bool is_hub(int connectivity) {
  return connectivity > most_plain_connectivity;
}

/// The hubs that are alike enough to share a launch.
template <class MemorySpace>
struct HubClass {
  int max_connectivity = 0;
  Array<int*, MemorySpace> nodes;
};

template <class MemorySpace>
struct RestrictionData : ElementTable<int, MemorySpace> {
  DofLayout dofs = {};
  int max_connectivity = 0;
  /// The most among the nodes that are not hubs.
  int plain_connectivity = 0;
  /// The transpose: node n is at `positions(offsets(n))` up to `positions(offsets(n + 1))`.
  Array<int*, MemorySpace> offsets = {};
  Array<int*, MemorySpace> positions = {};
  std::vector<HubClass<MemorySpace>> hubs = {};
  /// With several blocks: the block of position `page << page_bits`, for each page.
  Array<int*, MemorySpace> page_blocks = {};
  int page_bits = 0;
};

/// A range of indices into the transpose.
struct Run {
  int begin = 0;
  int end = 0;

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return end - begin; }
};

/// A kernel's view of a restriction.
struct RestrictionView {
  KernelView<const BlockShape> blocks;
  KernelView<const int> nodes;
  KernelView<const std::int8_t> signs;
  KernelView<const int> offsets;
  KernelView<const int> positions;

  template <class MemorySpace>
  explicit RestrictionView(const RestrictionData<MemorySpace>& data)
      : blocks(data.device_blocks),
        nodes(data.nodes),
        signs(data.signs),
        offsets(data.offsets),
        positions(data.positions) {}

  KOKKOS_FORCEINLINE_FUNCTION int last_block() const {
    return static_cast<int>(blocks.extent(0)) - 1;
  }

  KOKKOS_FORCEINLINE_FUNCTION int block_of(int position) const {
    return first_at_least([&](int b) { return blocks(b).end_position(); }, 0, last_block(),
                          position + 1);
  }

  /// The element's number over all blocks.
  KOKKOS_FORCEINLINE_FUNCTION int element_of(int position) const {
    const BlockShape& block = blocks(block_of(position));
    return block.first_element + block.element(position);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool negated(int position) const {
    return !signs.empty() && signs(position) < 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION Run run(int node) const { return {offsets(node), offsets(node + 1)}; }

  /// The part of a node's run that lies between two positions.
  KOKKOS_FORCEINLINE_FUNCTION Run run(int node, int first_position, int end_position) const {
    const Run all = run(node);
    const int begin = first_at_least(positions, all.begin, all.end, first_position);
    return {begin, first_at_least(positions, begin, all.end, end_position)};
  }

  /// The part that lies in one block.
  KOKKOS_FORCEINLINE_FUNCTION Run run(int node, const BlockShape& block) const {
    return last_block() == 0 ? run(node) : run(node, block.first_position, block.end_position());
  }

  /// Calls `visit(block, run)` for each block that touches the node, in order.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_run(int node, const Visit& visit) const {
    for (Run rest = run(node); rest.size() > 0;) {
      const int block = last_block() == 0 ? 0 : block_of(positions(rest.begin));
      const int end = block == last_block() ? rest.end
                                            : first_at_least(positions, rest.begin, rest.end,
                                                             blocks(block).end_position());
      visit(block, Run{rest.begin, end});
      rest.begin = end;
    }
  }
};

}  // namespace tenon::detail
