// Measuring, checking and printing.
#include <cstdio>

#include "../small_integer.hpp"
#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

double held_bytes = 0;
double most_bytes = 0;

void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/,
                   const void* /*data*/, std::uint64_t bytes) {
  held_bytes += static_cast<double>(bytes);
  most_bytes = std::max(most_bytes, held_bytes);
}

void on_release(Kokkos::Tools::SpaceHandle /*space*/, const char* /*label*/, const void* /*data*/,
                std::uint64_t bytes) {
  held_bytes -= static_cast<double>(bytes);
}

}  // namespace

void report(const char* figure, double value) {
  std::printf("%s %.10g\n", figure, value);
  std::fflush(stdout);
}

void report_time(const char* figure, const std::function<void()>& work) {
  constexpr double enough_seconds = 1;
  const double once = median_seconds(1, work);
  report(figure, 1e3 * median_seconds(
                           static_cast<int>(std::clamp(enough_seconds / once, 3.0, 21.0)), work));
}

void require_close(const char* what, const Vector& actual, const Vector& expected,
                   double tolerance) {
  const DefaultExec exec;
  const auto count = static_cast<Index>(expected.size());
  double size = 0;
  Kokkos::parallel_reduce(
      "benchmark::size", detail::range(exec, count),
      KOKKOS_LAMBDA(Index i, double& most) { most = detail::max(most, detail::fabs(expected(i))); },
      Kokkos::Max<double>(size));
  const KernelView one = actual;
  const KernelView other = expected;
  const Index wrong = detail::total(
      "benchmark::compare", exec, count, KOKKOS_LAMBDA(Index i) {
        return detail::fabs(one(i) - other(i)) < tolerance * size ? 0 : 1;
      });
  if (wrong > 0) detail::fail(wrong, " of the ", count, " entries of ", what, " are wrong");
}

Vector patternless(int size) {
  Vector x("benchmark::x", size);
  Kokkos::parallel_for(
      "benchmark::scramble", size,
      KOKKOS_LAMBDA(int i) { x(i) = 1 + 1 / static_cast<double>(small_integer(i)); });
  return x;
}

Vector product(const Matrix& A, const Vector& x) {
  return residual(DefaultExec(), A, x, Vector("benchmark::zeros", x.size()));
}

double peak_bytes(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet before = tools::get_callbacks();
  held_bytes = most_bytes = 0;
  tools::set_allocate_data_callback(on_allocation);
  tools::set_deallocate_data_callback(on_release);
  work();
  tools::set_callbacks(before);
  return most_bytes;
}

}  // namespace tenon::benchmark
