#pragma once

#include <tenon/form/assembler.hpp>
#include <tenon/solve/solve.hpp>

namespace tenon {

struct NewtonOptions {
  /// On the residual over the free dofs, relative to the forces J u. So it has no unit, and does
  /// not depend on the start.
  double tolerance = 1e-9;
  int max_iterations = 30;
  SolveOptions linear = {};
};

struct NewtonResult {
  int iterations = 0;
  /// The norm of the residual over the free dofs, at the start and after each iteration.
  std::vector<double> residuals;
  /// The last residual on all dofs. At the fixed ones it holds the reactions.
  Vector residual;
};

namespace detail {

struct NonlinearProblem {
  /// Both are at the current values of the unknown.
  std::function<void(const Vector&)> residual;
  std::function<void(const Matrix&)> jacobian;
};

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const Vector& u,
                    const Dirichlet& constraints, const NewtonOptions& options);

}  // namespace detail

/// Solves `form` = 0 for `u`, starting from it, by Newton's method with a line search. The form is
/// as for Assembler::assemble_residual. New Dirichlet values enter through the first linear step.
///
/// Throws NotConverged if it fails. After any throw `u` is as it was, so the caller can try a
/// smaller step.
template <class AnyForm, class V>
NewtonResult newton(Assembler& assembler, const AnyForm& form, const Field<V>& u,
                    const Dirichlet& constraints, const NewtonOptions& options = {}) {
  return detail::newton({[&](const Vector& r) { assembler.assemble_residual(r, form, u); },
                         [&](const Matrix& J) { assembler.assemble_jacobian(J, form, u); }},
                        assembler.make_matrix(detail::has_interior_term<AnyForm> ? Coupling::facets
                                                                                 : Coupling::cells),
                        u.values(), constraints, options);
}

}  // namespace tenon
