// From MFEM's coefficients to the positions of Tenon's nodes.
#include "mfem_basis.hpp"

#include <algorithm>
#include <cmath>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {
namespace {

using Spacing = MfemBasis::Spacing;

std::vector<double> points_on_edge(Spacing points, int order) {
  std::vector<double> x;
  if (points == Spacing::gauss) {
    for (const Position& point : make_quadrature(CellType::line, 2 * order + 1).points)
      x.push_back(point[0]);
    std::sort(x.begin(), x.end());
    return x;
  }
  const double margin = points == Spacing::open_uniform        ? 1
                        : points == Spacing::half_open_uniform ? 0.5
                                                               : 0;
  for (int i = 0; i <= order; ++i) x.push_back((i + margin) / (order + 2 * margin));
  static_assert(max_order == 4, "Lobatto's points are known here only up to that order.");
  if (points == Spacing::lobatto && order > 2) {
    x[1] = (1 - std::sqrt(order == 3 ? 1.0 / 5 : 3.0 / 7)) / 2;
    x[order - 1] = 1 - x[1];
  }
  return x;
}

/// A cell is a product of simplices. These are the axes of each.
std::vector<std::vector<int>> simplex_factors(CellType type) {
  if (type == CellType::prism) return {{0, 1}, {2}};
  std::vector<std::vector<int>> factors;
  for (int axis = 0; axis < dimension(type); ++axis) {
    if (axis == 0 || is_cube(type)) factors.emplace_back();
    factors.back().push_back(axis);
  }
  return factors;
}

/// A node's barycentric coordinates in one of those, times the order. The origin's is last.
std::vector<int> steps_in(const std::vector<int>& axes, const LatticePoint& node, int order) {
  std::vector<int> steps(axes.size() + 1, order);
  for (std::size_t k = 0; k < axes.size(); ++k) steps.back() -= steps[k] = node[axes[k]];
  return steps;
}

Position place_of(CellType type, const LatticePoint& node, const std::vector<double>& on_edge) {
  Position x{};
  for (const std::vector<int>& axes : simplex_factors(type)) {
    double sum = 0;
    for (const int step : steps_in(axes, node, static_cast<int>(on_edge.size()) - 1))
      sum += on_edge[step];
    for (const int axis : axes) x[axis] = on_edge[node[axis]] / sum;
  }
  return x;
}

double bernstein(CellType type, int order, const LatticePoint& function, const LatticePoint& at) {
  double value = 1;
  for (const std::vector<int>& axes : simplex_factors(type)) {
    const std::vector<int> powers = steps_in(axes, function, order);
    const std::vector<int> steps = steps_in(axes, at, order);
    // The factors build up the multinomial coefficient too.
    for (int k = 0, taken = 0; k < std::ssize(powers); ++k) {
      for (int power = 1; power <= powers[k]; ++power)
        value *= 1.0 * steps[k] * ++taken / (order * power);
    }
  }
  return value;
}

}  // namespace

std::optional<MfemBasis> MfemBasis::named(std::string_view name, int dim) {
  std::vector<std::pair<std::string, MfemBasis>> all{
      {"Linear", {}}, {"Quadratic", {2}}, {"Cubic", {3, Spacing::uniform, true, true}}};
  for (int order = 1; order <= max_order; ++order) {
    const std::string end = concatenate('_', dim, "D_P", order);
    all.push_back({"H1" + end, {order, Spacing::lobatto}});
    all.push_back({"H1Pos" + end, {order, Spacing::bernstein}});
    all.push_back({"H1@U" + end, {order, Spacing::uniform}});
    all.push_back({"L2" + end, {order, Spacing::gauss, false}});
    for (int kind = 0; kind <= static_cast<int>(Spacing::half_open_uniform); ++kind)
      all.push_back({concatenate("L2_T", kind, end), {order, static_cast<Spacing>(kind), false}});
  }
  // That suffix only says which basis a pyramid has.
  if (name.size() > 5 && starts_ignoring_case(name.substr(name.size() - 5), "_Pyr"))
    name.remove_suffix(5);
  for (const auto& [known, basis] : all) {
    if (same_ignoring_case(name, known)) return basis;
  }
  return std::nullopt;
}

Dense MfemBasis::to_lattice(CellType type) const {
  const std::vector<LatticePoint> nodes = lattice(type, order);
  const std::size_t size = nodes.size();
  Dense matrix(size, size);
  if (points == Spacing::uniform || is_plain()) {
    for (std::size_t n = 0; n < size; ++n) matrix(n, n) = 1;
    return matrix;
  }
  const std::vector<double> on_edge = points_on_edge(points, order);
  for (std::size_t n = 0; n < size; ++n) {
    const auto values = tabulate_lagrange(type, order, {place_of(type, nodes[n], on_edge)});
    for (std::size_t k = 0; k < size; ++k)
      matrix(n, k) =
          points == Spacing::bernstein ? bernstein(type, order, nodes[k], nodes[n]) : values[k];
  }
  if (points != Spacing::bernstein) matrix = inverted(matrix);
  // A node that both orders have keeps its bits.
  for (double& entry : matrix.entries) {
    if (std::abs(entry - std::round(entry)) < 1e-12) entry = std::round(entry);
  }
  return matrix;
}

}  // namespace tenon::detail
