// Iterative refinement, with a stopping test from the backward error and a condition estimate.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/solve/detail/shift_free_residual.hpp>

namespace tenon::detail {
namespace {

/// `u`, but 0 on the free dofs where `loads` is.
Vector zero_where_unloaded(const System& system, const KernelView<const double>& u,
                           const KernelView<const double>& loads) {
  const KernelView free = system.free;
  return tabulate(
      system, "start", KOKKOS_LAMBDA(Index i) { return free(i) != 0 && loads(i) == 0 ? 0 : u(i); });
}

/// Where the greatest entry of `x` is.
std::string describe_peak(const System& system, const Vector& x) {
  if (system.ranks().size > 1) return "";
  const std::vector<double> values = to_host(system.exec, absolute(system, x));
  const auto dof =
      static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
  if (system.space() == nullptr) return concatenate(", at dof ", dof);
  return ", at " + describe_position(system.space()->node_coordinates(), system.layout.node(dof));
}

Singular too_sensitive(const std::string& where) {
  return Singular(
      concatenate("solve: the matrix is singular to rounding: its last bits could change the "
                  "solution by more than ",
                  worst_error, " of its size", where));
}

}  // namespace

double least_backward_error(double sensitivity) {
  // The last factor of 16 is worth its iterations only where it would show in the 8th digit.
  return std::clamp(1e-8 / sensitivity, unit_rounding / 4, 4 * unit_rounding);
}

Refinement::Refinement(System& system, const Scaling& scaling, Iteration iteration,
                       std::vector<Vector> near_null_space)
    : system_(system),
      scaling_(scaling),
      iteration_(std::move(iteration)),
      pieces_(system),
      accuracy_(system, scaling, pieces_),
      near_null_space_(std::move(near_null_space)),
      free_(system.copy("free", system.free)) {}

void Refinement::check_supports(const Vector& r, const Vector& b, const Vector& u,
                                bool refuse_unloaded, const std::vector<Motion>& others) {
  system_.motions = nullptr;
  if (!motions_)
    motions_ = std::make_shared<FreeMotions>(system_, scaling_, pieces_, near_null_space_, others);
  if (motions_->empty()) return;
  const Vector terms = accuracy_.terms(u, r);
  constexpr double rounding = 1e-13;
  if (!motions_->set_aside_unloaded(where_above(system_, r, rounding, terms), refuse_unloaded))
    return;
  motions_->require_balance(system_.quotients(r, system_.free), gross_load(b, u), terms);
  system_.motions = motions_;
}

Vector Refinement::gross_load(const Vector& b, const Vector& u) const {
  const Vector fed_in = accuracy_.given_terms(u, system_.make("no_load"));
  system_.scale(scaling_.multipliers, fed_in, fed_in);
  return absolute(system_, b, fed_in);
}

double Refinement::magnification(const Vector& u, const Vector& b) const {
  return 1 /
         std::clamp(system_.largest_quotient(accuracy_.given_terms(u, b), accuracy_.terms(u, b)),
                    unit_rounding, 1.0);
}

double Refinement::approach(const Vector& b, const Vector& x, const Judge& judge, Effort& effort) {
  constexpr int most_rounds = 8;
  const Vector own_x = system_.make("iterate");
  const Vector own_r = system_.make("residual");
  Vector r = system_.residual(b, x);
  for (int round = 0; round < most_rounds; ++round) {
    // Each piece's load is brought to 1, so that no square of it is out of range.
    system_.scale(scaling_.rows, r, own_r);
    const Vector units = pieces_.greatest(absolute(system_, own_r));
    const Vector step = system_.make("step");
    const auto in_units = [&](const Vector& scaled_x, const Vector& scaled_r) {
      system_.scale(units, scaled_x, own_x);
      system_.combine(1, x, 1, own_x);
      system_.scale(units, scaled_r, own_r);
      return judge(own_x, own_r);
    };
    const Vector load = system_.quotients(r, units);
    const bool is_content = iteration_(load, step, in_units, effort);
    if (!is_content) {
      r = system_.residual(load, step);
      system_.scale(units, r, r);
    }
    system_.scale(units, step, step);
    system_.combine(1, step, 1, x);
    fence(system_.exec, "tenon::solve::release_step");
    if (is_content) return 1;
  }
  return 1 / std::min(1.0, judge(x, r));
}

double Refinement::measure_sensitivity(const Vector& u, const Vector& terms, const Vector& sizes,
                                       int most_iterations) {
  constexpr double worth_a_second_look = 1e-6;
  // In each row. A mode that the load excites less than this could go unseen.
  constexpr double rough_enough = 1e-5;
  constexpr double near_enough = 100;
  // A gauge shows as a response that only rounding bounds.
  const double limit = has_gauge(system_) ? 0.3 : worst_error;
  double found = 1;
  const auto judge = [&](const Vector& x, const Vector& r) {
    found = std::max(system_.largest_quotient(x, sizes), 1.0);
    if (found * unit_rounding > limit) {
      throw too_sensitive(describe_peak(system_, system_.quotients(x, sizes)));
    }
    // A large response has rounding of its own.
    const Vector allowed = system_.magnitudes(x);
    system_.combine(rough_enough, terms, 4 * residual_rounding, allowed);
    return 1 / system_.largest_quotient(r, allowed);
  };
  const auto respond_to = [&](const Vector& load) {
    Vector response = system_.make("response");
    Effort effort{std::max(most_iterations, SolveOptions().max_iterations)};
    if (!(approach(load, response, judge, effort) <= near_enough))
      throw NotConverged(
          "solve: the iteration stalls on a test of the system's sensitivity; the matrix may be "
          "singular");
    return response;
  };
  const Vector load = accuracy_.disturbance(u, terms);
  const Vector response = respond_to(load);
  if (found * unit_rounding < worth_a_second_look) return found;
  // The load may have hardly excited the softest mode, but the response has that mode's signs.
  const Vector aligned = accuracy_.disturbance(response, terms);
  const Vector shape = system_.quotients(response, sizes);
  if (system_.dot(system_.quotients(aligned, terms), shape) <
      2 * system_.dot(system_.quotients(load, terms), shape))
    return found;
  const double first = found;
  respond_to(aligned);
  return std::max(first, found);
}

double Refinement::sensitivity(const Vector& u, const Vector& b, int most_iterations) {
  const ProfilingRegion region("tenon::solve::sensitivity");
  if (!motions_ && !system_.motions) check_supports(system_.make("no_load"), b, u, false);
  const Vector terms = accuracy_.rough_terms(u, b);
  const Vector sizes = accuracy_.sizes_with_loads(u, b);
  if (measured_) {
    // The response to larger terms is at most larger in proportion.
    constexpr double most_growth = 8;
    const double growth = system_.largest_quotient(terms, measured_->terms) *
                          system_.largest_quotient(measured_->sizes, sizes);
    const double bound = std::max(growth, 1.0) * measured_->factor;
    if (growth <= most_growth && bound * unit_rounding <= worst_error) return bound;
  }
  double found = 0;
  try {
    found = measure_sensitivity(u, terms, sizes, most_iterations);
    measured_ = {found, terms, sizes};
  } catch (const NotConverged&) {
    if (!has_gauge(system_)) throw;
    found = magnification(u, b);  // That is all that can be said.
  }
  if (found * unit_rounding > worst_error) throw too_sensitive("");
  return found;
}

SolveResult Refinement::refine(const Vector& b, const Vector& u, const SolveOptions& options) {
  // Below this backward error, the solution has the size and the signs that a sensitivity needs.
  constexpr double has_shape = 1e-4;
  // A product with no matrix, or with very long rows, rounds more than `residual_rounding`.
  constexpr double worst_residual_rounding = 1e-12;
  const Vector start = system_.copy("start", u);
  std::optional<double> factor;
  const auto goal = [&](const Vector& x, double backward) {
    if (!factor && backward > has_shape)
      return std::clamp(options.tolerance, residual_rounding, has_shape);
    if (!factor) factor = sensitivity(x, b, options.max_iterations);
    const double least = least_backward_error(*factor);
    const double loosest = options.tolerance / *factor;
    return loosest <= least ? least
                            : std::max(least, loosest * accuracy_.significant_part(x, start));
  };
  const auto judge = [&](const Vector& step, const Vector& r) {
    const Vector x = system_.sum(u, step);
    const double backward = system_.largest_quotient(r, accuracy_.terms(x, b));
    return goal(x, backward) / backward;
  };
  Effort effort{options.max_iterations, options.progress};
  for (Vector last_r;;) {
    const Vector r = system_.residual(b, u);
    const Vector terms = accuracy_.terms(u, b);
    const double backward = system_.largest_quotient(r, terms);
    const bool is_first = last_r.data() == nullptr;
    if (backward == 0 || backward <= goal(u, backward) ||
        (backward <= residual_rounding && (!is_first || backward * *factor <= options.tolerance)))
      return {effort.iterations, backward};
    if (!is_first && !(backward < system_.largest_quotient(last_r, terms) / 2)) {
      if (backward <= worst_residual_rounding && backward * *factor <= 16 * worst_error)
        return {effort.iterations, backward};
      throw NotConverged(concatenate("solve: no convergence in ", effort.iterations,
                                     " iterations: the true residual stays at ", backward,
                                     " of its terms"));
    }
    const Vector step = system_.make("correction");
    approach(r, step, judge, effort);
    system_.combine(1, step, 1, u);
    fence(system_.exec, "tenon::solve::release_step");
    last_r = r;
  }
}

SolveResult Refinement::refine_or_correct(const Vector& b, const Vector& u,
                                          const SolveOptions& options) {
  const Vector start = system_.copy("start", u);
  try {
    return refine(b, u, options);
  } catch (const Singular& failure) {
    if (!may_have_exact_shifts(system_)) throw;
    system_.combine(1, start, 0, u);
    std::optional<SolveResult> result;
    try {
      result = solve_with_exact_shifts(system_, *this, b, u, options);
    } catch (const NotConverged&) {
      throw Singular(failure);
    }
    if (!result) throw;
    return *result;
  }
}

SolveResult Refinement::solve(const Vector& b, const Vector& u, const SolveOptions& options) {
  system_.combine(1, free_, 0, system_.free);
  const Vector r = system_.whole_residual(b, u);
  const double first = system_.largest(r);
  if (!std::isfinite(first))
    fail("solve: the first residual is not finite; scale the problem, or look for a NaN in it");
  if (first == 0 && !options.refuse_undetermined) return {};
  check_supports(r, b, u, options.refuse_undetermined);
  // No iterate is ever close to a solution of 0, by any relative measure.
  const Vector start =
      zero_where_unloaded(system_, u, pieces_.greatest(accuracy_.given_terms(u, b)));
  copy_entries<DefaultMemory, DefaultMemory>(system_.exec, u.data(), start.data(), u.size());
  SolveResult result;
  if (system_.motions) motions_->hold(u);
  try {
    result = refine_or_correct(b, u, options);
  } catch (const NotConverged& failure) {
    throw NotConverged(explain(failure));
  }
  // Any residual is small beside a gradient that has grown without bound.
  if (has_gauge(system_) && result.iterations > 0 &&
      residual_rounding * magnification(u, b) > worst_error)
    throw Singular(
        "solve: the matrix is singular, and the load has no solution; with no mass term, the "
        "source of a Nédélec field must be free of divergence");
  if (!system_.motions) return result;
  // Without symmetry, a load that balanced at the start may have ceased to.
  motions_->require_balance(system_.whole_residual(b, u), gross_load(b, u), accuracy_.terms(u, b));
  motions_->centre(u);
  return result;
}

std::string Refinement::explain(const NotConverged& failure) const {
  constexpr double high_contrast = 1e6;
  std::string message = failure.what();
  if (system_.space() != nullptr && system_.ranks().size == 1) {
    const std::string hinge = describe_hinge(*system_.space());
    if (!hinge.empty()) return concatenate(message, "; ", hinge);
  }
  if (dynamic_cast<const Singular*>(&failure) == nullptr) return message;
  const double contrast = system_.largest(scaling_.diagonal) *
                          system_.largest_quotient(system_.free, scaling_.diagonal);
  if (contrast < high_contrast)
    return message +
           "; a part may be free to move, as on a hinge, or be very slender or weakly held";
  return concatenate(
      message, "; its stiffnesses have a contrast of ", contrast,
      ", so a part may be held only by what is far softer; lower the contrast, or fix that part");
}

}  // namespace tenon::detail
