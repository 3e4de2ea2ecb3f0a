#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// A basis function's value, then its three reference derivatives.
inline constexpr int basis_terms = 4;

/// The Lagrange basis on `lattice(type, order)`, as (point, term, function) in row-major order.
std::vector<double> tabulate_lagrange(CellType type, int order,
                                      const std::vector<Position>& points);

}  // namespace tenon::detail
