// Timing, and the memory bandwidth that bounds it.
#pragma once

#include <algorithm>
#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <vector>

namespace tenon::benchmark {

/// The median over `runs` calls of `work`, after one that is not counted. `prepare` is not timed.
template <class Prepare, class Work>
double median_seconds(int runs, const Prepare& prepare, const Work& work) {
  std::vector<double> seconds;
  for (int run = 0; run <= runs; ++run) {
    prepare();
    DefaultExec().fence();
    const Kokkos::Timer timer;
    work();
    DefaultExec().fence();
    if (run > 0) seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

template <class Work>
double median_seconds(int runs, const Work& work) {
  return median_seconds(
      runs, [] {}, work);
}

/// Bytes read plus bytes written in a second, by the faster of `deep_copy` and a plain loop.
inline double copy_bandwidth(detail::Index count) {
  const DefaultExec exec;
  const auto from = detail::allocate<double*>(exec, "benchmark::from", count);
  const auto to = detail::allocate<double*>(exec, "benchmark::to", count);
  Kokkos::parallel_for(
      "benchmark::set", detail::range(exec, count),
      KOKKOS_LAMBDA(detail::Index i) { from(i) = 1.0 / static_cast<double>(i + 1); });
  const auto copy = KOKKOS_LAMBDA(detail::Index i) { to(i) = from(i); };
  constexpr int runs = 9;
  const double seconds = std::min(
      median_seconds(runs, [&] { Kokkos::deep_copy(exec, to, from); }), median_seconds(runs, [&] {
        Kokkos::parallel_for("benchmark::copy", detail::range(exec, count), copy);
      }));
  return 2.0 * sizeof(double) * static_cast<double>(count) / seconds;
}

}  // namespace tenon::benchmark
