// Nédélec and Raviart-Thomas bases on a reference cell.
//
// A dof is a moment over an edge, a face or the cell, in that entity's own coordinates. Those
// depend on the order of its vertices, so the basis has a *column* for each dof in each order.
// Cells that share an entity pick the same order, and so agree on its dofs.
#pragma once

#include <tenon/element/detail/dense.hpp>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/element/element.hpp>

namespace tenon::detail {

inline constexpr int max_vector_order = 3;
/// The terms of each of three components.
inline constexpr int vector_terms = 3 * basis_terms;

/// An entity that has dofs. Dof j in ordering o has the column `first_column` + o × `dofs` + j.
struct DofEntity {
  std::vector<SubCell> orderings;
  int dofs = 0;
  int first_dof = 0;
  int first_column = 0;
};

/// Those of a cell, a facet or an edge of a mesh whose cells have `cell_dim` dimensions.
std::vector<DofEntity> dof_entities(const Element& element, CellType type, int cell_dim);

/// The sum of `directions[k]` · u at the points from `first_point` on.
struct Moment {
  int first_point = 0;
  std::vector<Position> directions;
};

class VectorBasis {
 public:
  VectorBasis(const Element& element, CellType type);

  int columns() const { return static_cast<int>(moments_.size()); }
  /// (point, component, term, column), in row-major order.
  std::vector<double> tabulate(const std::vector<Position>& points) const;

  /// By column: the dof, which is 1 for that column's function.
  const std::vector<Moment>& moments() const { return moments_; }
  const std::vector<Position>& moment_points() const { return moment_points_; }

  /// A power of the offset from the centre, in one component.
  struct Monomial {
    int component;
    LatticePoint powers;
    double factor = 1;
  };

 private:
  /// (point, component, term) × polynomial
  Dense polynomials_at(const std::vector<Position>& points) const;
  void add_moments(const Element& element, CellType type, const SubCell& entity);
  /// Column × polynomial
  Dense moments_of_polynomials() const;

  Position centre_;
  /// They span the space.
  std::vector<std::vector<Monomial>> polynomials_;
  std::vector<Moment> moments_;
  std::vector<Position> moment_points_;
  /// Polynomial × column
  Dense coefficients_{0, 1};
};

}  // namespace tenon::detail
