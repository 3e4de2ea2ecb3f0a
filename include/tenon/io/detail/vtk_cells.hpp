// VTK's numbers for cells.
#pragma once

#include <string>
#include <tenon/element/detail/vtk_nodes.hpp>

namespace tenon::detail {

/// A linear cell at order 1, and above it a Lagrange one, or the quadratic pyramid.
std::uint8_t vtk_type(CellType type, int order);

/// The cell of this type with `count` nodes, if Tenon reads it. Files before VTK 9 are `old`: their
/// Lagrange hexahedra have two edges the other way round.
std::optional<NodeOrder> find_vtk_cell(std::int64_t code, std::int64_t count, bool old);

/// "type 42, the polyhedron,"
std::string describe_vtk_cell(std::int64_t code);

}  // namespace tenon::detail
