#pragma once

#include <cstdint>
#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// VTK's number for the cell: a linear one at order 1, and a Lagrange one above.
std::uint8_t vtk_type(CellType type, int order);

/// For each node in the order of VTK's file version 2.2, its number in `lattice(type, order)`.
std::vector<int> vtk_nodes(CellType type, int order);

}  // namespace tenon::detail
