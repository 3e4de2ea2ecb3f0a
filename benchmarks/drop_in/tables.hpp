// The tables that the benchmark prints. `divisor` shrinks each side of the large problem.
#pragma once

#include <optional>
#include <tenon/core.hpp>

#include "../small_integer.hpp"

namespace tenon::benchmark {

using Matrix = AssemblyPlan<>::Matrix<>;
using Vector = Kokkos::View<double*>;

/// Each time is the median of this many.
inline constexpr int runs = 11;

void time_batches(int divisor, std::optional<Index> workspace_bytes);
void time_worksets(int divisor);
void time_blocks(int divisor, double bandwidth);
void time_vectors(int divisor, double bandwidth);

/// Throws unless the two agree to rounding. `actual` is then spoiled, for the next way to replace.
inline void check_and_spoil(const char* what, const Vector& actual, const Vector& expected) {
  double size = 0;
  Kokkos::parallel_reduce(
      "benchmark::size", expected.size(),
      KOKKOS_LAMBDA(int i, double& most) { most = detail::max(most, detail::fabs(expected(i))); },
      Kokkos::Max<double>(size));
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "benchmark::compare", expected.size(),
      KOKKOS_LAMBDA(int i, Index& count) {
        count += detail::fabs(actual(i) - expected(i)) < 1e-12 * size ? 0 : 1;
        actual(i) = 2 * size;
      },
      wrong);
  if (wrong > 0) detail::fail(wrong, " entries of ", what, " differ from the expected ones");
}

/// Sets a View to small integers, whose sums are exact in any order.
template <class View>
void set_to_integers(const View& view) {
  const Kokkos::View<double*> entries(view.data(), view.size());
  Kokkos::parallel_for(
      "benchmark::integers", detail::range(DefaultExec(), static_cast<Index>(view.size())),
      KOKKOS_LAMBDA(Index i) { entries(i) = small_integer(i); });
}

}  // namespace tenon::benchmark
