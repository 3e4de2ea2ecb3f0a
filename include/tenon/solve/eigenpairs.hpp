// The lowest solutions of K x = λ M x, such as a body's natural modes.
#pragma once

#include <tenon/solve/solve.hpp>

namespace tenon {

struct EigenOptions {
  /// On the relative error of each eigenvalue. A vector's error is about the root of that.
  double tolerance = 1e-10;
  int max_iterations = 300;
  /// For the rough solves with K that each iteration takes. Their tolerance is not used.
  SolveOptions linear = {};
};

struct Eigenpairs {
  /// Ascending. That of a free body's rigid motion is exactly 0.
  std::vector<double> values;
  /// They are 0 at the fixed dofs, and orthonormal in M.
  std::vector<Vector> vectors;
  int iterations = 0;
};

/// K and M must be symmetric, with no negative eigenvalue. The values of the fixed dofs count as 0.
/// It needs `has_eigensolver`.
///
/// Throws NotConverged if the iterations are spent, or if rounding in K decides an eigenvalue, as
/// for a part on a hinge.
Eigenpairs lowest_eigenpairs(const Matrix& K, const Matrix& M, int count,
                             const Constraints& constraints, const EigenOptions& options = {});

/// The same with tied dofs, whose constants count as 0. K and M must share their graph.
Eigenpairs lowest_eigenpairs(const Matrix& K, const Matrix& M, int count,
                             const Constraints& constraints, const LinearConstraints& ties,
                             const EigenOptions& options = {});

}  // namespace tenon
