// Times a sum into bins by the multi-reducer, by plain atomics and by ScatterView.
#include <Kokkos_ScatterView.hpp>
#include <cstdio>
#include <tenon/core.hpp>

#include "measurement.hpp"
#include "small_integer.hpp"

namespace tenon::benchmark {

using Sums = Kokkos::View<double*, DefaultMemory>;

/// Each way starts from zero and ends with the sums in a View.
void compare(int items, int num_bins) {
  constexpr int runs = 9;
  const DefaultExec exec;
  const Kokkos::RangePolicy<Kokkos::IndexType<int>> policy(exec, 0, items);
  const Kokkos::View<int*, DefaultMemory> bin("benchmark::bin", items);
  const Sums value("benchmark::value", items);
  Kokkos::parallel_for(
      "benchmark::items", policy, KOKKOS_LAMBDA(int i) {
        bin(i) = static_cast<int>(scrambled(i) % num_bins);
        value(i) = small_integer(i);
      });

  const Sums by_atomics("benchmark::by_atomics", num_bins);
  const auto add_atomically = KOKKOS_LAMBDA(int i) {
    Kokkos::atomic_add(&by_atomics(bin(i)), value(i));
  };
  const double atomics = median_seconds(runs, [&] {
    Kokkos::deep_copy(exec, by_atomics, 0.0);
    Kokkos::parallel_for("benchmark::atomics", policy, add_atomically);
  });

  Sums by_scatter("benchmark::by_scatter", num_bins);
  auto scatter_view = Kokkos::Experimental::create_scatter_view(by_scatter);
  const auto add_scattered = KOKKOS_LAMBDA(int i) { scatter_view.access()(bin(i)) += value(i); };
  const double scatter = median_seconds(runs, [&] {
    Kokkos::deep_copy(exec, by_scatter, 0.0);
    scatter_view.reset_except(by_scatter);
    Kokkos::parallel_for("benchmark::scatter", policy, add_scattered);
    Kokkos::Experimental::contribute(by_scatter, scatter_view);
  });

  const MultiReducer<double> reducer(exec, "benchmark::by_reducer", num_bins);
  const auto add_to_bins = KOKKOS_LAMBDA(int i, const Bins<double>& bins) {
    bins[bin(i)] += value(i);
  };
  const double ours = median_seconds(runs, [&] {
    reducer.reset(exec);
    reducer.reduce("benchmark::reducer", policy, add_to_bins);
  });

  const auto expected = detail::to_host(exec, by_atomics);
  if (detail::to_host(exec, reducer.values()) != expected ||
      detail::to_host(exec, by_scatter) != expected) {
    detail::fail("the three ways disagree at ", num_bins, " bins");
  }
  std::printf("%8d %11.3f %11.3f %11.3f %13.2f\n", num_bins, 1e3 * atomics, 1e3 * scatter,
              1e3 * ours, ours / std::min(atomics, scatter));
}

void run(int divisor) {
  const int items = (64 << 20) / (divisor * divisor * divisor);
  std::printf("%s, %d threads; %d items\n", DefaultExec::name(), DefaultExec().concurrency(),
              items);
  std::printf("%8s %11s %11s %11s %13s\n", "bins", "atomics ms", "scatter ms", "reducer ms",
              "reducer/best");
  for (const int bins : {1, 4, 16, 100, 1000, 4000, 10'000, 100'000, 1'000'000})
    compare(items, bins);
}

}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  return tenon::benchmark::run_benchmark(
      argc, argv, "", [](int divisor, const std::string&) { tenon::benchmark::run(divisor); });
}
