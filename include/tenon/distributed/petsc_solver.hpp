// Solves a linear system with Dirichlet conditions across MPI ranks, by PETSc's KSP.
#pragma once

#include <petscksp.h>

#include <tenon/distributed/petsc_matrix.hpp>
#include <tenon/solve/solve.hpp>

namespace tenon {

/// PETSc's own options, such as -ksp_rtol, win over these.
struct PetscSolveOptions {
  /// On the error of the solution, as in SolveOptions.
  double tolerance = 1e-10;
  int max_iterations = 10'000;
  /// Called after each iteration, with its number and the residual.
  std::function<void(int, double)> progress = {};
  /// A piece with no support and no load keeps its start. This makes it an error.
  bool refuse_undetermined = false;
};

/// Solves with PETSc: by default with algebraic multigrid, in conjugate gradients if the matrix is
/// symmetric and else in GMRES. All ranks make each call together. Copies are one solver.
class PetscSolver {
 public:
  PetscSolver(const Matrix& A, const Dirichlet& constraints, const PetscSolveOptions& options = {});

  /// For a rank that has only its own elements. A dof is fixed if any rank fixes it.
  PetscSolver(const GlobalDofs& dofs, const Matrix& A, const Constraints& constraints,
              const PetscSolveOptions& options = {});

  /// Takes the values that `A` has now. The preconditioner is kept until then.
  void refill() const;

  /// Solves A u = b as `tenon::solve` does, under the constraints as they are now. It sets the
  /// ghosts of `u` too.
  SolveResult solve(const DofValues& b, const DofValues& u) const;

  /// Its matrix has 0 in the fixed rows and columns, but for their diagonal.
  KSP ksp() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tenon
