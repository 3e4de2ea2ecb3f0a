// Tenon's checked copy of a caller's element blocks.
//
// A *position* numbers the (element, local node) pairs of all blocks: block by block, element by
// element. Ascending positions are therefore the order in which every sum is taken.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <tenon/check/error.hpp>
#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/divisor.hpp>
#include <tenon/restriction/detail/dof_layout.hpp>
#include <vector>

namespace tenon::detail {

/// Dofs and positions are `int`, with room for one past the end.
inline constexpr Index max_dofs = std::numeric_limits<int>::max() - 1;

/// What a table holds in place of a node that is left out.
inline constexpr int skipped = -1;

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

  /// The elements from `first` on, as a block of their own.
  BlockShape from(int first) const {
    return {elements - first, nodes_per_element, first_element + first, position(first, 0),
            by_nodes};
  }
};

/// All of a table but its node numbers.
template <class MemorySpace>
struct ElementShapes {
  Components components;
  /// The caller's nodes had several components, each of which is a node here.
  bool is_spelled_out = false;
  std::vector<BlockShape> blocks;
  Array<BlockShape*, MemorySpace> device_blocks;
  /// By position. Empty if none was given. A skipped node has 1.
  Array<std::int8_t*, MemorySpace> signs;
  /// By element: whether it holds a node twice, and whether it skips one. Each is empty if none
  /// does.
  Array<std::uint8_t*, MemorySpace> repeats;
  Array<std::uint8_t*, MemorySpace> skips;

  DofLayout local_dofs(int block) const { return {blocks[block].nodes_per_element, components}; }
  int num_elements() const { return blocks.back().first_element + blocks.back().elements; }

  /// "element 3", or "block 1, element 3" where there are several blocks.
  std::string element_name(std::size_t block, Index element) const {
    return (blocks.size() > 1 ? concatenate("block ", block, ", ") : "") +
           concatenate("element ", element);
  }
};

template <class Number, class MemorySpace>
struct ElementTable : ElementShapes<MemorySpace> {
  /// By position.
  Array<Number*, MemorySpace> nodes;
};

}  // namespace tenon::detail
