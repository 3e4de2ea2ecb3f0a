#include <tenon/solve/detail/system.hpp>

namespace tenon::detail {
namespace {

/// Whether to go on. Throws if that is needed, and the iterations are spent.
bool needs_more(const char* method, const SolveResult& result, const SolveOptions& options) {
  if (result.residual <= options.tolerance) return false;
  if (std::isfinite(result.residual) && result.iterations < options.max_iterations) return true;
  throw NotConverged(concatenate(method, ": no convergence in ", result.iterations,
                                 " iterations: the residual is ", result.residual,
                                 " of its first value, and the tolerance is ", options.tolerance));
}

void count(SolveResult& result, double residual, const SolveOptions& options) {
  result = {result.iterations + 1, residual};
  if (options.progress) options.progress(result.iterations, residual);
}

/// Rows far larger than the others, such as a penalty's, hide those from the residual. So the
/// preconditioned residual must fall too, to this many times the tolerance.
constexpr double slack = 1000;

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

}  // namespace

SolveResult conjugate_gradient(const System& system, const Precondition& precondition,
                               const Vector& b, const Vector& x, const SolveOptions& options) {
  const Vector r = system.make("residual");
  const Vector z = system.make("preconditioned");
  const Vector p = system.make("direction");
  system.combine(1, b, 0, r);
  precondition(r, z);
  const double allowance = slack * system.norm(z);
  SolveResult result{0, 1};
  for (double last_rz = 0; needs_more("conjugate gradients", result, options);) {
    const double rz = system.dot(r, z);
    system.combine(1, z, result.iterations == 0 ? 0 : rz / last_rz, p);
    last_rz = rz;
    system.apply(p, z);
    const double curvature = system.dot(p, z);
    if (!(curvature > 0 && rz > 0)) {
      throw Indefinite(concatenate("conjugate gradients: breakdown in iteration ",
                                   result.iterations + 1,
                                   ": the matrix is not positive definite on the free dofs; a part "
                                   "may be free to move, as on a hinge"));
    }
    system.combine(rz / curvature, p, 1, x);
    system.combine(-rz / curvature, z, 1, r);
    precondition(r, z);
    const double residual = system.norm(r);
    count(result,
          residual > options.tolerance ? residual : std::max(residual, system.norm(z) / allowance),
          options);
  }
  return result;
}

// Lanczos' vectors are `v`, and `z` with the preconditioner, in whose norm the residual is.
SolveResult minres(const System& system, const Precondition& precondition, const Vector& b,
                   const Vector& x, const SolveOptions& options) {
  Vector v = system.make("lanczos");
  Vector last_v = system.make("lanczos");
  Vector p = system.make("direction");
  Vector last_p = system.make("direction");
  const Vector z = system.make("preconditioned");
  const Vector product = system.make("product");
  const auto normalise = [&] {
    precondition(v, z);
    const double square = system.dot(v, z);
    if (!(square >= 0))
      throw NotConverged("MINRES: the preconditioner is not positive definite; use Jacobi's");
    const double length = std::sqrt(square);
    for (const Vector& each : {v, z}) system.combine(0, product, length > 0 ? 1 / length : 0, each);
    return length;
  };
  system.combine(1, b, 0, v);
  const double first = normalise();
  // The last two Givens rotations, and the tridiagonal matrix's entry beside its diagonal.
  std::pair<double, double> rotation{1, 0};
  std::pair<double, double> earlier{1, 0};
  double beside = 0;
  double rest = first;
  SolveResult result{0, 1};
  while (needs_more("MINRES", result, options)) {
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
    count(result, std::abs(rest) / first, options);
  }
  return result;
}

// The preconditioner is on the right, so the residual is that of the system itself.
SolveResult gmres(const System& system, const Precondition& precondition, const Vector& b,
                  const Vector& x, const SolveOptions& options) {
  const Vector w = system.make("product");
  const Vector z = system.make("preconditioned");
  std::vector<Vector> directions;
  precondition(b, z);
  const double allowance = slack * system.norm(z);
  for (SolveResult result{0, 1};;) {
    system.apply(x, w);
    system.combine(1, b, -1, w);
    precondition(w, z);
    double length = system.norm(w);
    const double hidden = system.norm(z) / allowance;
    result.residual =
        std::max(result.residual <= options.tolerance ? result.residual : length, hidden);
    if (!needs_more("GMRES", result, options)) return result;
    const double weight = result.residual / length;
    LeastSquares small(length);
    for (int k = 0; k < options.restart && needs_more("GMRES", result, options); ++k) {
      if (k == std::ssize(directions)) directions.push_back(system.make("direction"));
      system.combine(1 / length, w, 0, directions[k]);
      precondition(directions[k], z);
      system.apply(z, w);
      std::vector<double> column;
      for (int i = 0; i <= k; ++i)
        system.combine(-column.emplace_back(system.dot(w, directions[i])), directions[i], 1, w);
      length = column.emplace_back(system.norm(w));
      count(result, weight * small.add(std::move(column)), options);
    }
    const std::vector<double> y = small.solution();
    for (std::size_t k = 0; k < y.size(); ++k)
      system.combine(y[k], directions[k], k == 0 ? 0 : 1, w);
    precondition(w, z);
    system.combine(1, z, 1, x);
  }
}

}  // namespace tenon::detail
