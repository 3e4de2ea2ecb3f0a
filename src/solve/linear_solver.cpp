// Renews the scaling and the refinement when a matrix's values change, and runs a solve with them.
#include <tenon/solve/detail/linear_solver.hpp>

namespace tenon::detail {

LinearSolver::LinearSolver(const Operator& A, const Constraints& constraints,
                           const SolveOptions& options, LinearSolver* original)
    : constraints_(constraints),
      options_(options),
      system_(A, constraints),
      method_(system_, options, original != nullptr ? &original->method_ : nullptr) {}

void LinearSolver::take_values() {
  const ProfilingRegion region("tenon::solve::survey");
  refinement_.reset();
  system_.motions = nullptr;
  system_.forget_values();
  system_.mark_free(constraints_);
  method_.take_values(scaling_.emplace(system_));
  refinement_.emplace(system_, *scaling_, std::ref(method_), options_.near_null_space);
}

SolveResult LinearSolver::solve(const Vector& b, const Vector& u) {
  SolveResult result = refinement_->solve(b, u, options_);
  if (result.iterations > 0) result.solver = method_.name();
  return result;
}

}  // namespace tenon::detail
