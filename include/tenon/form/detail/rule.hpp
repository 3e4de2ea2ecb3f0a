#pragma once

#include <map>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

/// The columns of an element matrix that one lane sums side by side. Bases are padded to a multiple
/// of it, so there is no remainder loop, which would round differently with FMA.
inline constexpr int tile_width = 8;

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
  /// (row, term, function), tabulated on first use.
  const Array<double***>& basis(int order) const;

  /// 0 for quadrature. For samples, the first of as many rows again, each a little nearer the
  /// centre. They give the slopes where the Jacobian is 0.
  int nudged_rows = 0;
  Array<double*> weights;
  /// (row, term, node). One more row holds the cell's centre.
  Array<double***> geometry;
  /// For facets, by variant: the outward reference normal. Its length scales the weights.
  Array<Vec3*> normals;

 private:
  Rule(const CellBlock& block, std::vector<Position> points,
       const std::vector<double>& point_weights);

  CellType type_;
  std::vector<Position> points_;
  mutable std::map<int, Array<double***>> bases_;
};

}  // namespace tenon::detail
