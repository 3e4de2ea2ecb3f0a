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

  BasisArray on_device() const {
    BasisTable table{{}, static_cast<int>(rows), static_cast<int>(functions())};
    std::vector<Terms<double>> all(rows * functions());
    for (int row = 0; row < table.rows; ++row) {
      for (int f = 0; f < table.functions; ++f) all[table.place(row, f)] = (*this)(row, f);
    }
    const auto memory =
        to_device<Terms<double>*>(DefaultExec(), "tenon::form::basis", all, all.size());
    table.entries = memory;
    return {memory, table};
  }
};

}  // namespace

Rule::Rule(const CellBlock& block, std::vector<Position> rows, std::vector<double> weights)
    : type_(block.type), rows_(rows), weights_(std::move(weights)) {
  const double origin = type_ == CellType::hexahedron ? 0.5 : 0;
  std::vector<RulePoint> all;
  for (const double weight : weights_) {
    const auto [x, y, z] = rows[all.size()];
    all.push_back({{{x - origin, y - origin, z - origin}}, weight});
  }
  points = to_device<RulePoint*>(DefaultExec(), "tenon::form::points", all, all.size());
  rows.push_back(make_quadrature(type_, 0).points.front());
  geometry =
      HostTable{tabulate_shape(type_, block.order, block.width(), rows), rows.size()}.on_device();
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
  rule.normals = to_device<Vec3*>(DefaultExec(), "tenon::form::normals", normals, normals.size());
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

const BasisArray& Rule::basis(const Space& space, int block) const {
  const Element& element = space.element();
  BasisArray& array = bases_[{element.family, element.order}];
  if (array.table.rows > 0) return array;
  if (element.is_nodal())
    return array =
               HostTable{tabulate_lagrange(type_, element.order, rows_), rows_.size()}.on_device();
  const VectorBasis& vectors = *data_of(space).vector_blocks[block].basis;
  return array = HostTable{vectors.tabulate(rows_), rows_.size(), 3}.on_device();
}

const BasisArray& Rule::bending(const CellBlock& block) const {
  if (bending_.table.rows == 0) {
    bending_ =
        HostTable{tabulate_bending(type_, block.order, block.width(), rows_), 3 * rows_.size()}
            .on_device();
  }
  return bending_;
}

const Array<double***>& Rule::integrals(int test_order, int trial_order) const {
  Array<double***>& array = integrals_[{test_order, trial_order}];
  if (array.size() > 0) return array;
  const HostTable tests{tabulate_lagrange(type_, test_order, rows_), rows_.size()};
  const HostTable trials{tabulate_lagrange(type_, trial_order, rows_), rows_.size()};
  const std::size_t pairs = tests.functions() * trials.functions();
  std::vector<double> sums(Joins::most_entries * pairs);
  for (std::size_t q = 0; q < rows_.size(); ++q) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Terms<double> v = tests(q, pair / trials.functions());
      const Terms<double> u = trials(q, pair % trials.functions());
      for (int k = 0; k < Joins::most_entries; ++k) {
        const int a = k / basis_terms;
        const int b = k % basis_terms;
        sums[Joins::entry(a, b) * pairs + pair] += weights_[q] * v[a] * u[b];
      }
    }
  }
  return array = to_device<double***>(DefaultExec(), "tenon::form::integrals", sums,
                                      Joins::most_entries, tests.functions(), trials.functions());
}

const Axes& Rule::axes(int order) const {
  if (axes_.contains(order)) return axes_.at(order).views;
  const int n = order + 1;
  const std::vector<Position> line = make_quadrature(CellType::line, degree_).points;
  std::vector<double> tables = tabulate_axis(order, line);
  const Index size = std::ssize(tables);
  tables.insert(tables.end(), {1, 0});  // A quadrilateral's value and slope along z.
  const std::vector<LatticePoint> places = lattice(type_, order);
  std::vector<int> nodes(2 * places.size());
  for (int node = 0; const auto& [x, y, z] : places) {
    const int place = (z * n + y) * n + x;
    nodes[place] = node;
    nodes[places.size() + node++] = place;
  }
  AxesArrays own{to_device<double*>(DefaultExec(), "tenon::form::axes", tables, tables.size()),
                 to_device<int**>(DefaultExec(), "tenon::form::axes", nodes, 2, places.size()),
                 {}};
  const KernelView all = own.tables;
  own.views.basis = all.part(0, size).reshape(2, line.size(), n);
  own.views.along_z = own.views.basis;
  if (dimension(type_) == 2) own.views.along_z = all.part(size, 2).reshape(2, 1, 1);
  own.views.node_at = KernelView(own.nodes).subview(0, Kokkos::ALL);
  own.views.place_of = KernelView(own.nodes).subview(1, Kokkos::ALL);
  for (int k = 0; k < size && std::ssize(line) == n; ++k)
    own.views.fixed[k / (n * n)][k / n % n][k % n] = tables[k];
  return axes_.emplace(order, own).first->second.views;
}

Index count_points(const Space& space, int degree) {
  Index count = 0;
  for (const CellBlock& block : space.cells())
    count += block.size() * std::ssize(make_quadrature(block.type, degree).points);
  return count;
}

}  // namespace tenon::detail
