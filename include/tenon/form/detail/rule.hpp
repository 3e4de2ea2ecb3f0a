#pragma once

#include <map>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

/// Points in a reference cell, in one or more *variants* of equal size, with the bases at them. A
/// table's row is variant × size + point.
class Rule {
 public:
  /// Quadrature on the cell, or with one variant for each facet.
  static Rule on_cells(const CellBlock& block, int degree);
  static Rule on_facets(const CellBlock& block, int degree);
  /// Places to sample at, which may lie where the Jacobian is 0.
  static Rule at(const CellBlock& block, const std::vector<Position>& points, int variants);

  int size() const { return static_cast<int>(weights.size()); }
  /// Both are (row, term, function), and tabulated on first use.
  const Array<double***>& basis(int order) const;
  const BasisByPoint& basis_by_point(int order) const;

  /// 0 for quadrature. For samples, the first of as many rows again, each a little nearer the
  /// centre. They give the slopes where the Jacobian is 0.
  int nudged_rows = 0;
  Array<double*> weights;
  /// (row, term, node). One more row holds the cell's centre.
  BasisByPoint geometry;
  /// For facets, by variant: the outward reference normal. Its length scales the weights.
  Array<Vec3*> normals;

 private:
  Rule(const CellBlock& block, std::vector<Position> points,
       const std::vector<double>& point_weights);

  CellType type_;
  std::vector<Position> points_;
  mutable std::map<int, Array<double***>> bases_;
  mutable std::map<int, BasisByPoint> bases_by_point_;
};

}  // namespace tenon::detail
