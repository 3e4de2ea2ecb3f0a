// Tabulates bases and geometry at a cell's or a facet's quadrature points, and uploads the tables.
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/form/detail/rule.hpp>
#include <tenon/form/point_data.hpp>

namespace tenon::detail {

template <class T>
KernelView<const T> Rule::keep(const char* label, const std::vector<T>& entries) const {
  return arrays_.emplace_back().emplace<Array<T*>>(
      to_device<T*>(DefaultExec(), label, entries, entries.size()));
}

/// The elements give a table as (row, part, value and then slopes, function).
BasisTable Rule::keep(const std::vector<double>& table, std::size_t rows, std::size_t parts) const {
  std::vector<Terms<double>> all(table.size() / basis_terms);
  BasisTable kept{{}, static_cast<int>(rows), static_cast<int>(all.size() / rows)};
  const std::size_t columns = kept.functions / parts;
  for (int k = 0; k < std::ssize(all); ++k) {
    const int row = k / kept.functions;
    const int f = k % kept.functions;
    const double* const own = &table[(row * parts + f % parts) * basis_terms * columns + f / parts];
    all[kept.place(row, f)] = {{{own[columns], own[2 * columns], own[3 * columns]}}, own[0]};
  }
  kept.entries = keep("tenon::form::basis", all);
  return kept;
}

void Rule::set_points(const std::vector<double>& weights) {
  const double origin = block_.type == CellType::hexahedron ? 0.5 : 0;
  std::vector<RulePoint> all;
  for (const double weight : weights) {
    const auto [x, y, z] = rows_[all.size()];
    all.push_back({{{x - origin, y - origin, z - origin}}, weight});
  }
  points = keep("tenon::form::points", all);
  std::vector<Position> rows = rows_;
  rows.push_back(make_quadrature(block_.type, 0).points.front());
  geometry = keep(tabulate_shape(block_.type, block_.order, block_.width(), rows), rows.size());
}

Rule::Rule(const CellBlock& block, int degree, std::optional<CellType> facet, bool in_all_orderings)
    : block_(block), degree_(degree) {
  const Quadrature own = make_quadrature(facet.value_or(block.type), degree);
  if (!facet) rows_ = own.points;
  std::vector<Vec3> outward;
  for (const SubCell& each : facets(block.type)) {
    if (each.type != facet) continue;
    const auto [x, y, z] = outward_normal(block.type, each);
    for (const SubCell& ordering : in_all_orderings ? orderings(each) : std::vector{each}) {
      for (const Position& point : own.points) rows_.push_back(in_cell(ordering, point));
      outward.push_back({{x, y, z}});
    }
  }
  normals = keep("tenon::form::normals", outward);
  set_points(own.weights);
}

Rule::Rule(const CellBlock& block, const std::vector<Position>& places, bool one_each)
    : nudged_rows(static_cast<int>(places.size())), block_(block), rows_(places) {
  constexpr double nudge = 1e-4;
  const Position centre = make_quadrature(block.type, 0).points.front();
  for (Position place : places) {
    for (int k = 0; k < 3; ++k) place[k] += nudge * (centre[k] - place[k]);
    rows_.push_back(place);
  }
  set_points(std::vector(one_each ? 1 : places.size(), 1.0));
}

BasisTable Rule::basis(const Space& space, int block) const {
  const Element& element = space.element();
  BasisTable& table = bases_[{element.family, element.order}];
  if (table.rows > 0) return table;
  if (element.is_nodal())
    return table = keep(tabulate_lagrange(block_.type, element.order, rows_), rows_.size());
  return table = keep(space.vector_blocks()[block].basis->tabulate(rows_), rows_.size(), 3);
}

BasisTable Rule::hessians() const {
  if (bending_.rows > 0) return bending_;
  const auto table = tabulate_hessians(block_.type, block_.order, block_.width(), rows_);
  return bending_ = keep(table, 3 * rows_.size());
}

KernelView<const double, 3> Rule::integrals(const BasisTable& test, const BasisTable& trial) const {
  Array<double***>& array = integrals_[{test.functions, trial.functions}];
  if (array.size() > 0) return array;
  array = zeros<double***>(DefaultExec(), "tenon::form::integrals", TermRange::most_entries,
                           test.functions, trial.functions);
  const KernelView sums = array;
  const KernelView<const RulePoint> rule = points;
  launch_for(
      "tenon::form::reference_integrals", range(DefaultExec(), sums.extent(1) * sums.extent(2)),
      KOKKOS_LAMBDA(int pair) {
        const int i = pair / trial.functions;
        const int j = pair % trial.functions;
        for (int q = 0; q < rule.size(); ++q) {
          TermRange().each([&](int a, int b) {
            sums(TermRange::entry(a, b), i, j) += rule(q).weight * test(q, i)[a] * trial(q, j)[b];
          });
        }
      });
  fence(DefaultExec(), "tenon::form::reference_integrals");
  return array;
}

const Axes& Rule::axes(int order) const {
  Axes& axes = axes_[order];
  if (!axes.place_of.empty()) return axes;
  const int n = order + 1;
  const std::vector<Position> line = make_quadrature(CellType::line, degree_).points;
  const std::vector<double> table = tabulate_axis(order, line);
  axes.basis = keep("tenon::form::axes", table).reshape(2, line.size(), n);
  axes.along_z = axes.basis;
  if (dimension(block_.type) == 2)
    axes.along_z = keep<double>("tenon::form::axes", {1, 0}).reshape(2, 1, 1);
  for (int k = 0; k < std::ssize(table) && std::ssize(line) == n; ++k)
    axes.fixed[k / (n * n)][k / n % n][k % n] = table[k];
  std::vector<int> places;
  for (const auto& [x, y, z] : lattice(block_.type, order)) places.push_back((z * n + y) * n + x);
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
