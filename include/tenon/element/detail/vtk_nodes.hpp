// VTK's order of a cell's nodes, which most other programs share up to order 2.
#pragma once

#include <cstdint>
#include <optional>
#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// How a file or a caller lists the nodes of one kind of element.
struct NodeOrder {
  CellType type = CellType::point;
  int order = 1;
  /// For each node as it is listed, its index in the lattice.
  std::vector<int> lattice_nodes;
};

/// For each node in the order of VTK's file version 2.2, its number in `lattice(type, order)`.
std::vector<int> vtk_nodes(CellType type, int order);

/// The same at order 1, from a table.
const std::vector<int>& vtk_corners(CellType type);

/// That of the cell with `count` nodes, complete or serendipity, if there is one.
std::optional<NodeOrder> vtk_order(CellType type, std::int64_t count);

}  // namespace tenon::detail
