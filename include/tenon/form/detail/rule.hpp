// Quadrature rules, with the bases tabulated at their points.
#pragma once

#include <any>
#include <map>
#include <tenon/form/detail/terms.hpp>
#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/space/space.hpp>

namespace tenon::detail {

/// The terms of some functions at the rows of a rule. Its indices are ints, which a GPU multiplies
/// much faster than a View's.
struct BasisTable {
  KernelView<const Terms<double>> entries;
  int rows = 0;
  int functions = 0;

  /// A CPU runs through the functions at one point, and a GPU's threads take adjacent points.
  TENON_INLINE int place(int row, int function) const {
    return runs_on_host<DefaultExec> ? row * functions + function : function * rows + row;
  }
  TENON_INLINE const Terms<double>& operator()(int row, int function) const {
    return entries(place(row, function));
  }
};

struct alignas(16) RulePoint {
  /// On the reference cell; in a hexahedron, from its centre.
  Vec3 place;
  double weight = 0;
};

/// The basis of a quadrilateral or a hexahedron, as products of functions along its axes.
struct Axes {
  static constexpr int most_nodes = max_order + 1;

  /// (value or slope, point, node), with the nodes in the order of their positions. A quadrilateral
  /// has one point and one node `along_z`.
  KernelView<const double, 3> basis;
  KernelView<const double, 3> along_z;
  /// The node at each place of the lattice, x first, and the place of each node.
  KernelView<const int> node_at;
  KernelView<const int> place_of;
  /// `basis` again, if it is square. A GPU reads this one for free, but only at constant indices.
  double fixed[2][most_nodes][most_nodes] = {};
};

/// Points in a reference cell, in one or more *variants* of equal size, with the bases at them. A
/// table's row is variant × size + point. Each table is made on first use, and copies of a rule
/// share its tables.
class Rule {
 public:
  /// Quadrature on the cell, or with one variant for each facet of a type, or each ordering of one.
  Rule(const CellBlock& block, int degree, std::optional<CellType> facet, bool in_all_orderings);
  /// Places to sample at, which may lie where the Jacobian is 0. With `one_each`, each is a
  /// variant.
  Rule(const CellBlock& block, const std::vector<Position>& places, bool one_each = false);

  int size() const { return static_cast<int>(points.size()); }
  /// As Basis::table, and Cells::bending.
  BasisTable basis(const Space& space, int block) const;
  BasisTable hessians() const;
  /// For a rule on cells, and two of its nodal bases: as Pass::integrals, and Pass::axes.
  KernelView<const double, 3> integrals(const BasisTable& test, const BasisTable& trial) const;
  const Axes& axes(int order) const;

  /// 0 for quadrature. For samples, the first of as many rows again, each a little nearer the
  /// centre. They give the slopes where the Jacobian is 0.
  int nudged_rows = 0;
  KernelView<const RulePoint> points;
  /// One more row holds the cell's centre.
  BasisTable geometry;
  /// For facets, by variant: the outward reference normal. Its length scales the weights.
  KernelView<const Vec3> normals;

 private:
  /// Once there are rows.
  void set_points(const std::vector<double>& weights);

  /// Both copy to the device, into an array that lasts as long as the rule.
  template <class T>
  KernelView<const T> keep(const char* label, const std::vector<T>& entries) const;
  BasisTable keep(const std::vector<double>& table, std::size_t rows, std::size_t parts = 1) const;

  CellBlock block_;
  int degree_ = 0;
  std::vector<Position> rows_;
  mutable std::vector<std::any> arrays_;
  mutable std::map<std::pair<Family, int>, BasisTable> bases_;
  mutable BasisTable bending_;
  mutable std::map<std::pair<int, int>, Array<double***>> integrals_;
  mutable std::map<int, Axes> axes_;
};

}  // namespace tenon::detail
