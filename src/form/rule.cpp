#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/form/detail/rule.hpp>
#include <tenon/form/point_data.hpp>

namespace tenon::detail {
namespace {

/// A table as the elements give it, which is (row, part, value and then slopes, function).
struct HostTable {
  std::vector<double> entries;
  std::size_t rows;
  std::size_t parts = 1;

  std::size_t functions() const { return entries.size() / rows / basis_terms; }

  Terms<double> operator()(std::size_t row, std::size_t function) const {
    const std::size_t columns = functions() / parts;
    const std::size_t first = (row * parts + function % parts) * basis_terms;
    const auto entry = [&](int term) {
      return entries[(first + term) * columns + function / parts];
    };
    return {{{entry(1), entry(2), entry(3)}}, entry(0)};
  }
};

}  // namespace

template <class T>
KernelView<const T> Rule::keep(const char* label, const std::vector<T>& entries) const {
  return arrays_.emplace_back().emplace<Array<T*>>(
      to_device<T*>(DefaultExec(), label, entries, entries.size()));
}

BasisTable Rule::keep(const std::vector<double>& table, std::size_t rows, std::size_t parts) const {
  const HostTable given{table, rows, parts};
  BasisTable kept{{}, static_cast<int>(rows), static_cast<int>(given.functions())};
  std::vector<Terms<double>> all(rows * kept.functions);
  for (int row = 0; row < kept.rows; ++row) {
    for (int f = 0; f < kept.functions; ++f) all[kept.place(row, f)] = given(row, f);
  }
  kept.entries = keep("tenon::form::basis", all);
  return kept;
}

Rule::Rule(const CellBlock& block, std::vector<Position> rows, std::vector<double> weights)
    : type_(block.type), rows_(rows), weights_(std::move(weights)) {
  const double origin = type_ == CellType::hexahedron ? 0.5 : 0;
  std::vector<RulePoint> all;
  for (const double weight : weights_) {
    const auto [x, y, z] = rows[all.size()];
    all.push_back({{{x - origin, y - origin, z - origin}}, weight});
  }
  points = keep("tenon::form::points", all);
  rows.push_back(make_quadrature(type_, 0).points.front());
  geometry = keep(tabulate_shape(type_, block.order, block.width(), rows), rows.size());
}

Rule Rule::on_cells(const CellBlock& block, int degree) {
  const Quadrature own = make_quadrature(block.type, degree);
  Rule rule(block, own.points, own.weights);
  rule.degree_ = degree;
  return rule;
}

Rule Rule::on_facets(const CellBlock& block, int degree, CellType facet, bool in_all_orderings) {
  const Quadrature own = make_quadrature(facet, degree);
  std::vector<Position> rows;
  std::vector<Vec3> normals;
  for (const SubCell& each : facets(block.type)) {
    if (each.type != facet) continue;
    const auto [x, y, z] = outward_normal(block.type, each);
    for (const SubCell& ordering : in_all_orderings ? orderings(each) : std::vector{each}) {
      for (const Position& point : own.points) rows.push_back(in_cell(ordering, point));
      normals.push_back({{x, y, z}});
    }
  }
  Rule rule(block, rows, own.weights);
  rule.normals = rule.keep("tenon::form::normals", normals);
  return rule;
}

Rule Rule::at(const CellBlock& block, const std::vector<Position>& points, int variants) {
  constexpr double nudge = 1e-4;
  const Position centre = make_quadrature(block.type, 0).points.front();
  std::vector<Position> rows = points;
  for (Position point : points) {
    for (int k = 0; k < 3; ++k) point[k] += nudge * (centre[k] - point[k]);
    rows.push_back(point);
  }
  Rule rule(block, rows, std::vector(points.size() / variants, 1.0));
  rule.nudged_rows = static_cast<int>(points.size());
  return rule;
}

BasisTable Rule::basis(const Space& space, int block) const {
  const Element& element = space.element();
  BasisTable& table = bases_[{element.family, element.order}];
  if (table.rows > 0) return table;
  if (element.is_nodal())
    return table = keep(tabulate_lagrange(type_, element.order, rows_), rows_.size());
  return table = keep(data_of(space).vector_blocks[block].basis->tabulate(rows_), rows_.size(), 3);
}

BasisTable Rule::bending(const CellBlock& block) const {
  if (bending_.rows == 0)
    bending_ = keep(tabulate_bending(type_, block.order, block.width(), rows_), 3 * rows_.size());
  return bending_;
}

KernelView<const double, 3> Rule::integrals(int test_order, int trial_order) const {
  auto& table = integrals_[{test_order, trial_order}];
  if (!table.empty()) return table;
  const HostTable tests{tabulate_lagrange(type_, test_order, rows_), rows_.size()};
  const HostTable trials{tabulate_lagrange(type_, trial_order, rows_), rows_.size()};
  const std::size_t pairs = tests.functions() * trials.functions();
  std::vector<double> sums(Joins::most_entries * pairs);
  for (std::size_t q = 0; q < rows_.size(); ++q) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Terms<double> v = tests(q, pair / trials.functions());
      const Terms<double> u = trials(q, pair % trials.functions());
      for (int a = 0; a < basis_terms; ++a) {
        for (int b = 0; b < basis_terms; ++b)
          sums[Joins::entry(a, b) * pairs + pair] += weights_[q] * v[a] * u[b];
      }
    }
  }
  return table = keep("tenon::form::integrals", sums)
                     .reshape(Joins::most_entries, tests.functions(), trials.functions());
}

const Axes& Rule::axes(int order) const {
  Axes& axes = axes_[order];
  if (!axes.place_of.empty()) return axes;
  const int n = order + 1;
  const std::vector<Position> line = make_quadrature(CellType::line, degree_).points;
  const std::vector<double> table = tabulate_axis(order, line);
  axes.basis = keep("tenon::form::axes", table).reshape(2, line.size(), n);
  axes.along_z = axes.basis;
  if (dimension(type_) == 2)
    axes.along_z = keep<double>("tenon::form::axes", {1, 0}).reshape(2, 1, 1);
  for (int k = 0; k < std::ssize(table) && std::ssize(line) == n; ++k)
    axes.fixed[k / (n * n)][k / n % n][k % n] = table[k];
  std::vector<int> places;
  for (const auto& [x, y, z] : lattice(type_, order)) places.push_back((z * n + y) * n + x);
  std::vector<int> nodes(places.size());
  for (int node = 0; node < std::ssize(places); ++node) nodes[places[node]] = node;
  axes.node_at = keep("tenon::form::axes", nodes);
  axes.place_of = keep("tenon::form::axes", places);
  return axes;
}

Index count_points(const Space& space, int degree) {
  Index count = 0;
  for (const CellBlock& block : space.cells())
    count += block.size() * std::ssize(make_quadrature(block.type, degree).points);
  return count;
}

}  // namespace tenon::detail
