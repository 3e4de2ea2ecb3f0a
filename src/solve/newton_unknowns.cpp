// Newton's method where its one vector stands for something else: several fields, or tied dofs.
#include <tenon/solve/detail/rigid_motions.hpp>
#include <tenon/solve/newton.hpp>

namespace tenon {

NewtonResult detail::newton_on_fields(const NonlinearProblem& problem, const Matrix& J,
                                      const AnyUnknowns& unknowns, const Constraints& constraints,
                                      const NewtonOptions& options) {
  const Vector all = unknowns.gather();
  const NonlinearProblem on_all{[&](const Vector& r) {
                                  unknowns.scatter(all);
                                  problem.residual(r);
                                },
                                [&](const Matrix& jacobian) {
                                  unknowns.scatter(all);
                                  problem.jacobian(jacobian);
                                }};
  try {
    NewtonResult result = newton(on_all, J, all, constraints, options);
    unknowns.scatter(all);
    return result;
  } catch (...) {
    unknowns.scatter(all);
    throw;
  }
}

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& unknown,
                    const Constraints& constraints, const LinearConstraints& ties,
                    const NewtonOptions& options) {
  detail::check_arguments("Newton", J, unknown, unknown, constraints);
  detail::check_system("Newton", ties.num_dofs(), J, {});
  if (!problem.residual || !problem.jacobian)
    detail::fail("Newton: the problem needs both a residual and a Jacobian");
  const ReductionPlan plan(ties, J);
  const Matrix reduced = plan.make_matrix();
  const Constraints own = ties.reduce(constraints);
  const Vector& u = unknown.values;
  const Vector start = detail::copy_of(u);
  const Vector free = detail::without_tied(detail::System(reduced, own), u);
  const Vector whole("tenon::residual", u.size());
  const auto assemble_whole = [&] {
    ties.expand(free, u);
    problem.residual(whole);
  };
  const NonlinearProblem on_free{[&](const Vector& r) {
                                   assemble_whole();
                                   Kokkos::deep_copy(r, ties.reduce(whole));
                                 },
                                 [&](const Matrix& jacobian) {
                                   ties.expand(free, u);
                                   problem.jacobian(J);
                                   plan.fill(J, jacobian);
                                 }};
  try {
    NewtonResult result = newton(on_free, reduced, free, own, options);
    assemble_whole();
    result.residual = whole;
    return result;
  } catch (...) {
    Kokkos::deep_copy(u, start);
    throw;
  }
}

}  // namespace tenon
