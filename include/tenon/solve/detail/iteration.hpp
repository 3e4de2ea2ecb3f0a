// The methods that improve a solution. None decides when it is good enough: a judge does.
#pragma once

#include <tenon/solve/detail/scaling.hpp>

namespace tenon::detail {

/// Takes an iterate and its residual, and returns the factor by which that residual must still
/// fall. 1 or more means that it is small enough.
using Judge = std::function<double(const Vector& x, const Vector& r)>;

/// The iterations that one solve has taken, over all its rounds.
struct Effort {
  int most = 0;
  std::function<void(int, double)> progress = {};
  int iterations = 0;
  /// In the method's own norm, relative to its first value.
  double residual = 1;

  /// One more iteration has multiplied the residual by `factor`.
  void count(double factor) {
    residual *= factor;
    ++iterations;
    if (progress) progress(iterations, residual);
  }
};

/// Works on A x = b, for an `x` that starts as 0. Returns true once the judge is content, and false
/// if it needs a new start from the true residual. Throws NotConverged if it can do neither.
using Iteration =
    std::function<bool(const Vector& b, const Vector& x, const Judge& judge, Effort& effort)>;

/// The matrix is singular, or so nearly that rounding spoils the solution.
class Singular : public NotConverged {
 public:
  using NotConverged::NotConverged;
};

/// The iterations that were allowed have been taken.
class Spent : public NotConverged {
 public:
  using NotConverged::NotConverged;
};

/// A method can go no further, though another might.
class Breakdown : public NotConverged {
 public:
  using NotConverged::NotConverged;
};

/// That of conjugate gradients, on a matrix that is not positive definite.
class Indefinite : public Breakdown {
 public:
  using Breakdown::Breakdown;
};

/// z = M⁻¹ r
using Precondition = std::function<void(const Vector& r, const Vector& z)>;

/// What each method works on. The last four are as for an Iteration, and so are the methods'
/// results.
struct Task {
  const System& system;
  const Precondition& precondition;
  const Vector& b;
  const Vector& x;
  const Judge& judge;
  Effort& effort;
};

bool conjugate_gradient(const Task& task);
bool minres(const Task& task);
/// Each row's residual counts with its weight.
bool gmres(const Task& task, const Vector& weights, int restart);
/// x += M⁻¹ (b − A x), for an M that is nearly A. It throws Breakdown if that gains little.
bool correct_repeatedly(const Task& task);

/// Both throw NotConverged for a diagonal entry or block that has no inverse.
Precondition make_preconditioner(const System& system, Preconditioner kind);
/// Jacobi's, with the scaling's diagonal, which is positive.
Precondition positive_jacobi(const System& system, const Scaling& scaling);

}  // namespace tenon::detail
