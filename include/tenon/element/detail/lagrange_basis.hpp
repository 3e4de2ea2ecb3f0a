#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// A basis function's value, then its three reference derivatives.
inline constexpr int basis_terms = 4;

/// The Lagrange basis on `lattice(type, order)`, as (point, term, function) in row-major order.
/// The last extent is padded with zeros to a multiple of `pad_to`.
std::vector<double> tabulate_lagrange(CellType type, int order, const std::vector<Position>& points,
                                      int pad_to = 1);

}  // namespace tenon::detail
