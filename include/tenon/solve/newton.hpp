// Solves nonlinear problems by Newton's method, from a form or from your own residual and Jacobian.
#pragma once

#include <tenon/form/block_assembler.hpp>
#include <tenon/solve/solve.hpp>

namespace tenon {

/// How Newton's method chooses the length of a step. The first two halve one whose residual is not
/// finite, as where it inverts a cell.
enum class LineSearch {
  /// It lets the residual rise while the steps get shorter, as a slender body needs. If they do
  /// not, it goes back to the last good point, and takes a shorter step from there.
  watchdog,
  /// It halves each step until the residual falls.
  backtracking,
  /// It takes whole steps.
  none,
};

struct NewtonOptions {
  /// On the error of the solution, as for a linear solve.
  double tolerance = 1e-9;
  int max_iterations = 30;
  /// Here the tolerance is the factor by which each step's solve lowers its own residual. With
  /// multigrid, a long step is solved less accurately than that.
  SolveOptions linear = {};
  LineSearch line_search = LineSearch::watchdog;
  /// Called after each step, with its number and the norm of the residual. The numbers go back
  /// where the watchdog does.
  std::function<void(int, double)> progress = {};
};

struct NewtonResult {
  /// Steps that were taken back, or that only stirred the rounding, do not count.
  int iterations = 0;
  /// The norm of the residual over the free dofs, at the start and after each iteration.
  std::vector<double> residuals;
  /// The last residual on all dofs. At the fixed ones it holds the reactions.
  Vector residual;
  /// The linear solver of the last step, as in a SolveResult, and the iterations of all steps.
  std::string solver = "none";
  int linear_iterations = 0;
};

/// Equations that you assemble yourself. Each call overwrites its argument, for the values that the
/// unknown has then. A residual with a NaN says that the step was too long.
struct NonlinearProblem {
  std::function<void(const Vector&)> residual;
  std::function<void(const Matrix&)> jacobian;
};

/// Solves residual = 0 for `unknown`, starting from it, by Newton's method. `J` is the matrix that
/// the problem fills. New values of the constraints enter through the first linear step.
///
/// Throws NotConverged if it fails, or if rounding leaves an error above 1e-3. After any throw it
/// is as it was, so the caller can try a smaller load.
NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& unknown,
                    const Constraints& constraints, const NewtonOptions& options = {});

/// The same with some dofs tied to others. Their start is taken from their masters.
NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& unknown,
                    const Constraints& constraints, const LinearConstraints& ties,
                    const NewtonOptions& options = {});

namespace detail {

/// `rest` follows the constraints in the call.
template <class AnyForm, class V, class... Rest>
NewtonResult newton_on_form(Assembler& assembler, const AnyForm& form, const Field<V>& u,
                            const Dirichlet& constraints, const Rest&... rest) {
  const NonlinearProblem problem{[&](const Vector& r) { assembler.assemble_residual(r, form, u); },
                                 [&](const Matrix& J) { assembler.assemble_jacobian(J, form, u); }};
  const Coupling coupling = has_interior_term<AnyForm> ? Coupling::facets : Coupling::cells;
  return newton(problem, assembler.make_matrix(coupling), u, constraints, rest...);
}

/// The `problem` reads the fields themselves.
NewtonResult newton_on_fields(const NonlinearProblem& problem, const Matrix& J,
                              const AnyUnknowns& unknowns, const Constraints& constraints,
                              const NewtonOptions& options);

}  // namespace detail

/// Solves `form` = 0. The form is as for Assembler::assemble_residual.
template <class AnyForm, class V>
NewtonResult newton(Assembler& assembler, const AnyForm& form, const Field<V>& u,
                    const Dirichlet& constraints, const NewtonOptions& options = {}) {
  return detail::newton_on_form(assembler, form, u, constraints, options);
}

template <class AnyForm, class V>
NewtonResult newton(Assembler& assembler, const AnyForm& form, const Field<V>& u,
                    const Dirichlet& constraints, const LinearConstraints& ties,
                    const NewtonOptions& options = {}) {
  return detail::newton_on_form(assembler, form, u, constraints, ties, options);
}

/// The same for several fields. The `forms` are as for BlockAssembler::assemble_residual, and the
/// `constraints` are from its `join`.
template <class Forms, class... Vs>
NewtonResult newton(BlockAssembler& system, const Forms& forms,
                    const std::tuple<Field<Vs>...>& fields, const Constraints& constraints,
                    const NewtonOptions& options = {}) {
  const detail::Unknowns unknowns(detail::data_of(system), fields);
  const NonlinearProblem problem{[&](const Vector& r) { unknowns.assemble_residual(r, forms); },
                                 [&](const Matrix& J) { unknowns.assemble_jacobian(J, forms); }};
  return detail::newton_on_fields(problem, unknowns.template make_matrix<Forms>(), unknowns,
                                  constraints, options);
}

}  // namespace tenon
