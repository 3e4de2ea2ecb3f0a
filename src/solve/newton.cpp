// Newton's loop, and the tests that end it.
//
// It ends at a point whose residual is rounding, or that a step below the tolerance has led to. A
// residual may also round far more than its Jacobian shows, as where 1 + ∇u swallows a tiny strain.
// Then the steps stop getting shorter, and their length is the error that rounding leaves.
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/solve/detail/linear_solver.hpp>
#include <tenon/solve/detail/residual_roundoff.hpp>

namespace tenon::detail {
namespace {

class Newton {
 public:
  Newton(NewtonPoint point, LinearSolver& linear, const NewtonOptions& options)
      : point_(std::move(point)), linear_(linear), options_(options) {}

  NewtonResult run() {
    if (!point_.evaluate()) throw NotConverged("Newton: the residual is not finite at the start");
    residuals_.push_back(point_.norm());
    try {
      for (std::optional<NewtonStep> step; advance(step);) record(*step);
    } catch (const NotConverged& failure) {
      throw NotConverged(concatenate(
          "Newton: no convergence after ", iterations(), " iterations, with the residual at ",
          residuals_.back(), " from ", residuals_.front(), ": ", failure.what(),
          iterations() > 0 ? ""
                           : "; if the Jacobian is singular only at the first guess, try another"));
    }
    // Steps within the rounding have changed nothing that matters.
    const double last = point_.norm();
    for (; !moves_.empty() && moves_.back() <= rounding_level_; moves_.pop_back())
      residuals_.pop_back();
    residuals_.back() = last;
    return {iterations(), residuals_, point_.residual, solver_, linear_iterations_};
  }

  bool has_free_motions() const { return point_.motions != nullptr; }

  /// After `run`: whether the residual has no net force along the free motions of the first step.
  /// The steps have left that force out. The residual gets it back.
  bool ends_in_balance() {
    const auto motions = std::exchange(point_.motions, nullptr);
    if (!motions) return true;
    point_.evaluate();
    const Vector r = system_.quotients(point_.residual, system_.free);
    try {
      motions->require_balance(r, first_load_, linear_.refinement().accuracy().terms(point_.u, r));
    } catch (const NotConverged&) {
      return false;
    }
    return true;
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
    linear_.take_values();
    const Vector downhill = system_.make("newton_load");
    system_.combine(-1, point_.residual, 0, downhill);
    const Vector load = system_.residual(downhill, step.direction);
    if (!std::isfinite(system_.largest(load))) throw NotConverged("the Jacobian is not finite");
    if (!last_step_) find_free_motions(load);
    linear_.system().motions = point_.motions;
    if (point_.motions) point_.motions->balance(load);
    try {
      if (step.is_placed && is_solution(load)) return std::nullopt;
      solve_for(step, load);
      if (step.is_placed && !is_polishing_ && is_only_rounding(step, load)) return std::nullopt;
    } catch (const NotConverged& failure) {
      throw NotConverged(linear_.refinement().explain(failure));
    }
    return step;
  }

  /// Those of the first Jacobian stay fixed from then on, even where a later one resists them.
  void find_free_motions(const Vector& load) {
    const Vector placed = system_.copy("placed", point_.u);
    set_fixed(point_.constraints, placed);
    first_load_ = linear_.refinement().gross_load(point_.residual, placed);
    linear_.refinement().check_supports(load, first_load_, point_.u,
                                        options_.linear.refuse_undetermined,
                                        displaced_motions(system_, point_.u, point_.residual));
    point_.motions = linear_.system().motions;
  }

  /// Measured once, near the solution. A failure here is the problem's, and no step can mend it.
  double sensitivity(const Vector& load) {
    is_judging_ = true;
    if (!sensitivity_)
      sensitivity_ =
          linear_.refinement().sensitivity(point_.u, load, options_.linear.max_iterations);
    is_judging_ = false;
    return *sensitivity_;
  }

  bool is_solution(const Vector& load) {
    const Accuracy& accuracy = linear_.refinement().accuracy();
    const double backward = linear_.system().largest_quotient(load, accuracy.terms(point_.u, load));
    const double before = std::exchange(last_backward_, backward);
    if (backward <= residual_rounding) {
      // On a sensitive problem such a residual may still hold an error, which one more step
      // removes.
      is_polishing_ = backward * sensitivity(load) > options_.tolerance;
      return !is_polishing_;
    }
    // A short step may cross a kink, as out of contact. The residual then jumps.
    if (!last_step_ || last_step_->length < 1 || moves_.back() > options_.tolerance ||
        backward > 4 * before)
      return false;
    const double allowed = options_.tolerance * accuracy.significant_part(point_.u, start_);
    if (moves_.back() > allowed) return false;
    return has_left_less_than(allowed, load);
  }

  /// Whether the last linear solve can have missed no more than this error. A soft mode hides well.
  bool has_left_less_than(double error, const Vector& load) {
    if (last_step_->left_over <= std::max(error / sensitivity(load), residual_rounding))
      return true;
    solves_fully_ = true;
    return false;
  }

  /// The factor by which a step's solve must lower its residual. Newton's method leaves an error of
  /// about the square of the step, so the solve need only stay below that. With a weaker
  /// preconditioner than multigrid, a residual says too little of the error.
  double forcing(const Vector& aimed, const Vector& change) const {
    constexpr double loosest = 1e-3;
    constexpr int last_steps = 3;
    const double tolerance = options_.linear.tolerance;
    if (!linear_.method().has_multigrid() || iterations() + last_steps >= options_.max_iterations)
      return tolerance;
    const double size = system_.largest(change);
    if (size == 0) return tolerance;
    return std::max(tolerance, loosest * size / system_.largest(absolute(system_, aimed, change)));
  }

  /// Sets the direction on the free dofs, and the step's scales.
  void solve_for(NewtonStep& step, const Vector& load) {
    const Accuracy& accuracy = linear_.refinement().accuracy();
    const System& system = linear_.system();
    const Vector aimed = system.sum(point_.u, step.direction);
    const double least = least_backward_error(sensitivity_.value_or(1));
    const auto judge = [&](const Vector& x, const Vector& r) {
      const Vector terms = accuracy.terms(absolute(system, aimed, x), load);
      const double first = system.largest_quotient(load, terms);
      // A step that is rounding from the start must still be found, to be recognised as that.
      step.left_over = std::max(solves_fully_ ? 0 : forcing(aimed, x) * first,
                                is_polishing_ ? least : std::min(least, first / 100));
      return first == 0 ? 1 : step.left_over / system.largest_quotient(r, terms);
    };
    const Vector change = system.make("newton_change");
    Effort effort{options_.linear.max_iterations, options_.linear.progress};
    const double excess = linear_.refinement().approach(load, change, judge, effort);
    step.left_over *= excess;
    if (point_.motions && !last_step_) point_.motions->centre(change);
    linear_iterations_ += effort.iterations;
    if (effort.iterations > 0) solver_ = linear_.method().name();
    system.combine(1, change, 1, step.direction);
    const Vector both = absolute(system, point_.u, step.direction);
    step.sizes = accuracy.sizes(both);
    step.terms = accuracy.terms(both, load);
    step.merit = system.norm(system.quotients(load, step.terms));
  }

  /// Whether the point is as good as the residual's own rounding lets it be. Throws if that is not
  /// good.
  bool is_only_rounding(const NewtonStep& step, const Vector& load) {
    const Accuracy& accuracy = linear_.refinement().accuracy();
    const double size = system_.largest_quotient(step.direction, step.sizes);
    if (size == 0 || heads_for_zero(step, accuracy)) return true;
    if (!last_step_ || !last_step_->is_placed ||
        size < system_.largest_quotient(last_step_->direction, step.sizes) / 2)
      return false;
    const bool is_stuck =
        system_.norm(system_.quotients(load, last_step_->terms)) > last_step_->merit / 2;
    if (!(size <= options_.tolerance && is_stuck) &&
        !is_roundoff(point_, step, size > worst_error ? 1e8 : 1e4))
      return false;
    if (!has_left_less_than(size / 4, load)) return false;
    is_judging_ = true;
    // The step is one sample of the rounding, and may be a small one.
    const double error = 4 * size;
    if (error > worst_error && !(size > worst_error && settles_at_zero(step))) {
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
  bool settles_at_zero(const NewtonStep& step) const {
    const Vector parts = linear_.refinement().pieces().greatest(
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

  NewtonPoint point_;
  LinearSolver& linear_;
  const NewtonOptions& options_;
  const System& system_ = point_.system;
  const Vector start_ = system_.copy("newton_start", point_.u);
  LineSearcher searcher_{point_, options_};
  /// By iteration: the step over the sizes. And the residual's norms, from the start on.
  std::vector<double> moves_;
  std::vector<double> residuals_;
  Vector first_load_;
  Vector first_direction_;
  std::string solver_ = "none";
  int linear_iterations_ = 0;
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

/// A motion that was free at the start may be resisted at the end, as a turn is under dead
/// loads. So a second run goes on from there.
NewtonResult solve_in_balance(const NewtonPoint& point, const NewtonOptions& options) {
  LinearSolver linear(point.system.A, point.constraints, options.linear);
  Newton first(point, linear, options);
  NewtonResult before = first.run();
  if (!first.has_free_motions()) return before;
  const bool is_balanced = first.ends_in_balance();
  const Vector reached = point.system.copy("reached", point.u);
  NewtonResult result;
  try {
    Newton second(point, linear, options);
    result = second.run();
    if (!second.ends_in_balance())
      throw NotConverged(
          "Newton: a piece that nothing holds has a load that does not balance; fix more of it");
  } catch (const NotConverged&) {
    if (!is_balanced) throw;
    // Nothing resists the motion after all, and the load is as near to balance as any.
    point.move_to(reached, reached, 0);
    return before;
  }
  if (result.linear_iterations == 0) result.solver = before.solver;
  result.iterations += before.iterations;
  result.linear_iterations += before.linear_iterations;
  result.residuals.insert(result.residuals.begin(), before.residuals.begin(),
                          before.residuals.end() - 1);
  return result;
}

}  // namespace
}  // namespace tenon::detail

namespace tenon {

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const DofValues& unknown,
                    const Constraints& constraints, const NewtonOptions& options) {
  using namespace detail;
  const ProfilingRegion region("tenon::newton");
  check_arguments("Newton", J, unknown, unknown, constraints);
  if (constraints.is_part())
    fail("Newton: the mesh is distributed, and Tenon's own solvers run on one rank");
  if (!problem.residual || !problem.jacobian)
    fail("Newton: the problem needs both a residual and a Jacobian");
  if (!(options.tolerance >= 0))
    fail("Newton: the tolerance is ", options.tolerance, "; it must be at least 0");
  const Vector& u = unknown.values;
  const System system(J, constraints);
  const Vector start = system.copy("newton_start", u);
  const auto restore = [&] {
    copy_entries<DefaultMemory, DefaultMemory>(system.exec, u.data(), start.data(), u.size());
  };
  try {
    const NewtonPoint point{problem, constraints, system, u, system.make("nonlinear_residual")};
    return solve_in_balance(point, options);
  } catch (const NotFinite& failure) {
    restore();
    throw NotConverged(concatenate("Newton: ", failure.what()));
  } catch (...) {
    restore();
    throw;
  }
}

}  // namespace tenon
