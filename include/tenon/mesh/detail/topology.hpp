// Which elements meet where. It keeps no edges or faces: the elements around each vertex are enough
// to find any shared node.
#pragma once

#include <functional>
#include <tenon/mesh/mesh.hpp>
#include <tenon/restriction/element_restriction.hpp>

namespace tenon::detail {

struct Topology {
  std::vector<CellBlock> blocks;
  /// From the mesh's nodes to each element's vertices.
  ElementRestriction<> vertices;

  Topology(std::vector<CellBlock> elements, const Coordinates& coordinates);
};

/// Some vertices of one element, as nodes of the mesh.
struct VertexSet {
  int size = 0;
  int nodes[max_vertices] = {};
};

/// An element that holds a VertexSet.
struct Holder {
  int block = 0;
  int element = 0;
  /// Which of its vertices each member of the set is.
  int local[max_vertices] = {};

  /// A bit for each of those.
  KOKKOS_FORCEINLINE_FUNCTION unsigned bits(const VertexSet& set) const {
    unsigned all = 0;
    for (int v = 0; v < set.size; ++v) all |= 1U << local[v];
    return all;
  }
};

/// Calls `accept(holder)` for the elements that hold all of `set`, lowest first, until it is true.
template <class Accept>
KOKKOS_INLINE_FUNCTION void find_holder(const RestrictionView& map, const VertexSet& set,
                                        const Accept& accept) {
  Run run = map.run(set.nodes[0]);  // The shortest run, so that a hub costs nothing extra.
  for (int v = 1; v < set.size; ++v) {
    if (map.run(set.nodes[v]).size() < run.size()) run = map.run(set.nodes[v]);
  }
  for (int k = run.begin; k < run.end; ++k) {
    Holder holder;
    holder.block = map.block_of(map.positions(k));
    const BlockShape& shape = map.blocks(holder.block);
    holder.element = shape.element(map.positions(k));
    int found = 0;
    for (; found < set.size; ++found) {
      int i = 0;
      while (i < shape.nodes_per_element &&
             map.nodes(shape.position(holder.element, i)) != set.nodes[found]) {
        ++i;
      }
      if (i == shape.nodes_per_element) break;
      holder.local[found] = i;
    }
    if (found == set.size && accept(holder)) return;
  }
}

/// Where one block's local nodes stand among those of all blocks.
struct BlockPlaces {
  int first = 0;
  int nodes_per_element = 0;
  int end = 0;
};

/// The local nodes of each type of element, and which of them are shared.
struct NodeLayout {
  /// In reference coordinates.
  std::function<std::vector<Position>(CellType)> positions;
  /// For each local node of a block's elements: its place in the lowest element of the topology
  /// that holds it, or -1. Without this, no node is shared.
  std::function<void(const Topology&, const std::vector<BlockPlaces>&, const CellBlock&,
                     const KernelView<int>&)>
      find_owners = {};
};

NodeLayout shared_lattice(int order);

/// An edge of a collapsed element has no length, so only its vertices can be told apart. Throws an
/// Error, which names `source`, if there is one.
void refuse_collapsed(const Topology& topology, const std::string& source);

/// The nodes of one layout on a topology's elements, numbered so that shared nodes count once.
///
/// A node is *owned* by the lowest element that holds it, and nodes are numbered in the order of
/// their owners. Neighbouring elements therefore have close numbers, and the nodes of one edge or
/// face are consecutive.
struct NodeNumbers {
  NodeLayout layout;
  std::vector<BlockPlaces> places;
  int size = 0;
  /// (element, local node) for each block.
  std::vector<Array<int**>> nodes = {};
  /// By node: its place in the owner, counting over all elements' local nodes.
  Array<int*> owners = {};
};

NodeNumbers number_nodes(const Topology& topology, const NodeLayout& layout);

/// Gives the nodes that seams join one number.
void join_seams(const Topology& topology, const std::vector<Seam>& seams, NodeNumbers& numbering);

/// For each of `size` things, the lowest that a chain of pairs joins it to.
std::vector<int> lowest_joined(int size, const std::vector<int>& ones,
                               const std::vector<int>& others);

/// The numbers of the local nodes of other elements, such as facets. A node that lies on no
/// element of the topology gets -1.
Array<int**> look_up_nodes(const Topology& topology, const NodeNumbers& numbering,
                           const CellBlock& block);

/// Where each numbered node lies.
Coordinates node_positions(const Topology& topology, const NodeNumbers& numbering,
                           const Coordinates& coordinates);

}  // namespace tenon::detail
