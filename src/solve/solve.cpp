// The Solver, which notices what has changed between its solves, and `solve`, which uses one once.
#include <tenon/solve/detail/linear_solver.hpp>
#include <tenon/solve/detail/transpose.hpp>

namespace tenon {
namespace detail {
namespace {

std::uint64_t values_fingerprint(const DefaultExec& exec, const Operator& A) {
  if (const auto* const matrix = std::get_if<Matrix>(&A)) return fingerprint(exec, matrix->values);
  return assemblies_of(std::get<MatrixFree>(A));
}

/// It changes with the set of fixed dofs, and not with their values.
std::uint64_t fixed_fingerprint(const Constraints& constraints) {
  const KernelView is_fixed = constraints.is_fixed();
  return total(
      "tenon::solve::fingerprint", constraints.exec(), is_fixed.size(), KOKKOS_LAMBDA(Index dof) {
        return is_fixed(dof) != 0 ? 1 + static_cast<Index>(scramble(dof) >> 33) : 0;
      });
}

}  // namespace
}  // namespace detail

struct Solver::State {
  Operator A;
  Constraints constraints;
  SolveOptions options;
  std::optional<LinearConstraints> ties = {};
  std::optional<ReductionPlan> plan = {};

  /// Of the fixed dofs and of the values, as `solver` has them.
  std::optional<std::uint64_t> fixed_print = {};
  std::optional<std::uint64_t> value_print = {};
  std::unique_ptr<detail::LinearSolver> solver = {};
  /// For a matrix with no symmetry, from the first solve with its transpose on.
  std::optional<detail::MatrixTranspose> transpose = {};
  std::unique_ptr<detail::LinearSolver> transposed_solver = {};
  bool is_transpose_current = false;

  /// Returns the constraints on the solver's own dofs.
  Constraints update() {
    const DefaultExec& exec = constraints.exec();
    Constraints own = ties ? ties->reduce(constraints) : constraints;
    if (const auto print = detail::fixed_fingerprint(own); fixed_print != print) {
      transposed_solver.reset();
      transpose.reset();
      solver.reset();
      fixed_print = value_print = {};
      solver = std::make_unique<detail::LinearSolver>(plan ? plan->make_matrix() : A, own, options);
      fixed_print = print;
    }
    if (const auto print = detail::values_fingerprint(exec, A); value_print != print) {
      value_print = {};
      is_transpose_current = false;
      if (plan) plan->fill(std::get<Matrix>(A), std::get<Matrix>(solver->system().A));
      solver->take_values();
      value_print = print;
    }
    return own;
  }

  detail::LinearSolver& transposed(const Constraints& own) {
    if (solver->scaling().is_symmetric) return *solver;
    const auto* const matrix = std::get_if<Matrix>(&solver->system().A);
    if (matrix == nullptr)
      detail::fail(
          "solve: a matrix-free operator with no symmetry has no transpose; assemble a matrix");
    if (!transpose) transpose.emplace(own.exec(), *matrix);
    if (!transposed_solver)
      transposed_solver =
          std::make_unique<detail::LinearSolver>(transpose->matrix(), own, options, solver.get());
    if (!is_transpose_current) {
      transpose->fill(own.exec(), *matrix);
      transposed_solver->take_values();
      is_transpose_current = true;
    }
    return *transposed_solver;
  }

  SolveResult solve(const DofValues& b, const DofValues& u, bool is_transposed) {
    const detail::ProfilingRegion region("tenon::solve");
    detail::check_arguments("solve", A, b, u, constraints);
    const auto* const matrix = std::get_if<Matrix>(&A);
    if (matrix != nullptr && !is_transposed)
      detail::require_columns("solve", constraints, *matrix, b.values);
    const Constraints own = update();
    detail::LinearSolver& chosen = is_transposed ? transposed(own) : *solver;
    const detail::System& system = chosen.system();
    const Vector x = detail::without_tied(system, u.values);
    detail::set_fixed(own, x, is_transposed);
    const Vector load = !ties           ? b.values
                        : is_transposed ? ties->reduce(b.values)
                                        : ties->reduce(*matrix, b.values);
    SolveResult result = chosen.solve(load, x);
    if (!ties) {
      detail::copy_entries<DefaultMemory, DefaultMemory>(system.exec, u.values.data(), x.data(),
                                                         x.size());
    } else if (is_transposed) {
      detail::multiply(system.exec, 1, ties->prolongation(), x, 0, u.values);
      detail::fence(system.exec, "tenon::solve::expand");
    } else {
      ties->expand(x, u.values);
    }
    return result;
  }
};

Solver::Solver(const Operator& A, const Constraints& constraints, const SolveOptions& options)
    : state_(std::make_shared<State>(State{A, constraints, options})) {
  detail::check_operator("solve", constraints.num_dofs(), A, {});
  if (constraints.is_part())
    detail::fail(
        "solve: the mesh is distributed, and Tenon's own solvers run on one rank; use PetscSolver");
}

Solver::Solver(const Matrix& A, const Constraints& constraints, const LinearConstraints& ties,
               const SolveOptions& options)
    : Solver(A, constraints, options) {
  detail::check_system("solve", ties.num_dofs(), A, {});
  state_->plan.emplace(state_->ties.emplace(ties), A);
}

const Operator& Solver::matrix() const { return state_->A; }

SolveResult Solver::solve(const DofValues& b, const DofValues& u) const {
  return state_->solve(b, u, false);
}

SolveResult Solver::solve_transposed(const DofValues& b, const DofValues& u) const {
  return state_->solve(b, u, true);
}

SolveResult solve(const Operator& A, const DofValues& b, const DofValues& u,
                  const Constraints& constraints, const SolveOptions& options) {
  return Solver(A, constraints, options).solve(b, u);
}

SolveResult solve(const Matrix& A, const DofValues& b, const DofValues& u,
                  const Constraints& constraints, const LinearConstraints& ties,
                  const SolveOptions& options) {
  return Solver(A, constraints, ties, options).solve(b, u);
}

Vector residual(const DefaultExec& exec, const Operator& A, const DofValues& u,
                const DofValues& b) {
  const auto* const matrix_free = std::get_if<MatrixFree>(&A);
  const int size =
      matrix_free != nullptr ? matrix_free->space().num_dofs() : std::get<Matrix>(A).numRows();
  const Constraints none(exec, size);
  detail::check_arguments("residual", A, b, u, none);
  const detail::System system(A, none);
  Vector r = system.copy("residual", b.values);
  system.multiply(1, u.values, -1, r);
  detail::fence(exec, "tenon::residual");
  return r;
}

}  // namespace tenon
