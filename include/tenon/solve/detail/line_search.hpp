// How far Newton's method goes along each of its steps.
#pragma once

#include <tenon/solve/detail/system.hpp>
#include <tenon/solve/newton.hpp>

namespace tenon::detail {

/// A nonlinear problem, its unknown, and its residual there.
struct NewtonPoint {
  const NonlinearProblem& problem;
  const Constraints& constraints;
  /// For its vector operations.
  const System& system;
  Vector u;
  /// On all dofs.
  Vector residual;
  /// If set, the residual loses its net force along these.
  std::shared_ptr<const FreeMotions> motions = {};

  /// Assembles the residual. Returns whether it is finite.
  bool evaluate() const;
  /// The same, with `u` set to `from` + `length` × `direction`.
  bool move_to(const Vector& from, const Vector& direction, double length) const;
  /// The residual's 2-norm over the free dofs.
  double norm() const { return system.norm(system.quotients(residual, system.free)); }
};

/// One of Newton's steps, with the scales in which it and those after it are compared.
struct NewtonStep {
  Vector from;
  Vector direction;
  /// By unknown and by row, as Accuracy gives them for both ends of the step.
  Vector sizes;
  Vector terms;
  /// Whether the fixed dofs have their values already. Until then, residuals cannot be compared.
  bool is_placed = true;
  /// The iterations before it.
  int number = 0;
  /// The 2-norm of the residual over the terms, where it starts.
  double merit = 0;
  /// The backward error that its linear solve has left.
  double left_over = 0;
  /// The part of it that was taken.
  double length = 1;
};

class LineSearcher {
 public:
  LineSearcher(const NewtonPoint& point, const NewtonOptions& options)
      : point_(point),
        kind_(options.line_search),
        spare_steps_(3 * Index{options.max_iterations}) {}

  /// Moves the point along `step`, or back along an earlier one if `step` shows that the residual's
  /// rise has led nowhere. Returns the step that it took. Throws NotConverged if it finds none.
  NewtonStep take(const NewtonStep& step);

  /// Whether the residual is above that of the last good point, to which it can `retreat`.
  bool is_on_trial() const { return anchor_.has_value(); }
  /// `iterations` have been taken so far.
  NewtonStep retreat(int iterations);

 private:
  /// Tries `step.length`, and then its halves.
  NewtonStep search(NewtonStep step, bool may_rise);
  bool has_gained(const NewtonStep& step) const;
  /// Whether a step after the anchor's shows that the trial is failing.
  bool leads_nowhere(const NewtonStep& step);

  const NewtonPoint& point_;
  LineSearch kind_;
  /// The steps that may still be taken back. After that it only backtracks.
  Index spare_steps_;
  /// The step from the last good point, while the residual is higher than it was there.
  std::optional<NewtonStep> anchor_;
  /// The shortest step since then, in its sizes, and how many have followed that one.
  double shortest_ = 0;
  int idle_steps_ = 0;
};

}  // namespace tenon::detail
