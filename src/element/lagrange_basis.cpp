// Evaluates shape functions as products of linear factors, or on pyramids by a Vandermonde matrix.
#include <algorithm>
#include <cmath>
#include <tenon/element/detail/dense.hpp>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>

namespace tenon::detail {
namespace {

/// A value and its gradient.
using BasisTerms = std::array<double, basis_terms>;

/// Multiplies by the polynomial in `distance` that is 0 on the first `steps` lattice planes, and 1
/// on the next. `distance` is a linear function that is 0 on a facet and 1 opposite it.
void vanish_towards_facet(BasisTerms& product, const BasisTerms& distance, int steps, int order) {
  for (int plane = 0; plane < steps; ++plane) {
    const double factor = (order * distance[0] - plane) / (steps - plane);
    for (int t = 1; t < basis_terms; ++t) {
      product[t] = product[t] * factor + product[0] * order * distance[t] / (steps - plane);
    }
    product[0] *= factor;
  }
}

BasisTerms basis_function(CellType type, int order, const LatticePoint& node,
                          const Position& point) {
  // The first axes span a simplex, and each of the others an interval.
  const int simplex_axes = type == CellType::prism ? 2 : is_cube(type) ? 0 : dimension(type);
  BasisTerms product{1, 0, 0, 0};
  BasisTerms to_slope{1, 0, 0, 0};
  int slope_steps = simplex_axes > 0 ? order : 0;
  for (int k = 0; k < dimension(type); ++k) {
    BasisTerms to_near{point[k], 0, 0, 0};
    BasisTerms to_far{1 - point[k], 0, 0, 0};
    to_near[1 + k] = 1;
    to_far[1 + k] = -1;
    vanish_towards_facet(product, to_near, node[k], order);
    if (k < simplex_axes) {
      to_slope[0] -= point[k];
      to_slope[1 + k] = -1;
      slope_steps -= node[k];
    } else {
      vanish_towards_facet(product, to_far, order - node[k], order);
    }
  }
  vanish_towards_facet(product, to_slope, slope_steps, order);
  return product;
}

/// (point, term, function) for sⁱ tʲ wᵐ, where w = 1 − z, s = x / w, t = y / w and i, j ≤ m ≤
/// order. The apex is approached from the middle of the base.
std::vector<double> pyramid_monomials(int order, const std::vector<Position>& points) {
  const auto all = lattice(CellType::pyramid, order);
  const auto power = [](double base, int exponent) {
    return std::pow(base, std::max(exponent, 0));
  };
  std::vector<double> table(points.size() * basis_terms * all.size());
  for (std::size_t q = 0; q < points.size(); ++q) {
    const double w = 1 - points[q][2];
    const double s = std::abs(w) > 1e-12 ? points[q][0] / w : 0.5;
    const double t = std::abs(w) > 1e-12 ? points[q][1] / w : 0.5;
    for (std::size_t f = 0; f < all.size(); ++f) {
      const auto [i, j, level] = all[f];
      const int m = order - level;
      const BasisTerms terms{power(s, i) * power(t, j) * power(w, m),
                             i * power(s, i - 1) * power(t, j) * power(w, m - 1),
                             j * power(s, i) * power(t, j - 1) * power(w, m - 1),
                             (i + j - m) * power(s, i) * power(t, j) * power(w, m - 1)};
      for (int a = 0; a < basis_terms; ++a)
        table[(q * basis_terms + a) * all.size() + f] = terms[a];
    }
  }
  return table;
}

std::vector<double> tabulate_pyramid(int order, const std::vector<Position>& points) {
  const auto nodes = lattice_positions(CellType::pyramid, order);
  const Dense at_nodes{nodes.size(), pyramid_monomials(order, nodes)};
  Dense values(nodes.size(), nodes.size());
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    for (std::size_t f = 0; f < nodes.size(); ++f) values(n, f) = at_nodes(n * basis_terms, f);
  }
  return (Dense{nodes.size(), pyramid_monomials(order, points)} * inverted(values)).entries;
}

/// (lattice node, kept node): each node of order 2 as a sum of those on the vertices and edges.
Dense from_serendipity(CellType type) {
  const auto nodes = lattice(type, 2);
  const int kept = serendipity_nodes(type);
  Dense sums(nodes.size(), kept);
  for (int n = 0; n < kept; ++n) sums(n, n) = 1;
  for (int n = kept; n < std::ssize(nodes); ++n) {
    const auto own = vertex_weights(type, 2, nodes[n]);
    const bool on_face = std::count(own.begin(), own.end(), 0) > 0;
    for (int k = 0; k < kept; ++k) {
      const auto other = vertex_weights(type, 2, nodes[k]);
      if (std::equal(own.begin(), own.end(), other.begin(),
                     [](int a, int b) { return a > 0 || b == 0; }))
        sums(n, k) = k < num_vertices(type) ? -0.25 : on_face ? 0.5 : 0.25;
    }
  }
  return sums;
}

}  // namespace

std::vector<double> tabulate_lagrange(CellType type, int order,
                                      const std::vector<Position>& points) {
  if (type == CellType::pyramid) return tabulate_pyramid(order, points);
  const auto nodes = lattice(type, order);
  const std::size_t width = nodes.size();
  std::vector<double> table(points.size() * basis_terms * width);
  for (std::size_t q = 0; q < points.size(); ++q) {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const BasisTerms terms = basis_function(type, order, nodes[i], points[q]);
      for (int t = 0; t < basis_terms; ++t) table[(q * basis_terms + t) * width + i] = terms[t];
    }
  }
  return table;
}

std::vector<double> tabulate_shape(CellType type, int order, int nodes,
                                   const std::vector<Position>& points) {
  Dense whole{lattice(type, order).size(), tabulate_lagrange(type, order, points)};
  if (nodes == static_cast<int>(whole.columns)) return std::move(whole.entries);
  return (whole * from_serendipity(type)).entries;
}

std::vector<double> tabulate_hessians(CellType type, int order, int nodes,
                                      const std::vector<Position>& points) {
  // A derivative lies in the Lagrange space too, so its values at the lattice define it.
  const auto places = lattice_positions(type, order);
  const Dense at_places{static_cast<std::size_t>(nodes),
                        tabulate_shape(type, order, nodes, places)};
  const Dense whole{places.size(), tabulate_lagrange(type, order, points)};
  Dense table(3 * whole.rows(), nodes);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::size_t axis = row / basis_terms % 3;
    const std::size_t from = row / basis_terms / 3 * basis_terms + row % basis_terms;
    for (std::size_t m = 0; m < places.size(); ++m) {
      for (int n = 0; n < nodes; ++n)
        table(row, n) += whole(from, m) * at_places(m * basis_terms + 1 + axis, n);
    }
  }
  return table.entries;
}

}  // namespace tenon::detail
