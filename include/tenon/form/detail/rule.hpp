#pragma once

#include <map>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/space/space.hpp>

namespace tenon::detail {

/// Points in a reference cell, in one or more *variants* of equal size, with the bases at them. A
/// table's row is variant × size + point.
class Rule {
 public:
  /// Quadrature on the cell, or with one variant for each facet of a type, or each ordering of one.
  static Rule on_cells(const CellBlock& block, int degree);
  static Rule on_facets(const CellBlock& block, int degree, CellType facet, bool in_all_orderings);
  /// Places to sample at, which may lie where the Jacobian is 0.
  static Rule at(const CellBlock& block, const std::vector<Position>& points, int variants);

  int size() const { return static_cast<int>(weights.size()); }
  /// Both are (row, term, function), and tabulated on first use.
  const Array<double***>& basis(int order) const;
  const BasisByPoint& basis_by_point(int order) const;
  /// The same for a Nédélec or Raviart-Thomas space, with `vector_terms` and the basis' columns.
  const Array<double***>& vector_basis(const Space& space, int block) const;
  /// The geometry's second derivatives, as `tabulate_bending` gives them.
  const BasisByPoint& bending(const CellBlock& block) const;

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
  mutable std::map<std::pair<Family, int>, Array<double***>> vector_bases_;
  mutable BasisByPoint bending_;
};

}  // namespace tenon::detail
