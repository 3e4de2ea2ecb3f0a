#include <tenon/solve/detail/system.hpp>
#include <tenon/solve/newton.hpp>

namespace tenon::detail {
namespace {

class Newton {
 public:
  Newton(const NonlinearProblem& problem, const System& system, const Vector& u,
         const Dirichlet& constraints, const NewtonOptions& options)
      : problem_(problem), system_(system), u_(u), constraints_(constraints), options_(options) {}

  NewtonResult run() {
    result_.residuals.push_back(evaluate());
    problem_.jacobian(std::get<Matrix>(system_.A));
    for (bool placed = aim(); !placed || !has_converged(); placed = aim()) {
      if (result_.iterations >= options_.max_iterations) give_up("the iterations are spent");
      if (result_.iterations > 0) problem_.jacobian(std::get<Matrix>(system_.A));
      system_.combine(-1, result_.residual, 0, work_);
      try {
        solve_free(system_, work_, step_, options_.linear,
                   result_.iterations == 0 ? Support::check : Support::known);
      } catch (const NotConverged& failure) {
        give_up(failure.what());
      }
      result_.residuals.push_back(search(placed));
      ++result_.iterations;
    }
    return result_;
  }

 private:
  /// Assembles the residual. Returns its norm over the free dofs.
  double evaluate() {
    fence(system_.exec, "tenon::newton::evaluate");  // The assembler may have another instance.
    problem_.residual(result_.residual);
    system_.scale(system_.free, result_.residual, work_);
    return system_.norm(work_);
  }

  /// Sets the step to what the fixed dofs still lack. Returns whether that is nothing.
  bool aim() {
    system_.combine(1, u_, 0, step_);
    set_fixed(constraints_, step_);
    system_.combine(-1, u_, 1, step_);
    return system_.norm(step_) == 0;
  }

  /// It uses the last Jacobian, which is only a scale.
  bool has_converged() {
    constexpr double rounding = 1e-14;
    system_.multiply(1, u_, 0, work_);
    const double noise = rounding * (system_.norm(system_.magnitudes(u_)) +
                                     system_.norm(result_.residual) + result_.residuals.front());
    return result_.residuals.back() <= options_.tolerance * system_.norm(work_) + noise;
  }

  /// Halves the step until the residual falls, and returns it. While the fixed dofs are not
  /// `placed`, residuals cannot be compared, and any finite one will do.
  double search(bool placed) {
    constexpr int max_halvings = 16;
    constexpr double least_gain = 1e-4;
    system_.combine(1, u_, 0, before_);
    for (int halvings = 0; halvings <= max_halvings; ++halvings) {
      const double length = std::ldexp(1.0, -halvings);
      system_.combine(1, before_, 0, u_);
      system_.combine(length, step_, 1, u_);
      if (halvings == 0) set_fixed(constraints_, u_);
      try {
        const double residual = evaluate();
        if (std::isfinite(residual) &&
            (!placed || residual <= (1 - least_gain * length) * result_.residuals.back()))
          return residual;
      } catch (const NotFinite&) {
        continue;
      }
    }
    give_up("no step along its direction lowers the residual");
  }

  [[noreturn]] void give_up(const std::string& reason) const {
    throw NotConverged(concatenate("Newton: no convergence after ", result_.iterations,
                                   " iterations, with the residual at ", result_.residuals.back(),
                                   " from ", result_.residuals.front(), ": ", reason));
  }

  const NonlinearProblem& problem_;
  const System& system_;
  const Vector& u_;
  const Dirichlet& constraints_;
  const NewtonOptions& options_;
  NewtonResult result_{0, {}, system_.make("nonlinear_residual")};
  Vector step_ = system_.make("newton_step");
  Vector before_ = system_.make("before_step");
  Vector work_ = system_.make("newton_work");
};

}  // namespace

NewtonResult newton(const NonlinearProblem& problem, const Matrix& J, const Vector& u,
                    const Dirichlet& constraints, const NewtonOptions& options) {
  const ProfilingRegion region("tenon::newton");
  check_system("Newton", constraints.num_dofs(), J, {u});
  const System system(J, constraints, &constraints);
  const Vector start = system.make("newton_start");
  Kokkos::deep_copy(system.exec, start, u);
  const auto restore = [&] {
    copy_entries<DefaultMemory, DefaultMemory>(system.exec, u.data(), start.data(), u.size());
  };
  try {
    return Newton(problem, system, u, constraints, options).run();
  } catch (const NotFinite& failure) {
    restore();
    throw NotConverged(concatenate("Newton: ", failure.what()));
  } catch (...) {
    restore();
    throw;
  }
}

}  // namespace tenon::detail
