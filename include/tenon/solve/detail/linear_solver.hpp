// All that solves with one matrix keep between them. Solver and Newton's method are both built on
// it.
#pragma once

#include <tenon/solve/detail/method_choice.hpp>
#include <tenon/solve/detail/refinement.hpp>

namespace tenon::detail {

class LinearSolver {
 public:
  /// For a transpose, `original` is the solver of the matrix itself.
  LinearSolver(const Operator& A, const Constraints& constraints, const SolveOptions& options,
               LinearSolver* original = nullptr);
  LinearSolver(const LinearSolver&) = delete;
  LinearSolver& operator=(const LinearSolver&) = delete;

  /// Starts anew from the matrix's values and the fixed dofs as they are now. Aggregates, graphs
  /// and the order of elimination are kept.
  void take_values();

  /// From the start `u`, whose fixed dofs have their values. A throw spoils it.
  SolveResult solve(const Vector& b, const Vector& u);

  System& system() { return system_; }
  const MethodChoice& method() const { return method_; }
  /// Both need `take_values` first.
  const Scaling& scaling() const { return *scaling_; }
  Refinement& refinement() { return *refinement_; }

 private:
  Constraints constraints_;
  SolveOptions options_;
  System system_;
  MethodChoice method_;
  std::optional<Scaling> scaling_;
  std::optional<Refinement> refinement_;
};

}  // namespace tenon::detail
