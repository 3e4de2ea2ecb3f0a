#pragma once

#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

struct SolveOptions {
  /// On the recursive residual over the free dofs, relative to its first value.
  double tolerance = 1e-10;
  int max_iterations = 100'000;
};

struct SolveResult {
  int iterations = 0;
  double residual = 0;
};

/// Solves A u = b by Jacobi-preconditioned conjugate gradients, starting from `u`.
///
/// The dofs listed in `fixed` keep the values that they have in `u`, and their equations are
/// dropped. What is left of A must be symmetric and positive definite; A itself is not changed.
/// Throws an Error if the iteration breaks down or does not converge.
SolveResult conjugate_gradient(const DefaultExec& exec, const Matrix& A, const Vector& b,
                               const Vector& u,
                               const Kokkos::View<const int*, DefaultMemory>& fixed = {},
                               const SolveOptions& options = {});

/// A u - b. At a fixed dof it is the support's reaction.
Vector residual(const DefaultExec& exec, const Matrix& A, const Vector& u, const Vector& b);

}  // namespace tenon
