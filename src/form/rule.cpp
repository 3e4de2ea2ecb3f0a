#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/form/detail/rule.hpp>
#include <tenon/form/point_data.hpp>

namespace tenon::detail {
namespace {

/// Where a point of a facet's own reference cell lies in the cell's.
Position in_cell(const SubCell& facet, const Position& point) {
  Position result{};
  for (int k = 0; k < 3; ++k) {
    result[k] = facet.vertices[0][k];
    // Vertices 1 and 2 end the axes of a triangle and of a square alike.
    for (int a = 0; a < dimension(facet.type); ++a)
      result[k] += point[a] * (facet.vertices[1 + a][k] - facet.vertices[0][k]);
  }
  return result;
}

/// For the facets in the order of `facets(type)`.
Vec3 outward_normal(CellType type, int facet) {
  Vec3 normal;
  if (!is_simplex(type)) {
    normal[facet / 2] = facet % 2 == 0 ? -1 : 1;
  } else if (facet > 0) {
    normal[facet - 1] = -1;
  } else {
    for (int k = 0; k < dimension(type); ++k) normal[k] = 1;
  }
  return normal;
}

}  // namespace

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

Rule Rule::on_facets(const CellBlock& block, int degree) {
  const auto all = facets(block.type);
  const Quadrature own = make_quadrature(all.front().type, degree);
  std::vector<Position> points;
  std::vector<Vec3> normals;
  for (const SubCell& facet : all) {
    for (const Position& point : own.points) points.push_back(in_cell(facet, point));
    normals.push_back(outward_normal(block.type, static_cast<int>(normals.size())));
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
    bases_by_point_[order] = tabulate_by_point(type_, order, points_);
  return bases_by_point_.at(order);
}

Index count_points(const Space& space, int degree) {
  Index count = 0;
  for (const CellBlock& block : space.cells())
    count += block.size() * std::ssize(make_quadrature(block.type, degree).points);
  return count;
}

}  // namespace tenon::detail
