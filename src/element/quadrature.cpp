// Builds Gauss-Jacobi product rules, and symmetric rules of low degree for simplices.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <utility>

namespace tenon::detail {
namespace {

/// The Jacobi polynomial P_n^(alpha, 0) and its derivative, inside (-1, 1), for n > 0.
std::pair<double, double> jacobi(int n, double alpha, double x) {
  double before = 1;
  double value = (alpha + (alpha + 2) * x) / 2;
  for (int k = 2; k <= n; ++k) {
    const double s = 2 * k + alpha;
    const double next = ((s - 1) * (s * (s - 2) * x + alpha * alpha) * value -
                         2 * (k + alpha - 1) * (k - 1) * s * before) /
                        (2 * k * (k + alpha) * (s - 2));
    before = std::exchange(value, next);
  }
  const double s = 2 * n + alpha;
  return {value, n * ((alpha - s * x) * value + 2 * (n + alpha) * before) / (s * (1 - x * x))};
}

/// The n Gauss points and weights on [0, 1] for the weight function (1 - t)^alpha.
std::vector<std::pair<double, double>> gauss_jacobi(int n, int alpha) {
  std::vector<double> roots;
  std::vector<std::pair<double, double>> rule;
  for (int i = 0; i < n; ++i) {
    // Newton's method, with the roots found so far divided out.
    double x = -std::cos(std::numbers::pi * (i + 0.5) / n);
    if (i > 0) x = (x + roots.back()) / 2;
    for (int iteration = 0; iteration < 100; ++iteration) {
      const auto [value, slope] = jacobi(n, alpha, x);
      double poles = 0;
      for (const double root : roots) poles += 1 / (x - root);
      const double step = value / (slope - value * poles);
      x -= step;
      if (std::abs(step) < 1e-15) break;
    }
    roots.push_back(x);
    const double slope = jacobi(n, alpha, x).second;
    rule.emplace_back((1 + x) / 2, 1 / ((1 - x * x) * slope * slope));
  }
  // So that a constant gets its integral with as little rounding as can be.
  double sum = 0;
  for (const auto& [point, weight] : rule) sum += weight;
  for (auto& [point, weight] : rule) weight /= (1 + alpha) * sum;
  return rule;
}

/// Adds a point for each order of its barycentric coordinates.
void add_orbit(Quadrature& rule, std::vector<double> barycentric, double weight) {
  std::sort(barycentric.begin(), barycentric.end());
  do {
    Position point{};
    std::copy(barycentric.rbegin() + 1, barycentric.rend(), point.begin());
    rule.points.push_back(point);
    rule.weights.push_back(weight);
  } while (std::next_permutation(barycentric.begin(), barycentric.end()));
}

/// Rules with the symmetry of a triangle or a tetrahedron, which have about half the points of a
/// product rule. Their weights are positive. It is empty for the degrees that have none here.
Quadrature symmetric_rule(int dim, int degree) {
  Quadrature rule;
  const auto near_vertices = [&](double low, double weight) {
    std::vector<double> barycentric(dim, low);
    barycentric.push_back(1 - dim * low);
    add_orbit(rule, barycentric, weight);
  };
  if (degree == 2) {
    near_vertices((1 - 1 / std::sqrt(dim + 2)) / (dim + 1), dim == 3 ? 1.0 / 24 : 1.0 / 6);
  } else if (dim == 2 && degree == 4) {
    // Strang and Fix, "An Analysis of the Finite Element Method" (1973).
    near_vertices(0.445948490915964886318, 0.223381589678011465695 / 2);
    near_vertices(0.0915762135097707434596, 0.109951743655321867638 / 2);
  } else if (dim == 3 && (degree == 4 || degree == 5)) {
    // Walkington, "Quadrature on Simplices of Arbitrary Dimension" (2000).
    near_vertices(0.31088591926330060980, 0.018781320953002641800);
    near_vertices(0.092735250310891226402, 0.012248840519393658257);
    constexpr double low = 0.045503704125649649492;
    add_orbit(rule, {low, low, 0.5 - low, 0.5 - low}, 0.0070910034628469110730);
  }
  return rule;
}

}  // namespace

Quadrature make_quadrature(CellType type, int degree) {
  if (degree < 0 || degree > max_quadrature_degree) {
    fail("the quadrature degree is ", degree, "; it must be from 0 to ", max_quadrature_degree);
  }
  const int dim = dimension(type);
  const bool simplex = is_simplex(type);
  if (simplex && dim > 1) {
    if (Quadrature rule = symmetric_rule(dim, degree); !rule.points.empty()) return rule;
  }

  // One axis at a time. A simplex or a pyramid is a cone, which shrinks towards its tip.
  const bool prism = type == CellType::prism;
  Quadrature rule =
      prism ? make_quadrature(CellType::triangle, degree) : Quadrature{{Position{}}, {1.0}};
  for (int axis = prism ? 2 : 0; axis < dim; ++axis) {
    const bool cone = simplex || (type == CellType::pyramid && axis == 2);
    Quadrature product;
    for (const auto& [t, weight] : gauss_jacobi(degree / 2 + 1, cone ? axis : 0)) {
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        Position point = rule.points[q];
        for (double& coordinate : point) coordinate *= cone ? 1 - t : 1;
        point[axis] = t;
        product.points.push_back(point);
        product.weights.push_back(rule.weights[q] * weight);
      }
    }
    rule = std::move(product);
  }
  return rule;
}

}  // namespace tenon::detail
