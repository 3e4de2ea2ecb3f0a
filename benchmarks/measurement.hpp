// Timing, and the memory bandwidth that bounds it.
#pragma once

#include <algorithm>
#include <iostream>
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
inline double copy_bandwidth(Index count) {
  const DefaultExec exec;
  const auto from = detail::allocate<double*>(exec, "benchmark::from", count);
  const auto to = detail::allocate<double*>(exec, "benchmark::to", count);
  Kokkos::parallel_for(
      "benchmark::set", detail::range(exec, count),
      KOKKOS_LAMBDA(Index i) { from(i) = 1.0 / static_cast<double>(i + 1); });
  const auto copy = KOKKOS_LAMBDA(Index i) { to(i) = from(i); };
  constexpr int runs = 9;
  const double seconds = std::min(
      median_seconds(runs, [&] { Kokkos::deep_copy(exec, to, from); }), median_seconds(runs, [&] {
        Kokkos::parallel_for("benchmark::copy", detail::range(exec, count), copy);
      }));
  return 2.0 * sizeof(double) * static_cast<double>(count) / seconds;
}

/// A benchmark's main. It calls `run(divisor, more)`, where the divisor shrinks each side of the
/// large problem. There is a second argument only if `usage_of_more` describes one.
template <class Run>
int run_benchmark(int argc, char** argv, const std::string& usage_of_more, const Run& run) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const std::string size = argc > 1                            ? argv[1]
                           : detail::runs_on_host<DefaultExec> ? "small"
                                                               : "large";
  const int divisor = size == "large" ? 1 : size == "small" ? 2 : size == "tiny" ? 8 : 0;
  if (divisor == 0 || argc > (usage_of_more.empty() ? 2 : 3)) {
    std::cerr << "Usage: " << argv[0] << " [large|small|tiny] " << usage_of_more << '\n';
    return 2;
  }
  run(divisor, argc > 2 ? argv[2] : "");
  return 0;
} catch (const std::exception& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return 1;
}

}  // namespace tenon::benchmark
