// Multi-point constraints, such as hanging nodes and ties, and the reduced system PᵀAP.
#pragma once

#include <tenon/sparse/constraints.hpp>

namespace tenon {
namespace detail {

/// An entry of A, and its weight in an entry of PᵀAP.
struct Product {
  std::int64_t entry;
  double weight;
};

struct TiesData {
  /// How far the directions in the weights may be off. A free body's load balances no better.
  double slack = 0;
};

}  // namespace detail

/// Dofs that are sums of others, as at hanging nodes, periodic sides and ties: u = P û + g, where û
/// are the *free* dofs, in ascending order. Copies share their arrays, and every call waits.
class LinearConstraints {
 public:
  using Dofs = Constraints::Dofs;

  /// Entry k adds `weights(k)` times the dof `masters(k)` to the tied dof `dofs(k)`. A master of -1
  /// stands for the number 1, and a master may itself be tied. Throws an Error for a dof out of
  /// range, a weight that is not finite, or a cycle.
  LinearConstraints(const DefaultExec& exec, int num_dofs, const Dofs& dofs, const Dofs& masters,
                    const Vector& weights);

  const DefaultExec& exec() const { return exec_; }
  int num_dofs() const { return prolongation_.numRows(); }
  int num_free() const { return prolongation_.numCols(); }
  Dofs free_dofs() const { return free_dofs_; }
  /// P
  const Matrix& prolongation() const { return prolongation_; }

  /// Sets `u` to P `reduced` + g.
  void expand(const Vector& reduced, const Vector& u) const;

  /// Pᵀ (b − A g): the right side that goes with PᵀAP.
  Vector reduce(const Matrix& A, const Vector& b) const;
  /// Pᵀ `load`, as for a residual or an adjoint's load.
  Vector reduce(const Vector& load) const;

  /// The fixed dofs among the free ones. A tied dof keeps following its masters, so this throws an
  /// Error if it is fixed and one of them is not, or if they give it another value.
  Constraints reduce(const Constraints& fixed) const;

 private:
  friend detail::Access;
  detail::TiesData data_;
  DefaultExec exec_;
  Matrix prolongation_;
  Matrix transpose_;
  Vector constants_;
  Dofs free_dofs_;
};

/// The plan of PᵀAP, for all matrices on one graph. Copies share their arrays.
class ReductionPlan {
 public:
  /// It reads only the graph of `A`.
  ReductionPlan(const LinearConstraints& constraints, const Matrix& A);

  /// Zeros, on a sorted graph.
  Matrix make_matrix() const;

  /// Sets `reduced` to PᵀAP, with the same bits on every run. It allocates nothing, and does not
  /// wait.
  void fill(const Matrix& A, const Matrix& reduced) const;

 private:
  DefaultExec exec_;
  Matrix::staticcrsgraph_type graph_;
  /// (element, column)
  detail::Array<detail::Product**> products_;
  AssemblyPlan<std::int64_t> plan_;
};

}  // namespace tenon
