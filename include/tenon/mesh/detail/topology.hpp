// Which elements meet where. It keeps no edges or faces: the elements around each vertex are enough
// to find any shared node.
#pragma once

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

/// The nodes of one order on a topology's elements, numbered so that shared nodes count once.
///
/// A node is *owned* by the lowest element that holds it, and nodes are numbered in the order of
/// their owners. Neighbouring elements therefore have close numbers, and the nodes of one edge or
/// face are consecutive.
struct NodeNumbers {
  int order = 1;
  int size = 0;
  /// (element, lattice node) for each block.
  std::vector<Array<int**>> nodes;
  /// By node: its place in the owner, counting over all elements' lattice nodes.
  Array<int*> owners;
};

/// Above order 1 it throws an Error, which names `source`, if an element lists a vertex twice.
NodeNumbers number_nodes(const Topology& topology, int order, const std::string& source);

/// The numbers of the lattice nodes of other elements, such as facets. A node that lies on no
/// element of the topology gets -1.
Array<int**> look_up_nodes(const Topology& topology, const NodeNumbers& numbering,
                           const CellBlock& block);

/// Where each numbered node lies.
Coordinates node_positions(const Topology& topology, const NodeNumbers& numbering,
                           const Coordinates& coordinates);

}  // namespace tenon::detail
