// What a restriction stores.
//
// A *position* numbers the (element, local node) pairs of all blocks: block by block, element by
// element. Ascending positions are therefore the order in which every sum is taken.
#pragma once

#include <cstdint>
#include <tenon/check/detail/view_memory.hpp>
#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/divisor.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <tenon/restriction/detail/dof_layout.hpp>
#include <vector>

namespace tenon::detail {

struct BlockShape {
  int elements = 0;
  int nodes_per_element = 0;
  /// How many of each the earlier blocks hold.
  int first_element = 0;
  int first_position = 0;
  Divisor by_nodes;

  KOKKOS_FORCEINLINE_FUNCTION int end_position() const { return position(elements, 0); }
  /// `element` counts from the start of this block.
  KOKKOS_FORCEINLINE_FUNCTION int position(int element, int local_node) const {
    return first_position + element * nodes_per_element + local_node;
  }
  KOKKOS_FORCEINLINE_FUNCTION int element(int position) const {
    return (position - first_position) / by_nodes;
  }
  KOKKOS_FORCEINLINE_FUNCTION int local_node(int position) const {
    return position - this->position(element(position), 0);
  }
};

template <class MemorySpace>
struct RestrictionData {
  DofLayout dofs;
  int max_connectivity = 0;
  std::vector<BlockShape> blocks;
  Array<BlockShape*, MemorySpace> device_blocks;
  /// By position. There are no signs if no block gave any.
  Array<int*, MemorySpace> nodes;
  Array<std::int8_t*, MemorySpace> signs;
  /// The transpose: node n is at `positions(offsets(n))` up to `positions(offsets(n + 1))`.
  Array<int*, MemorySpace> offsets;
  Array<int*, MemorySpace> positions;
  /// By element: whether it holds a node twice. Empty if none does.
  Array<std::uint8_t*, MemorySpace> repeats;

  DofLayout local_dofs(int block) const {
    return {blocks[block].nodes_per_element, dofs.components};
  }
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

  /// The part of a node's run that lies in one block.
  KOKKOS_FORCEINLINE_FUNCTION Run run(int node, const BlockShape& block) const {
    const Run all = run(node);
    if (last_block() == 0) return all;
    const int begin = first_at_least(positions, all.begin, all.end, block.first_position);
    return {begin, first_at_least(positions, begin, all.end, block.end_position())};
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
