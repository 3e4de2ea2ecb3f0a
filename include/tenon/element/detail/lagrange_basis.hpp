// Lagrange and serendipity shape functions and their derivatives, at points of a reference cell.
#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// A basis function's value, then its three reference derivatives.
inline constexpr int basis_terms = 4;

/// The Lagrange basis on `lattice(type, order)`, as (point, term, function) in row-major order.
/// On a pyramid it spans the rational space of Bergot, Cohen and Duruflé.
std::vector<double> tabulate_lagrange(CellType type, int order,
                                      const std::vector<Position>& points);

/// The same for the geometry of a cell that has only the first `nodes`. A serendipity cell has
/// fewer than its lattice.
std::vector<double> tabulate_shape(CellType type, int order, int nodes,
                                   const std::vector<Position>& points);

/// The second derivatives of that: row 3 × point + a holds the terms of the derivative along axis
/// a. Not for pyramids.
std::vector<double> tabulate_hessians(CellType type, int order, int nodes,
                                      const std::vector<Position>& points);

}  // namespace tenon::detail
