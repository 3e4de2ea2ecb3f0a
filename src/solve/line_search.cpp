// Damps Newton steps by backtracking, or by a watchdog that lets the residual rise for a while.
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/solve/detail/free_motions.hpp>
#include <tenon/solve/detail/line_search.hpp>

namespace tenon::detail {

bool NewtonPoint::evaluate() const {
  fence(system.exec, "tenon::newton::evaluate");  // The assembler may have another instance.
  problem.residual(residual);
  if (motions) motions->balance(residual);
  return std::isfinite(system.largest_quotient(residual, system.free));
}

bool NewtonPoint::move_to(const Vector& from, const Vector& direction, double length) const {
  system.combine(1, from, 0, u);
  system.combine(length, direction, 1, u);
  if (length == 1) set_fixed(constraints, u);
  try {
    return evaluate();
  } catch (const NotFinite&) {
    return false;
  }
}

bool LineSearcher::has_gained(const NewtonStep& step) const {
  constexpr double least_gain = 1e-4;
  const System& system = point_.system;
  return system.norm(system.quotients(point_.residual, step.terms)) <=
         (1 - least_gain * step.length) * step.merit;
}

NewtonStep LineSearcher::search(NewtonStep step, bool may_rise) {
  constexpr double shortest_length = 0x1p-40;
  for (; step.length >= shortest_length; step.length /= 2) {
    const bool is_finite = point_.move_to(step.from, step.direction, step.length);
    if (!is_finite && kind_ == LineSearch::none)
      throw NotConverged("a whole step gives a residual that is not finite");
    if (is_finite && (may_rise || has_gained(step))) return step;
  }
  throw NotConverged("no step along its direction lowers the residual");
}

bool LineSearcher::leads_nowhere(const NewtonStep& step) {
  // A slender body's steps are long and short by turns, so the shortest may stand for a while.
  constexpr int patience = 6;
  constexpr double clearly_shorter = 0.7;
  constexpr double straight_back = -0.95;
  const System& system = point_.system;
  const Vector own = system.quotients(step.direction, anchor_->sizes);
  const Vector first = system.quotients(anchor_->direction, anchor_->sizes);
  const double size = system.largest(own);
  idle_steps_ = size < clearly_shorter * shortest_ ? 0 : idle_steps_ + 1;
  if (idle_steps_ == 0) shortest_ = size;
  // A step straight back says that the first was just too long, and has bent nothing.
  const bool turns_back =
      step.number == anchor_->number + 1 &&
      system.dot(own, first) < straight_back * system.norm(own) * system.norm(first);
  return size > system.largest(first) || idle_steps_ > patience || turns_back;
}

NewtonStep LineSearcher::take(const NewtonStep& step) {
  if (!step.is_placed || kind_ != LineSearch::watchdog)
    return search(step, !step.is_placed || kind_ == LineSearch::none);
  if (anchor_ && leads_nowhere(step)) return retreat(step.number);
  NewtonStep taken = search(step, true);
  if (!anchor_) {
    anchor_ = taken;
    shortest_ = HUGE_VAL;
  }
  if (has_gained(*anchor_)) anchor_.reset();
  return taken;
}

NewtonStep LineSearcher::retreat(int iterations) {
  // A step shorter than this that raises the residual is not a slender body's.
  constexpr double shortest_trial = 0.125;
  NewtonStep step = *std::exchange(anchor_, std::nullopt);
  spare_steps_ -= iterations - step.number;
  if (spare_steps_ <= 0) kind_ = LineSearch::backtracking;
  step.length /= 2;
  step = search(step, kind_ == LineSearch::watchdog && step.length >= shortest_trial);
  if (!has_gained(step)) anchor_ = step;
  shortest_ = HUGE_VAL;
  return step;
}

}  // namespace tenon::detail
