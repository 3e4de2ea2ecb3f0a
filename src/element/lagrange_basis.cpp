#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>

namespace tenon::detail {
namespace {

/// A value and its gradient.
using Terms = std::array<double, basis_terms>;

/// Multiplies by the polynomial in `distance` that is 0 on the first `steps` lattice planes, and 1
/// on the next. `distance` is a linear function that is 0 on a facet and 1 opposite it.
void vanish_towards_facet(Terms& product, const Terms& distance, int steps, int order) {
  for (int plane = 0; plane < steps; ++plane) {
    const double factor = (order * distance[0] - plane) / (steps - plane);
    for (int t = 1; t < basis_terms; ++t) {
      product[t] = product[t] * factor + product[0] * order * distance[t] / (steps - plane);
    }
    product[0] *= factor;
  }
}

Terms basis_function(CellType type, int order, const LatticePoint& node, const Position& point) {
  Terms product{1, 0, 0, 0};
  Terms to_slope{1, 0, 0, 0};
  for (int k = 0; k < dimension(type); ++k) {
    Terms to_near{point[k], 0, 0, 0};
    Terms to_far{1 - point[k], 0, 0, 0};
    to_near[1 + k] = 1;
    to_far[1 + k] = -1;
    to_slope[0] -= point[k];
    to_slope[1 + k] = -1;
    vanish_towards_facet(product, to_near, node[k], order);
    if (!is_simplex(type)) vanish_towards_facet(product, to_far, order - node[k], order);
  }
  if (is_simplex(type)) {
    vanish_towards_facet(product, to_slope, order - node[0] - node[1] - node[2], order);
  }
  return product;
}

}  // namespace

std::vector<double> tabulate_lagrange(CellType type, int order,
                                      const std::vector<Position>& points) {
  const auto nodes = lattice(type, order);
  const std::size_t width = nodes.size();
  std::vector<double> table(points.size() * basis_terms * width);
  for (std::size_t q = 0; q < points.size(); ++q) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Terms terms = basis_function(type, order, nodes[i], points[q]);
      for (int t = 0; t < basis_terms; ++t) table[(q * basis_terms + t) * width + i] = terms[t];
    }
  }
  return table;
}

}  // namespace tenon::detail
