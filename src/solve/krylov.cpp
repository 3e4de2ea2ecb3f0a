// Conjugate gradients, MINRES, GMRES and plain correction, with any preconditioner.
#include <tenon/solve/detail/iteration.hpp>

namespace tenon::detail {
namespace {

/// Follows a method's own norm of the residual, and asks the judge only now and then: a verdict
/// costs as much as a few iterations.
class Pace {
 public:
  Pace(const char* method, const Judge& judge, Effort& effort, double first_norm)
      : method_(method), judge_(judge), effort_(effort), norm_(first_norm) {}

  /// After an iteration.
  void count(double norm) {
    if (!std::isfinite(norm)) break_down("the residual is not finite");
    effort_.count(norm / std::exchange(norm_, norm));
  }

  bool is_due() const {
    return norm_ <= goal_ || effort_.iterations >= std::min(next_look_, effort_.most);
  }

  /// Throws if the judge wants more, and the iterations are spent.
  bool is_content(const Vector& x, const Vector& r) {
    constexpr double longest_stride = 1e-3;
    constexpr int most_between_looks = 100;
    const double factor = judge_(x, r);
    if (factor >= 1 || norm_ == 0) return true;
    if (effort_.iterations >= effort_.most) throw Spent(describe("allow more iterations"));
    is_near_and_stalled_ =
        factor > 1.0 / 32 && effort_.iterations >= next_look_ && norm_ > 0.99 * norm_at_look_;
    norm_at_look_ = norm_;
    goal_ = norm_ * std::max(factor / 2, longest_stride);
    next_look_ = effort_.iterations + most_between_looks;
    return false;
  }

  bool is_done(const Vector& x, const Vector& r) { return is_due() && is_content(x, r); }

  /// For a norm that never rises: whether the last look found it as before, and the judge nearly
  /// content.
  bool has_stalled_near_the_end() const { return is_near_and_stalled_; }

  [[noreturn]] void break_down(const char* cause) const { throw Breakdown(describe(cause)); }

 private:
  std::string describe(const char* ending) const {
    return concatenate(method_, ": no convergence in ", effort_.iterations,
                       " iterations: the residual is ", effort_.residual, " of its first value; ",
                       ending);
  }

  const char* method_;
  const Judge& judge_;
  Effort& effort_;
  double norm_;
  double goal_ = HUGE_VAL;
  int next_look_ = 0;
  double norm_at_look_ = HUGE_VAL;
  bool is_near_and_stalled_ = false;
};

/// The small least-squares problem of GMRES, kept triangular by Givens rotations.
class LeastSquares {
 public:
  explicit LeastSquares(double residual) : right_{residual} {}

  /// Takes one more column of the Hessenberg matrix. Returns the residual.
  double add(std::vector<double> column) {
    const std::size_t last = columns_.size();
    const auto rotate = [&](std::vector<double>& v, std::size_t k) {
      const auto [c, s] = rotations_[k];
      const double upper = v[k];
      v[k] = c * upper + s * v[k + 1];
      v[k + 1] = c * v[k + 1] - s * upper;
    };
    for (std::size_t k = 0; k < last; ++k) rotate(column, k);
    const double length = std::hypot(column[last], column[last + 1]);
    rotations_.emplace_back(column[last] / length, column[last + 1] / length);
    rotate(column, last);
    right_.push_back(0);
    rotate(right_, last);
    columns_.push_back(std::move(column));
    return std::abs(right_.back());
  }

  std::vector<double> solution() const {
    std::vector<double> y(right_.begin(), right_.end() - 1);
    for (std::size_t k = y.size(); k-- > 0;) {
      y[k] /= columns_[k][k];
      for (std::size_t i = 0; i < k; ++i) y[i] -= columns_[k][i] * y[k];
    }
    return y;
  }

 private:
  std::vector<std::vector<double>> columns_;
  std::vector<std::pair<double, double>> rotations_;
  std::vector<double> right_;
};

/// The preconditioner is on the right, and each row has its weight, so that none counts for more by
/// its unit.
class Gmres {
 public:
  Gmres(const System& system, const Precondition& precondition, const Vector& weights, int restart)
      : system_(system),
        precondition_(precondition),
        weights_(weights),
        sizes_(system.quotients(system.free, weights)),
        restart_(restart) {}

  bool run(const Vector& b, const Vector& x, const Judge& judge, Effort& effort) {
    // At this rate, the default's 1,000 cycles would gain a tenth.
    constexpr double stalled = 1 - 1e-4;
    // Beyond this, rounding in the recurrences starts to show.
    constexpr double most_gain = 1e-12;
    const double first = set_start(b);
    Pace pace("GMRES", judge, effort, first);
    if (pace.is_content(x, b)) return true;
    for (double length = first;;) {
      const double before = length;
      const Vector start = system_.copy("cycle_start", x);
      LeastSquares small(length);
      Vector r;
      for (int k = 0; k < restart_; ++k) {
        const double estimate = small.add(extend(k));
        pace.count(estimate);
        if (!pace.is_due() && k + 1 < restart_) continue;
        set_iterate(start, small.solution(), x);
        r = system_.residual(b, x);
        if (pace.is_content(x, r)) return true;
        system_.scale(weights_, r, z_);
        length = system_.norm(z_);
        if (length > 4 * estimate || length < most_gain * first) return false;
      }
      if (length > stalled * before)
        pace.break_down("it has stalled; the matrix may be singular, or need a longer restart");
      set_start(r);
    }
  }

 private:
  /// Leaves the weighted residual in `w_`, and returns its length.
  double set_start(const Vector& r) {
    system_.scale(weights_, r, w_);
    return w_length_ = system_.norm(w_);
  }

  /// Makes `w_` direction k, and finds the next. Returns the Hessenberg matrix's column.
  std::vector<double> extend(int k) {
    if (k == std::ssize(directions_)) directions_.push_back(system_.make("direction"));
    system_.combine(1 / w_length_, w_, 0, directions_[k]);
    system_.scale(sizes_, directions_[k], w_);
    precondition_(w_, z_);
    system_.apply(z_, w_);
    system_.scale(weights_, w_, w_);
    std::vector<double> column;
    for (int i = 0; i <= k; ++i)
      system_.combine(-column.emplace_back(system_.dot(w_, directions_[i])), directions_[i], 1, w_);
    w_length_ = column.emplace_back(std::sqrt(system_.dot(w_, w_)));
    return column;
  }

  void set_iterate(const Vector& start, const std::vector<double>& y, const Vector& x) const {
    for (std::size_t k = 0; k < y.size(); ++k)
      system_.combine(y[k], directions_[k], k == 0 ? 0 : 1, z_);
    system_.scale(sizes_, z_, z_);
    precondition_(z_, x);
    system_.combine(1, start, 1, x);
  }

  const System& system_;
  const Precondition& precondition_;
  Vector weights_;
  Vector sizes_;
  int restart_;
  std::vector<Vector> directions_;
  Vector w_ = system_.make("product");
  Vector z_ = system_.make("preconditioned");
  double w_length_ = 0;
};

}  // namespace

bool conjugate_gradient(const Task& task) {
  const auto& [system, precondition, b, x, judge, effort] = task;
  // A curvature below this part of the preconditioner's is rounding.
  constexpr double flat = 1e-15;
  const Vector r = system.copy("residual", b);
  const Vector z = system.make("preconditioned");
  const Vector p = system.make("direction");
  precondition(r, z);
  double rz = system.dot(r, z);
  Pace pace("conjugate gradients", judge, effort, std::sqrt(std::abs(rz)));
  // `length` is pᵀMp, for the preconditioner M.
  for (double carried = 0, length = 0; !pace.is_done(x, r);) {
    system.combine(1, z, carried, p);
    length = rz + carried * carried * length;
    system.apply(p, z);
    const double curvature = system.dot(p, z);
    if (rz > 0 && std::abs(curvature) <= flat * length)
      throw Singular(
          "solve: the matrix is singular to rounding: there is a motion that it does not resist");
    if (!(curvature > 0 && rz > 0)) {
      throw Indefinite(concatenate("conjugate gradients: breakdown in iteration ",
                                   effort.iterations + 1,
                                   ": the matrix is not positive definite on the free dofs"));
    }
    system.combine(rz / curvature, p, 1, x);
    system.combine(-rz / curvature, z, 1, r);
    precondition(r, z);
    const double last_rz = std::exchange(rz, system.dot(r, z));
    carried = rz / last_rz;
    pace.count(std::sqrt(std::abs(rz)));
  }
  return true;
}

// Lanczos' vectors are `v`, and `z` with the preconditioner, in whose norm the residual is.
bool minres(const Task& task) {
  const auto& [system, precondition, b, x, judge, effort] = task;
  Vector v = system.copy("lanczos", b);
  Vector last_v = system.make("lanczos");
  Vector p = system.make("direction");
  Vector last_p = system.make("direction");
  const Vector r = system.copy("residual", b);
  const Vector z = system.make("preconditioned");
  const Vector product = system.make("product");
  const auto normalise = [&] {
    task.precondition(v, z);
    const double square = task.system.dot(v, z);
    if (!(square >= 0))
      throw Breakdown("MINRES: the preconditioner is not positive definite; use Jacobi's");
    const double length = std::sqrt(square);
    for (const Vector& each : {v, z})
      task.system.combine(0, product, length > 0 ? 1 / length : 0, each);
    return length;
  };
  // The last two Givens rotations, and the tridiagonal matrix's entry beside its diagonal.
  std::pair<double, double> rotation{1, 0};
  std::pair<double, double> earlier{1, 0};
  double beside = 0;
  double rest = normalise();
  // On a singular saddle point, what rounding has put outside the matrix's range stays for good. A
  // new start, from the true residual, has less of that.
  const double least = 1e-14 * rest;
  for (Pace pace("MINRES", judge, effort, rest); !pace.is_done(x, r); pace.count(std::abs(rest))) {
    if (std::abs(rest) < least) return false;
    if (pace.has_stalled_near_the_end()) break;
    system.apply(z, product);
    const double diagonal = system.dot(z, product);
    const auto [c, s] = rotation;
    system.combine(1, z, -earlier.second * beside, last_p);
    system.combine(-(s * diagonal + earlier.first * c * beside), p, 1, last_p);
    const double upper = c * diagonal - earlier.first * s * beside;
    system.combine(1, product, -beside, last_v);
    system.combine(-diagonal, v, 1, last_v);
    std::swap(v, last_v);
    std::swap(p, last_p);
    beside = normalise();
    const double pivot = std::hypot(upper, beside);
    earlier = std::exchange(rotation, {upper / pivot, beside / pivot});
    system.combine(0, product, 1 / pivot, p);
    system.combine(rotation.first * rest, p, 1, x);
    rest *= -rotation.second;
    system.combine(rotation.first * rest, v, rotation.second * rotation.second, r);
  }
  return true;
}

bool gmres(const Task& task, const Vector& weights, int restart) {
  return Gmres(task.system, task.precondition, weights, restart)
      .run(task.b, task.x, task.judge, task.effort);
}

bool correct_repeatedly(const Task& task) {
  constexpr double least_gain = 10;
  const auto& [system, precondition, b, x, judge, effort] = task;
  const Vector r = system.copy("residual", b);
  const Vector z = system.make("correction");
  const Vector product = system.make("product");
  double length = system.norm(r);
  Pace pace("the direct solver", judge, effort, length);
  for (double last = HUGE_VAL; !pace.is_content(x, r); pace.count(length)) {
    precondition(r, z);
    const double size = system.largest(z);
    if (!(least_gain * size < std::exchange(last, size)))
      pace.break_down("its factors are too rough");
    system.apply(z, product);
    system.combine(1, z, 1, x);
    system.combine(-1, product, 1, r);
    length = system.norm(r);
  }
  return true;
}

}  // namespace tenon::detail
