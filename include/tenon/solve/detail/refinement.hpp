// Drives an iteration until a solution is as accurate as was asked, or as rounding allows.
#pragma once

#include <tenon/solve/detail/accuracy.hpp>
#include <tenon/solve/detail/free_motions.hpp>
#include <tenon/solve/detail/iteration.hpp>

namespace tenon::detail {

/// For one set of values of a matrix. Every failure is a NotConverged.
class Refinement {
 public:
  /// It sets `system.motions`, and may take loose pieces out of `system.free`.
  Refinement(System& system, const Scaling& scaling, Iteration iteration,
             std::vector<Vector> near_null_space = {});
  Refinement(const Refinement&) = delete;
  Refinement& operator=(const Refinement&) = delete;

  const Accuracy& accuracy() const { return accuracy_; }
  const Pieces& pieces() const { return pieces_; }

  /// Solves A u = b on the free dofs. `u` holds the start and the values of the fixed dofs, and is
  /// spoiled by a throw.
  SolveResult solve(const Vector& b, const Vector& u, const SolveOptions& options);

  /// Prepares the system for the pieces that nothing holds. It throws if the residual `r` at `u`
  /// does not balance on one, beside the size of the load `b`. The first call also tries the
  /// `others`.
  void check_supports(const Vector& r, const Vector& b, const Vector& u, bool refuse_unloaded,
                      const std::vector<Motion>& others = {});

  /// What a net force is compared with: `b`, and in a saddle point what the fixed dofs feed in.
  Vector gross_load(const Vector& b, const Vector& u) const;

  /// Adds to `x`, which starts as 0, until the judge is content with it as a solution of A x = b,
  /// or rounding stops it. Returns the factor by which the residual is then too large, or 1.
  double approach(const Vector& b, const Vector& x, const Judge& judge, Effort& effort);

  /// The factor from the backward error of `u` to its error. It solves for the response to a
  /// disturbance, roughly, unless it has that for much the same `u`. It throws if rounding alone
  /// would leave more than `worst_error`. It may take `most_iterations`, or the default's if those
  /// are more.
  double sensitivity(const Vector& u, const Vector& b, int most_iterations);

  /// What may be behind a failure, as the end of its message.
  std::string explain(const NotConverged& failure) const;

 private:
  SolveResult refine(const Vector& b, const Vector& u, const SolveOptions& options);
  /// Where rounding is too much for that, it tries a residual that rounds less.
  SolveResult refine_or_correct(const Vector& b, const Vector& u, const SolveOptions& options);
  /// How far the matrix has magnified the load.
  double magnification(const Vector& u, const Vector& b) const;
  double measure_sensitivity(const Vector& u, const Vector& terms, const Vector& sizes,
                             int most_iterations);

  /// A sensitivity, and the rows' terms and the unknowns' sizes that it was measured for.
  struct Measured {
    double factor;
    Vector terms;
    Vector sizes;
  };

  System& system_;
  const Scaling& scaling_;
  Iteration iteration_;
  Pieces pieces_;
  Accuracy accuracy_;
  std::vector<Vector> near_null_space_;
  /// Those that the system had at the start, and its free motions once they are known.
  Vector free_;
  std::shared_ptr<const FreeMotions> motions_;
  std::optional<Measured> measured_;
};

/// The least backward error that is worth iterating for.
double least_backward_error(double sensitivity);

/// Names a place where two parts of a solid meet in less than a facet. Empty if there is none.
std::string describe_hinge(const Space& space);

}  // namespace tenon::detail
