// Refines a solution with residuals of differences, in which a rigid translation gives no force.
#include <tenon/solve/detail/shift_free_residual.hpp>

namespace tenon::detail {
namespace {

/// b − A x by differences or, with `of_terms`, the sum of the magnitudes of what that adds up.
Vector by_differences(const System& system, const KernelView<const double>& b,
                      const KernelView<const double>& x, bool of_terms) {
  const MatrixRows A(std::get<Matrix>(system.A));
  const DofLayout layout = system.with_tied();
  const KernelView untied = system.untied();
  const KernelView free = system.free;
  return tabulate(
      system, "by_differences", KOKKOS_LAMBDA(Index row) {
        if (free(row) == 0) return 0.0;
        const auto component = [&](int column) {
          return layout.component(untied.empty() ? column : untied(column));
        };
        // By component: the force of a shift, and the value at the largest entry.
        Vec3 forces;
        Vec3 largest;
        Vec3 shifts;
        double size = 0;
        A.for_each(row, [&](int column, double value) {
          const int c = component(column);
          forces[c] += value;
          size += fabs(value);
          if (fabs(value) <= largest[c]) return;
          largest[c] = fabs(value);
          shifts[c] = x(column);
        });
        for (int c = 0; c < 3; ++c)
          shifts[c] = fabs(forces[c]) <= residual_rounding * size ? shifts[c] : 0;
        double sum = of_terms ? fabs(b(row)) : b(row);
        A.for_each(row, [&](int column, double value) {
          const double term = value * (x(column) - shifts[component(column)]);
          sum += of_terms ? fabs(term) : -term;
        });
        return sum;
      });
}

/// Adds one correction to `x`. Returns its size, relative to that of the result, or infinity if it
/// finds none.
double correct(const System& system, Refinement& refinement, const Vector& b, const Vector& x,
               Effort& effort) {
  const Accuracy& accuracy = refinement.accuracy();
  const Vector r = by_differences(system, b, x, false);
  if (system.motions) system.motions->balance(r);
  const Vector change = system.make("correction");
  const double excess = refinement.approach(
      r, change,
      [&](const Vector& iterate, const Vector& rest) {
        return unit_rounding / system.largest_quotient(rest, accuracy.terms(iterate, r));
      },
      effort);
  if (!(excess * unit_rounding <= 4 * residual_rounding)) return HUGE_VAL;
  system.combine(1, change, 1, x);
  return system.largest_quotient(change, accuracy.sizes(x));
}

}  // namespace

bool may_have_exact_shifts(const System& system) {
  return std::holds_alternative<Matrix>(system.A) && system.shared == nullptr &&
         system.origin.fields.size() == 1 && system.origin.fields[0]->element().is_nodal();
}

std::optional<SolveResult> solve_with_exact_shifts(const System& system, Refinement& refinement,
                                                   const Vector& b, const Vector& u,
                                                   const SolveOptions& options) {
  // The most that the shifts' forces may change the softest motion by. On a hinge they are all that
  // holds it. A true term that is as small as rounding cannot be told from them, so this stays low.
  constexpr double most_change = 0.02;
  const Accuracy& accuracy = refinement.accuracy();
  Effort effort{options.max_iterations, options.progress};
  double size = correct(system, refinement, b, u, effort);

  const Vector terms = by_differences(system, b, u, true);
  // The differences may all be 0, and the disturbance must still reach every motion.
  system.combine(1e-6, accuracy.rough_terms(u, b), 1, terms);
  const Vector load = accuracy.disturbance(u, terms);
  const Vector response = system.make("response");
  Effort uncounted{std::max(options.max_iterations, SolveOptions().max_iterations)};
  correct(system, refinement, load, response, uncounted);
  const double left =
      unit_rounding * system.largest_quotient(response, accuracy.sizes_with_loads(u, b));
  if (!(left <= worst_error &&
        correct(system, refinement, load, response, uncounted) <= most_change))
    return std::nullopt;

  for (double last = HUGE_VAL; size > options.tolerance && size < last / 2;)
    last = std::exchange(size, correct(system, refinement, b, u, effort));
  if (!(size <= std::max(options.tolerance, worst_error / 10))) return std::nullopt;
  return SolveResult{effort.iterations,
                     system.largest_quotient(system.residual(b, u), accuracy.terms(u, b))};
}

}  // namespace tenon::detail
