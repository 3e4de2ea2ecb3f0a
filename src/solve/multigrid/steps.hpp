// The steps from which multigrid is made. docs/architecture.md explains the method.
//
// Each level's matrix is *scaled*: multiplied on both sides by the inverse Cholesky factors of its
// diagonal blocks, which makes those the identity. The smoother then needs no diagonal, and no
// entry is out of a float's range. A prolongator goes from the unscaled dofs of the coarse level
// to the scaled ones of the fine level.
#pragma once

#include <tenon/solve/detail/rigid_motions.hpp>

#include "block_matrix.hpp"

namespace tenon::detail::multigrid {

/// (node, row, column)
using NodeBlocks = Array<double***>;

/// Which of a matrix's dofs each component of each node is.
struct NodeDofs {
  /// (node, component): the dof, or -1 if it is fixed or tied.
  Array<int**> dofs;
  /// By dof: node × components + component, or -1 if it is fixed.
  Array<int*> places;

  /// `untied` is as in a System. Without `free`, all dofs are.
  NodeDofs(const DefaultExec& exec, const DofLayout& layout, const Constraints::Dofs& untied,
           const Vector& free);

  int nodes() const { return static_cast<int>(dofs.extent(0)); }
  int components() const { return static_cast<int>(dofs.extent(1)); }
};

struct Prolongator {
  BlockMatrix<float> matrix;
  Transpose transpose;
  /// Those of A P and of Pᵀ A P.
  Graph half_product = {};
  Graph coarse = {};
};

// node_matrix.cpp

Matrix scaled_copy(const DefaultExec& exec, const Matrix& A, const Vector& rows,
                   const Vector& columns);

Graph node_graph(const DefaultExec& exec, const Matrix& A, const NodeDofs& dofs);

/// The free rows and columns of A on that graph, with the diagonal times 1 + `shift`.
BlockMatrix<double> node_matrix(const DefaultExec& exec, const Matrix& A, const NodeDofs& dofs,
                                const Graph& graph, double shift);

/// The Cholesky factors of a level's diagonal blocks, and their inverses.
struct Roots {
  NodeBlocks lower;
  NodeBlocks inverse;
};

/// Those of a MatrixFree's free dofs.
Roots diagonal_roots(const System& system, const NodeDofs& map);
Roots diagonal_roots(const DefaultExec& exec, const BlockMatrix<double>& A);

/// Scales A in place, and returns it as floats.
BlockMatrix<float> scale_matrix(const DefaultExec& exec, const BlockMatrix<double>& A,
                                const NodeBlocks& inverse_roots);

// aggregation.cpp

struct Aggregates {
  /// By node: its aggregate, or -1 if the smoother alone takes care of it.
  Array<int*> of;
  /// The prolongator's: each node has its own aggregate, and those of its strong neighbours.
  Graph reach;
};

/// `modes` are the rigid motions in the scaled dofs: (node, component, motion). The first few
/// are `shifts`. Smaller aggregates
/// save iterations, but make a larger coarse level, which on the finest level is not worth it.
Aggregates aggregate(const DefaultExec& exec, const BlockMatrix<float>& A, const NodeBlocks& modes,
                     int shifts, bool prefers_small);

// smoothed_prolongator.cpp

/// Lᵀ `modes`, in place.
void scale_modes(const DefaultExec& exec, const NodeBlocks& lower, const NodeBlocks& modes);

/// Sets the values of P, whose graph is the `reach`. Returns the coarse level's modes. `top` is the
/// greatest eigenvalue of A.
NodeBlocks smooth_prolongator(const DefaultExec& exec, const BlockMatrix<double>& A, double top,
                              const Array<int*>& aggregates, const NodeBlocks& modes,
                              const Prolongator& P);

// galerkin.cpp

/// Pᵀ A P. It makes the graphs if `P` lacks them.
BlockMatrix<double> galerkin_product(const DefaultExec& exec, const BlockMatrix<double>& A,
                                     Prolongator& P);

// products.cpp

struct Weights {
  double of_x;
  double of_y;
  double of_residual;
};

/// y = a x + b y + c (r − A x). If b is 0, `y` need not be set.
void relax(const DefaultExec& exec, const BlockMatrix<float>& A, const Weights& weights,
           const Vector& r, const Vector& x, const Vector& y);

/// coarse = Pᵀ fine, and fine += P coarse
void restrict_to(const DefaultExec& exec, const Prolongator& P, const Vector& fine,
                 const Vector& coarse);
void add_prolonged(const DefaultExec& exec, const Prolongator& P, const Vector& coarse,
                   const Vector& fine);

/// From a load to the scaled dofs, and from those to a solution. The unscaled vector is numbered by
/// `dofs` or, if that is empty, as the scaled one, which it may then be. The first also sets
/// `start` to `factor` times its result.
void scale_load(const DefaultExec& exec, const NodeBlocks& inverse_roots, const Array<int**>& dofs,
                const Vector& load, const Vector& scaled, double factor, const Vector& start);
void unscale_solution(const DefaultExec& exec, const NodeBlocks& inverse_roots,
                      const Array<int**>& dofs, const Vector& scaled, const Vector& solution);

// coarsest.cpp

/// Two triangles with one diagonal, whose product, upper times lower, is the inverse of A. Negative
/// pivots count as positive, so that it is definite for any symmetric A.
Array<double**> dense_inverse_factors(const DefaultExec& exec, const BlockMatrix<double>& A,
                                      bool is_symmetric);
/// x = A⁻¹ r, by those triangles.
void solve_dense(const DefaultExec& exec, const Array<double**>& W, const Vector& r,
                 const Vector& work, const Vector& x);

// top_eigenvalue.cpp

/// An estimate from below, for a symmetric matrix. `multiply(x, b, y)` sets y = A x + b y.
double top_eigenvalue(const DefaultExec& exec, const Vector& x, const Vector& y,
                      const std::function<void(const Vector&, double, const Vector&)>& multiply);

}  // namespace tenon::detail::multigrid
