// Times one stencil through Kokkos' Views, and through KernelViews without and with their checks.
#include <cstdio>
#include <tenon/core.hpp>

#include "measurement.hpp"
#include "small_integer.hpp"

namespace tenon::benchmark {

using Field = detail::Array<double***>;

template <class View>
double stencil_seconds(const View& in, const View& out) {
  const int n = static_cast<int>(in.extent(0)) - 2;
  Kokkos::TeamPolicy<> policy(n * n, 1, detail::Machine::of(DefaultExec()).wave_width);
  const auto stencil = KOKKOS_LAMBDA(const Kokkos::TeamPolicy<>::member_type& team) {
    const int i = 1 + team.league_rank() / n;
    const int j = 1 + team.league_rank() % n;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 1, n + 1), [&](int k) {
      out(i, j, k) = in(i - 1, j, k) + in(i + 1, j, k) + in(i, j - 1, k) + in(i, j + 1, k) +
                     in(i, j, k - 1) + in(i, j, k + 1) - 6 * in(i, j, k);
    });
  };
  return median_seconds(21, [&] { Kokkos::parallel_for("benchmark::stencil", policy, stencil); });
}

void run(int divisor) {
  const int n = 400 / divisor;
  const Field in("benchmark::in", n, n, n);
  const auto entries = KernelView(in).reshape(in.size());
  Kokkos::parallel_for(
      "benchmark::field", in.size(), KOKKOS_LAMBDA(Index i) { entries(i) = small_integer(i); });
  std::printf("%s, %d threads; %d points a side\n", DefaultExec::name(),
              DefaultExec().concurrency(), n);
  std::vector<double> expected;
  const auto time = [&](const char* name, const auto& view_of_in) {
    const Field out("benchmark::out", n, n, n);
    const double seconds =
        stencil_seconds<std::remove_cvref_t<decltype(view_of_in)>>(view_of_in, out);
    if (expected.empty()) expected = detail::to_host(DefaultExec(), out);
    if (detail::to_host(DefaultExec(), out) != expected)
      detail::fail(name, " gives another result");
    std::printf("%-22s %8.3f ms\n", name, 1e3 * seconds);
  };
  time("Kokkos::View", in);
  time("KernelView, unchecked", KernelView<double, 3, Kokkos::LayoutRight, false>(in));
  time("CheckedView", checked(in));
}

}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  return tenon::benchmark::run_benchmark(
      argc, argv, "", [](int divisor, const std::string&) { tenon::benchmark::run(divisor); });
}
