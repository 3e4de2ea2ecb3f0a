// Solves a linear system under its constraints, once or many times, iteratively or directly.
#pragma once

#include <concepts>
#include <functional>
#include <tenon/form/matrix_free.hpp>
#include <tenon/space/dirichlet.hpp>
#include <tenon/sparse/linear_constraints.hpp>
#include <variant>

namespace tenon {

/// What a solver multiplies by. Both convert to it.
using Operator = std::variant<Matrix, MatrixFree>;

enum class Method {
  /// The direct solver for a small system, or one on which the iterations turn out slow. Otherwise
  /// conjugate gradients for a symmetric matrix, MINRES if it is not definite, and else GMRES.
  automatic,
  conjugate_gradient,
  gmres,
  minres,  ///< For symmetric matrices that need not be definite, such as saddle points.
  direct,  ///< LU factors on the host. It needs a Matrix, and `has_direct_solver`.
};

enum class Preconditioner {
  /// Multigrid where the dofs are values at points and the diagonal is positive. Otherwise
  /// Jacobi's.
  automatic,
  jacobi,  ///< A 0 on the diagonal, as in a saddle point, becomes that of the Schur complement.
  block_jacobi,  ///< With one block for each node's components.
  gauss_seidel,  ///< A forward and a backward sweep, colour by colour. It needs a Matrix.
  multigrid,     ///< From a higher order to order 1, and on by smoothed aggregation.
};

struct SolveOptions {
  /// On the error of the solution, relative to its size. Where the solution varies by less than its
  /// size, or the start is nearer than that, it is relative to the less.
  double tolerance = 1e-10;
  int max_iterations = 100'000;
  Method method = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  /// The directions that GMRES keeps.
  int restart = 100;
  /// Called after each iteration, with its number and the residual over its first value.
  std::function<void(int, double)> progress = {};
  /// A piece with no support and no load keeps a start that solves it. This makes it an error.
  bool refuse_undetermined = false;
  /// Up to six vectors that the matrix hardly resists, with an entry for each dof, tied ones too.
  /// By default they are a shift of each component and, if the dofs are a space's, the turns.
  std::vector<Vector> near_null_space = {};
  /// The automatic choice takes the direct solver only if its factors fit in this.
  double max_factor_bytes = 4e9;
};

struct SolveResult {
  int iterations = 0;
  /// The greatest ratio of a row's true residual to the size of that row's terms.
  double residual = 0;
  /// "direct", or a method and a preconditioner such as "cg+multigrid" or "minres+jacobi". It is
  /// "none" if the start was the solution.
  std::string solver = "none";
};

/// The matrix is singular, or an iteration broke down or ran out of steps. A smaller step or
/// another method may succeed.
class NotConverged : public Error {
 public:
  using Error::Error;
};

/// Solves A u = b on the free dofs, starting from `u`, and gives the fixed dofs their values. A and
/// b are not changed. A Dirichlet is a Constraints that also tells the solver where the dofs lie.
///
/// The result is right to about the tolerance, or to what rounding allows. Throws NotConverged if
/// that is worse than 1e-3, if the iterations are spent, or for a piece that nothing holds and
/// whose load does not balance; `u` is then as it was.
SolveResult solve(const Operator& A, const DofValues& b, const DofValues& u,
                  const Constraints& constraints, const SolveOptions& options = {});

/// The same through PᵀAP, which it plans anew on each call.
SolveResult solve(const Matrix& A, const DofValues& b, const DofValues& u,
                  const Constraints& constraints, const LinearConstraints& ties,
                  const SolveOptions& options = {});

/// Solves many times with one matrix, and keeps its multigrid levels or its factors in between.
/// Each solve takes the matrix and the constraints as they are then. After a new assembly it
/// computes only values again. Copies are one solver.
class Solver {
 public:
  Solver(const Operator& A, const Constraints& constraints, const SolveOptions& options = {});
  Solver(const Matrix& A, const Constraints& constraints, const LinearConstraints& ties,
         const SolveOptions& options = {});

  /// As `tenon::solve`.
  SolveResult solve(const DofValues& b, const DofValues& u) const;

  /// Solves Aᵀ u = b. As an adjoint needs it, `u` is 0 at the fixed dofs, and ties have no
  /// constants.
  SolveResult solve_transposed(const DofValues& b, const DofValues& u) const;

  const Operator& matrix() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// A u − b. At a fixed dof it is the support's reaction.
Vector residual(const DefaultExec& exec, const Operator& A, const DofValues& u, const DofValues& b);

/// Refuses the order that `solve` has, which would give A b − u.
template <std::same_as<Vector> Load, class V>
Vector residual(const DefaultExec& /*exec*/, const Operator& /*A*/, const Load& /*b*/,
                const Field<V>& /*u*/) {
  static_assert(!std::is_same_v<Load, Vector>,
                "Tenon: residual takes (exec, A, u, b), with the solution first. If this Field is "
                "the load, pass its values().");
  return {};
}

}  // namespace tenon
