// Newton's loop, and the tests that end it.
//
// It ends at a point whose residual is rounding, or that a step below the tolerance has led to. A
// residual may also round far more than its Jacobian shows, as where 1 + ∇u swallows a tiny strain.
// Then the steps stop getting shorter, and their length is the error that rounding leaves.
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/solve/detail/refinement.hpp>
#include <tenon/solve/detail/rough_residual.hpp>

namespace tenon::detail {
namespace {

/// The Jacobian at one point, and what solves with it.
struct Linearisation {
  System system;
  Scaling scaling;
  Refinement refinement;

  Linearisation(const System& outer, const Constraints& constraints, const SolveOptions& options)
      : system(outer.A, constraints, outer.on_space),
        scaling(system),
        refinement(system, scaling, krylov_method(system, scaling, options)) {}
};

class Newton {
 public:
  Newton(const NewtonPoint& point, const NewtonOptions& options)
      : point_(point), options_(options) {}

  NewtonResult run() {
    if (!point_.evaluate()) throw NotConverged("Newton: the residual is not finite at the start");
    residuals_.push_back(point_.norm());
    try {
      for (std::optional<NewtonStep> step; advance(step);) record(*step);
    } catch (const NotConverged& failure) {
      throw NotConverged(concatenate("Newton: no convergence after ", iterations(),
                                     " iterations, with the residual at ", residuals_.back(),
                                     " from ", residuals_.front(), ": ", failure.what()));
    }
    // Steps within the rounding have changed nothing that matters.
    const double last = point_.norm();
    for (; !moves_.empty() && moves_.back() <= rounding_level_; moves_.pop_back())
      residuals_.pop_back();
    residuals_.back() = last;
    return {iterations(), residuals_, point_.residual};
  }

 private:
  int iterations() const { return static_cast<int>(moves_.size()); }

  /// Takes one step, or returns false at the solution.
  bool advance(std::optional<NewtonStep>& taken) {
    std::optional<NewtonStep> step;
    try {
      step = next_step();
      if (!step) return false;
    } catch (const Error& failure) {
      const bool is_points_fault = dynamic_cast<const NotConverged*>(&failure) != nullptr ||
                                   dynamic_cast<const NotFinite*>(&failure) != nullptr;
      if (!is_points_fault || !searcher_.is_on_trial() || is_judging_) throw;
    }
    if (step && is_polishing_ && point_.move_to(step->from, step->direction, 1)) {
      residuals_.back() = point_.norm();
      return false;
    }
    const bool is_spent = iterations() >= options_.max_iterations;
    if (is_spent && !searcher_.is_on_trial()) throw NotConverged("the iterations are spent");
    taken = step && !is_spent ? searcher_.take(*step) : searcher_.retreat(iterations());
    return true;
  }

  void record(const NewtonStep& step) {
    if (!last_step_) first_direction_ = step.direction;
    last_step_ = step;
    moves_.resize(step.number);
    moves_.push_back(step.is_placed
                         ? step.length * system_.largest_quotient(step.direction, step.sizes)
                         : HUGE_VAL);
    residuals_.resize(step.number + 1);
    residuals_.push_back(point_.norm());
    if (options_.progress) options_.progress(iterations(), residuals_.back());
  }

  /// Newton's step from the point, or none if that is the solution.
  std::optional<NewtonStep> next_step() {
    NewtonStep step{
        system_.copy("before_step", point_.u), system_.copy("newton_step", point_.u), {}, {}};
    set_fixed(point_.constraints, step.direction);
    system_.combine(-1, point_.u, 1, step.direction);
    step.is_placed = system_.largest(step.direction) == 0;
    step.number = iterations();
    is_judging_ = is_polishing_ = false;
    if (step.is_placed && residuals_.back() == 0) return std::nullopt;
    point_.problem.jacobian(std::get<Matrix>(system_.A));
    Linearisation linear(system_, point_.constraints, options_.linear);
    const Vector downhill = system_.make("newton_load");
    system_.combine(-1, point_.residual, 0, downhill);
    const Vector load = system_.residual(downhill, step.direction);
    if (!std::isfinite(system_.largest(load))) throw NotConverged("the Jacobian is not finite");
    if (!last_step_)
      linear.refinement.check_supports(load, point_.u, options_.linear.refuse_undetermined);
    try {
      if (step.is_placed && is_solution(linear, load)) return std::nullopt;
      solve_for(step, linear, load);
      if (step.is_placed && !is_polishing_ && is_only_rounding(step, linear, load))
        return std::nullopt;
    } catch (const NotConverged& failure) {
      throw NotConverged(linear.refinement.explain(failure));
    }
    return step;
  }

  /// Measured once, near the solution. A failure here is the problem's, and no step can mend it.
  double sensitivity(Linearisation& linear, const Vector& load) {
    is_judging_ = true;
    if (!sensitivity_)
      sensitivity_ = linear.refinement.sensitivity(point_.u, load, options_.linear.max_iterations);
    is_judging_ = false;
    return *sensitivity_;
  }

  bool is_solution(Linearisation& linear, const Vector& load) {
    const Accuracy& accuracy = linear.refinement.accuracy();
    const double backward = linear.system.largest_quotient(load, accuracy.terms(point_.u, load));
    const double before = std::exchange(last_backward_, backward);
    if (backward <= residual_rounding) {
      // On a sensitive problem such a residual may still hold an error, which one more step
      // removes.
      is_polishing_ = backward * sensitivity(linear, load) > options_.tolerance;
      return !is_polishing_;
    }
    // A short step may cross a kink, as out of contact. The residual then jumps.
    if (!last_step_ || last_step_->length < 1 || moves_.back() > options_.tolerance ||
        backward > 4 * before)
      return false;
    const double allowed = options_.tolerance * accuracy.significant_part(point_.u, start_);
    if (moves_.back() > allowed) return false;
    return has_left_less_than(allowed, linear, load);
  }

  /// Whether the last linear solve can have missed no more than this error. A soft mode hides well.
  bool has_left_less_than(double error, Linearisation& linear, const Vector& load) {
    if (last_step_->left_over <= std::max(error / sensitivity(linear, load), residual_rounding))
      return true;
    solves_fully_ = true;
    return false;
  }

  /// Sets the direction on the free dofs, and the step's scales.
  void solve_for(NewtonStep& step, Linearisation& linear, const Vector& load) {
    const Accuracy& accuracy = linear.refinement.accuracy();
    const System& system = linear.system;
    const Vector aimed = system.sum(point_.u, step.direction);
    const double least = least_backward_error(sensitivity_.value_or(1));
    const auto judge = [&](const Vector& x, const Vector& r) {
      const Vector terms = accuracy.terms(absolute(system, aimed, x), load);
      const double first = system.largest_quotient(load, terms);
      // A step that is rounding from the start must still be found, to be recognised as that.
      step.left_over = std::max(solves_fully_ ? 0 : options_.linear.tolerance * first,
                                is_polishing_ ? least : std::min(least, first / 100));
      return first == 0 ? 1 : step.left_over / system.largest_quotient(r, terms);
    };
    const Vector change = system.make("newton_change");
    Effort effort{options_.linear.max_iterations, options_.linear.progress};
    linear.refinement.approach(load, change, judge, effort);
    system.combine(1, change, 1, step.direction);
    const Vector both = absolute(system, point_.u, step.direction);
    step.sizes = accuracy.sizes(both);
    step.terms = accuracy.terms(both, load);
    step.merit = system.norm(system.quotients(load, step.terms));
  }

  /// Whether the point is as good as the residual's own rounding lets it be. Throws if that is not
  /// good.
  bool is_only_rounding(const NewtonStep& step, Linearisation& linear, const Vector& load) {
    const Accuracy& accuracy = linear.refinement.accuracy();
    const double size = system_.largest_quotient(step.direction, step.sizes);
    if (size == 0 || heads_for_zero(step, accuracy)) return true;
    if (!last_step_ || !last_step_->is_placed ||
        size < system_.largest_quotient(last_step_->direction, step.sizes) / 2)
      return false;
    const bool is_stuck =
        system_.norm(system_.quotients(load, last_step_->terms)) > last_step_->merit / 2;
    if (!(size <= options_.tolerance && is_stuck) &&
        !is_rough(point_, step, size > worst_error ? 1e8 : 1e4))
      return false;
    if (!has_left_less_than(size / 4, linear, load)) return false;
    is_judging_ = true;
    // The step is one sample of the rounding, and may be a small one.
    const double error = 4 * size;
    if (error > worst_error && !(size > worst_error && settles_at_zero(step, linear))) {
      throw NotConverged(concatenate(
          "rounding in the residual may leave an error of ", error,
          " in the solution; a term such as 1 + grad u may swallow what is far smaller; "
          "write it in the small quantity, or solve the linear problem"));
    }
    if (error <= worst_error) rounding_level_ = std::max(rounding_level_, 16 * size);
    return true;
  }

  /// Where the steps are a large part of the solution, tries 0 in its place. Returns whether the
  /// residual cannot tell that from the solution, as on a body with no load.
  bool settles_at_zero(const NewtonStep& step, const Linearisation& linear) const {
    const Vector parts = linear.refinement.pieces().greatest(
        absolute(system_, system_.quotients(step.direction, step.sizes)));
    if (!moves_to_zero(point_, step, parts, std::max(step.merit, last_step_->merit))) return false;
    // A load may be below the rounding too. The first step from 0 has then answered it.
    if (system_.largest(start_) == 0 && system_.largest(point_.u) == 0)
      point_.move_to(start_, first_direction_, 1);
    return true;
  }

  /// A solution of 0 has no size to be judged by. It is reached once what is left is below the
  /// rounding of the start, and the next step would only cancel it.
  bool heads_for_zero(const NewtonStep& step, const Accuracy& accuracy) const {
    return system_.largest_quotient(point_.u, accuracy.sizes(start_)) <= unit_rounding &&
           system_.largest_quotient(system_.sum(point_.u, step.direction), step.sizes) <= 0.1;
  }

  const NewtonPoint& point_;
  const NewtonOptions& options_;
  const System& system_ = point_.system;
  const Vector start_ = system_.copy("newton_start", point_.u);
  LineSearcher searcher_{point_, options_};
  /// By iteration: the step over the sizes. And the residual's norms, from the start on.
  std::vector<double> moves_;
  std::vector<double> residuals_;
  Vector first_direction_;
  std::optional<NewtonStep> last_step_;
  double last_backward_ = HUGE_VAL;
  /// Set once rough linear solves could be what keeps the steps from ending.
  bool solves_fully_ = false;
  std::optional<double> sensitivity_;
  /// A step below this is rounding.
  double rounding_level_ = 1e-14;
  bool is_judging_ = false;
  bool is_polishing_ = false;
};

NewtonResult run_newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& unknown,
                        const Constraints& constraints, const Dirichlet* dirichlet,
                        const NewtonOptions& options) {
  const ProfilingRegion region("tenon::newton");
  check_arguments("Newton", J, unknown, unknown, constraints);
  if (data_of(constraints).is_part)
    fail("Newton: the mesh is distributed, and Tenon's own solvers run on one rank");
  if (!problem.residual || !problem.jacobian)
    fail("Newton: the problem needs both a residual and a Jacobian");
  if (!(options.tolerance >= 0))
    fail("Newton: the tolerance is ", options.tolerance, "; it must be at least 0");
  const Vector& u = unknown.values;
  const System system(J, constraints, dirichlet);
  const Vector start = system.copy("newton_start", u);
  const auto restore = [&] {
    copy_entries<DefaultMemory, DefaultMemory>(system.exec, u.data(), start.data(), u.size());
  };
  try {
    const NewtonPoint point{problem, constraints, system, u, system.make("nonlinear_residual")};
    return Newton(point, options).run();
  } catch (const NotFinite& failure) {
    restore();
    throw NotConverged(concatenate("Newton: ", failure.what()));
  } catch (...) {
    restore();
    throw;
  }
}

}  // namespace
}  // namespace tenon::detail

namespace tenon {

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& u,
                    const Constraints& constraints, const NewtonOptions& options) {
  return detail::run_newton(problem, J, u, constraints, nullptr, options);
}

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& u,
                    const Dirichlet& constraints, const NewtonOptions& options) {
  return detail::run_newton(problem, J, u, constraints, &constraints, options);
}

}  // namespace tenon
