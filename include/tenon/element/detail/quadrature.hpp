// Points and weights that integrate polynomials of a given degree exactly on a reference cell.
#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

inline constexpr int max_quadrature_degree = 30;

/// Points inside a reference cell, with positive weights.
struct Quadrature {
  std::vector<Position> points;
  std::vector<double> weights;
};

/// Exact to `degree`; on quadrilaterals and hexahedra, to that degree in each direction.
Quadrature make_quadrature(CellType type, int degree);

}  // namespace tenon::detail
