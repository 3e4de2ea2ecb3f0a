// Lanczos' method, for the top of the range that the smoother damps.
#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

/// By bisection, for the symmetric tridiagonal matrix with these entries. `beside[0]` is 0.
double top_of_tridiagonal(const std::vector<double>& diagonal, const std::vector<double>& beside) {
  constexpr int halvings = 30;
  double low = 0;
  double high = 0;
  for (std::size_t k = 0; k < diagonal.size(); ++k) high += std::abs(diagonal[k]) + 2 * beside[k];
  for (int step = 0; step < halvings; ++step) {
    const double middle = (low + high) / 2;
    double pivot = 1;
    for (std::size_t k = 0; k < diagonal.size() && pivot > 0; ++k)
      pivot = middle - diagonal[k] - beside[k] * beside[k] / pivot;
    (pivot > 0 ? high : low) = middle;
  }
  return high;
}

/// y = a x + b y
void combine(const DefaultExec& exec, double a, const KernelView<const double>& x, double b,
             const KernelView<double>& y) {
  launch_for(
      "tenon::multigrid::lanczos", range(exec, y.size()),
      KOKKOS_LAMBDA(Index i) { y(i) = a * x(i) + b * y(i); });
}

}  // namespace

double top_eigenvalue(const DefaultExec& exec, const Vector& x, const Vector& y,
                      const std::function<void(const Vector&, double, const Vector&)>& multiply) {
  const ProfilingRegion region("tenon::multigrid::top_eigenvalue");
  // The smoother stays stable unless this many leave the estimate a sixth too low.
  constexpr int steps = 12;
  constexpr double exhausted = 1e-6;
  const KernelView start = x;
  launch_for(
      "tenon::multigrid::start_lanczos", range(exec, start.size()),
      KOKKOS_LAMBDA(Index i) { start(i) = scrambled_number(i, 5); });
  std::vector<double> diagonal;
  std::vector<double> beside{0};
  Vector own = x;
  Vector other = y;
  for (double length = std::sqrt(ordered_dot(exec, x, x));
       diagonal.size() < steps && length > exhausted;) {
    combine(exec, 0, own, 1 / length, own);
    multiply(own, -beside.back(), other);
    combine(exec, -diagonal.emplace_back(ordered_dot(exec, own, other)), own, 1, other);
    length = beside.emplace_back(std::sqrt(ordered_dot(exec, other, other)));
    std::swap(own, other);
  }
  // A scaled matrix has 1 on its diagonal.
  return std::max(1.0, top_of_tridiagonal(diagonal, beside));
}

}  // namespace tenon::detail::multigrid
