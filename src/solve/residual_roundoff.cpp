// Compares the residual's finite differences with the Jacobian, to see if Newton has hit round-off.
#include <tenon/solve/detail/accuracy.hpp>
#include <tenon/solve/detail/residual_roundoff.hpp>

namespace tenon::detail {
namespace {

/// How far the residual's change over `length` times the step is from what the Jacobian predicts,
/// as a part of that. The move starts `offset` times the step from the step's start.
double misfit(const NewtonPoint& point, const NewtonStep& step, const Vector& predicted,
              double offset, double length) {
  const System& system = point.system;
  if (!point.move_to(step.from, step.direction, offset)) return HUGE_VAL;
  const Vector change = system.copy("residual_change", point.residual);
  if (!point.move_to(step.from, step.direction, offset + length)) return HUGE_VAL;
  system.combine(1 / length, point.residual, -1 / length, change);
  system.combine(-1, predicted, 1, change);
  return system.norm(system.quotients(change, step.terms)) /
         system.norm(system.quotients(predicted, step.terms));
}

}  // namespace

bool is_roundoff(const NewtonPoint& point, const NewtonStep& step, double long_move) {
  constexpr double short_move = 1e-3;
  constexpr double fits = 0.1;
  const System& system = point.system;
  const Vector predicted = system.make("predicted");
  system.apply(step.direction, predicted);
  const Vector residual = system.copy("kept_residual", point.residual);
  // Not from the point itself, which may lie on a kink.
  const bool found = misfit(point, step, predicted, 0.37, short_move) > fits &&
                     misfit(point, step, predicted, 0, long_move) < fits;
  system.combine(1, step.from, 0, point.u);
  system.combine(1, residual, 0, point.residual);
  fence(system.exec, "tenon::newton::restore");
  return found;
}

bool moves_to_zero(const NewtonPoint& point, const NewtonStep& step, const Vector& parts,
                   double merit) {
  const System& system = point.system;
  const KernelView free = system.free;
  const KernelView errors = parts;
  const KernelView u = step.from;
  const Vector zeroed = tabulate(
      system, "zeroed",
      KOKKOS_LAMBDA(Index i) { return free(i) != 0 && errors(i) > worst_error ? 0 : u(i); });
  return point.move_to(zeroed, step.direction, 0) &&
         system.norm(system.quotients(point.residual, step.terms)) <= 4 * merit;
}

}  // namespace tenon::detail
