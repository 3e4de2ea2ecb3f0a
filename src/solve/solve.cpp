#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/solve/detail/system.hpp>

namespace tenon {
namespace detail {
namespace {

Vector scrambled(const System& system, int seed) {
  Vector array = system.make("probe");
  const KernelView values = array;
  const KernelView free = system.free;
  launch_for(
      "tenon::solve::scramble", range(system.exec, values.size()), KOKKOS_LAMBDA(Index i) {
        constexpr int steps = 1 << 20;
        values(i) = free(i) * (hash_place((i + seed) * (i + 1), steps) / double{steps} - 0.5);
      });
  return array;
}

/// Whether yᵀAx is xᵀAy to rounding, for two vectors with no pattern.
bool is_symmetric(const System& system) {
  constexpr double rounding = 1e-13;
  const Vector x = scrambled(system, 1);
  const Vector y = scrambled(system, 1000);
  const Vector product = system.make("product");
  system.apply(x, product);
  const double one_way = system.dot(y, product);
  system.apply(y, product);
  return std::abs(one_way - system.dot(x, product)) <=
         rounding * system.norm(x) * system.norm(product);
}

SolveResult iterate(const System& system, const Vector& b, const Vector& x,
                    const SolveOptions& options) {
  const bool is_saddle = options.preconditioner == Preconditioner::jacobi &&
                         (has_zero_diagonal(system) || (options.method == Method::minres &&
                                                        std::holds_alternative<Matrix>(system.A)));
  const Precondition precondition = is_saddle ? saddle_preconditioner(system)
                                              : make_preconditioner(system, options.preconditioner);
  if (options.method == Method::minres) return minres(system, precondition, b, x, options);
  if (options.method == Method::conjugate_gradient)
    return conjugate_gradient(system, precondition, b, x, options);
  if (options.method == Method::automatic && is_symmetric(system)) {
    if (is_saddle) return minres(system, precondition, b, x, options);
    try {
      return conjugate_gradient(system, precondition, b, x, options);
    } catch (const Indefinite&) {
      Kokkos::deep_copy(system.exec, x, 0);
    }
  }
  return gmres(system, precondition, b, x, options);
}

/// On a singular matrix, the recursive residual can fall while the solution grows without bound.
void require_solved(const System& system, const Vector& b, const Vector& x, double tolerance) {
  constexpr double worst_rounding = 1e-3;
  const Vector r = system.make("residual");
  system.apply(x, r);
  system.combine(1, b, -1, r);
  const double residual = system.norm(r);
  if (residual <= std::max(10 * tolerance, worst_rounding)) return;
  const auto values = to_host(system.exec, x);
  const auto largest = std::max_element(values.begin(), values.end(), [](double one, double other) {
    return std::abs(one) < std::abs(other);
  });
  const int dof = static_cast<int>(largest - values.begin());
  throw NotConverged(concatenate(
      "solve: the matrix is singular to rounding: the true residual is ", residual,
      " of its first value; the part at ",
      system.on_space == nullptr
          ? concatenate("dof ", dof)
          : describe_position(system.on_space->space().node_coordinates(), system.layout.node(dof)),
      " may be free to move, as on a hinge"));
}

SolveResult solve_copy(const Operator& A, const Vector& b, const Vector& u,
                       const Constraints& constraints, const Dirichlet* dirichlet,
                       const SolveOptions& options) {
  const ProfilingRegion region("tenon::solve");
  check_operator("solve", constraints.num_dofs(), A, {b, u});
  const System system(A, constraints, dirichlet);
  const Vector copy = system.make("solution");
  Kokkos::deep_copy(system.exec, copy, u);
  set_fixed(constraints, copy);
  const SolveResult result = solve_free(system, b, copy, options, Support::check);
  Kokkos::deep_copy(system.exec, u, copy);
  fence(system.exec, "tenon::solve");
  return result;
}

Vector at_dofs(const DefaultExec& exec, const KernelView<const double>& all,
               const KernelView<const int>& dofs) {
  Vector array = allocate<double*>(exec, "tenon::solve::reduced", dofs.size());
  const KernelView values = array;
  launch_for(
      "tenon::solve::reduce_start", range(exec, dofs.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = all(dofs(i)); });
  return array;
}

}  // namespace

SolveResult solve_free(const System& system, const Vector& b, const Vector& u,
                       const SolveOptions& options, Support support) {
  if (!(options.tolerance >= 0) || options.restart < 1) {
    fail("solve: the tolerance is ", options.tolerance, " and the restart ", options.restart,
         "; they must be at least 0 and 1");
  }
  if (system.is_part)
    fail(
        "solve: the mesh is distributed, and Tenon's own solvers run on one rank; use PetscSolver");
  const Vector load = system.make("load");
  Kokkos::deep_copy(system.exec, load, b);
  system.multiply(-1, u, 1, load);
  system.scale(system.free, load, load);
  const double first = system.norm(load);
  if (!std::isfinite(first))
    fail("solve: the first residual is ", first, "; scale the problem, or look for a NaN in it");
  if (first == 0) return {};
  const Vector unit = system.make("unit_load");
  system.combine(1 / first, load, 0, unit);
  if (support == Support::check) require_support(system, unit);
  const Vector step = system.make("step");
  const SolveResult result = iterate(system, unit, step, options);
  require_solved(system, unit, step, options.tolerance);
  system.combine(first, step, 1, u);
  fence(system.exec, "tenon::solve::release_step");
  return result;
}

}  // namespace detail

SolveResult solve(const Operator& A, const Vector& b, const Vector& u,
                  const Constraints& constraints, const SolveOptions& options) {
  return detail::solve_copy(A, b, u, constraints, nullptr, options);
}

SolveResult solve(const Operator& A, const Vector& b, const Vector& u, const Dirichlet& constraints,
                  const SolveOptions& options) {
  return detail::solve_copy(A, b, u, constraints, &constraints, options);
}

SolveResult solve(const Matrix& A, const Vector& b, const Vector& u, const Constraints& constraints,
                  const LinearConstraints& ties, const SolveOptions& options) {
  detail::check_system("solve", ties.num_dofs(), A, {b, u});
  const ReductionPlan plan(ties, A);
  const Matrix reduced = plan.make_matrix();
  plan.fill(A, reduced);
  const Vector free = detail::at_dofs(ties.exec(), u, ties.free_dofs());
  const SolveResult result =
      solve(reduced, ties.reduce(A, b), free, ties.reduce(constraints), options);
  ties.expand(free, u);
  return result;
}

Vector residual(const DefaultExec& exec, const Operator& A, const Vector& u, const Vector& b) {
  const auto* const matrix_free = std::get_if<MatrixFree>(&A);
  const int size =
      matrix_free != nullptr ? matrix_free->space().num_dofs() : std::get<Matrix>(A).numRows();
  detail::check_operator("residual", size, A, {u, b});
  const Constraints none(exec, size);
  const detail::System system(A, none, nullptr);
  Vector r = system.make("residual");
  Kokkos::deep_copy(exec, r, b);
  system.multiply(1, u, -1, r);
  detail::fence(exec, "tenon::residual");
  return r;
}

}  // namespace tenon
