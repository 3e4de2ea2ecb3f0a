// What both writers of results need: the nodes and the cells that a file has, and the values there.
#pragma once

#include <tenon/io/named_values.hpp>

namespace tenon::detail {

struct Drawing {
  /// One that is nodal, and not periodic.
  Space space;
  /// At its nodes.
  std::vector<NamedValues> by_node;

  /// Throws, in the name of `writer`, for values that are not on the given space.
  Drawing(const char* writer, const Space& given, const std::vector<NamedValues>& at_nodes,
          const std::vector<NamedValues>& by_cell);
};

/// The cells that this rank owns, in the mesh's order, and their nodes.
struct DrawnCells {
  /// The nodes of a cell that a format lists, in the lattice of that type and order.
  using ListedNodes = std::vector<int> (*)(CellType, int);

  std::vector<bool> has_cell;
  std::vector<bool> has_node;
  std::vector<int> connectivity;
  std::vector<std::int64_t> ends;
  std::vector<CellType> types;
  /// A cell that is inside out is listed as its mirror image, which is not.
  std::vector<bool> is_mirrored;

  DrawnCells(const Space& space, ListedNodes listed);

 private:
  void add_block(const Space& space, std::size_t b, ListedNodes listed);
};

/// The same nodes of a cell, in its mirror image: with x and y swapped.
std::vector<int> mirrored(std::vector<int> nodes, CellType type, int order);

}  // namespace tenon::detail
