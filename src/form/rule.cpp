#include <tenon/element/detail/quadrature.hpp>
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/form/detail/rule.hpp>
#include <tenon/form/point_data.hpp>

namespace tenon::detail {

Rule::Rule(const CellBlock& block, std::vector<Position> points,
           const std::vector<double>& point_weights)
    : weights(to_device<double*>(DefaultExec(), "tenon::form::weights", point_weights,
                                 point_weights.size())),
      type_(block.type),
      points_(points) {
  points.push_back(make_quadrature(block.type, 0).points.front());
  geometry = tabulate_geometry(block, points);
}

Rule Rule::on_cells(const CellBlock& block, int degree) {
  const Quadrature rule = make_quadrature(block.type, degree);
  return {block, rule.points, rule.weights};
}

Rule Rule::on_facets(const CellBlock& block, int degree, CellType facet, bool in_all_orderings) {
  const Quadrature own = make_quadrature(facet, degree);
  std::vector<Position> points;
  std::vector<Vec3> normals;
  for (const SubCell& each : facets(block.type)) {
    if (each.type != facet) continue;
    const auto [x, y, z] = outward_normal(block.type, each);
    for (const SubCell& ordering : in_all_orderings ? orderings(each) : std::vector{each}) {
      for (const Position& point : own.points) points.push_back(in_cell(ordering, point));
      normals.push_back({{x, y, z}});
    }
  }
  Rule rule(block, points, own.weights);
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

const Array<double***>& Rule::basis(int order) const {
  if (!bases_.contains(order)) {
    const auto table = tabulate_lagrange(type_, order, points_);
    bases_[order] = to_device<double***>(DefaultExec(), "tenon::form::basis", table, points_.size(),
                                         basis_terms, table.size() / points_.size() / basis_terms);
  }
  return bases_.at(order);
}

const BasisByPoint& Rule::basis_by_point(int order) const {
  if (!bases_by_point_.contains(order))
    bases_by_point_[order] = by_point(tabulate_lagrange(type_, order, points_), points_.size());
  return bases_by_point_.at(order);
}

const Array<double***>& Rule::vector_basis(const Space& space, int block) const {
  Array<double***>& table = vector_bases_[{space.element().family, space.element().order}];
  if (table.size() == 0) {
    const VectorBasis& basis = *data_of(space).vector_blocks[block].basis;
    table =
        to_device<double***>(DefaultExec(), "tenon::form::vector_basis", basis.tabulate(points_),
                             points_.size(), vector_terms, basis.columns());
  }
  return table;
}

const BasisByPoint& Rule::bending(const CellBlock& block) const {
  if (bending_.size() == 0)
    bending_ =
        by_point(tabulate_bending(type_, block.order, block.width(), points_), 3 * points_.size());
  return bending_;
}

Index count_points(const Space& space, int degree) {
  Index count = 0;
  for (const CellBlock& block : space.cells())
    count += block.size() * std::ssize(make_quadrature(block.type, degree).points);
  return count;
}

}  // namespace tenon::detail
