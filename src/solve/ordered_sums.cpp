// Computes a dot product in a fixed order of additions, and a hash that shows if values changed.
#include <numeric>
#include <tenon/check/view_cast.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <tenon/solve/detail/ordered_sums.hpp>

namespace tenon::detail {

#ifdef TENON_HAS_GPU

// On a GPU, Kokkos sums in a tree whose shape is the same on every run.
double ordered_dot(const DefaultExec& exec, const KernelView<const double>& x,
                   const KernelView<const double>& y) {
  double result = 0;
  launch_reduce(
      "tenon::solve::dot", range(exec, x.size()),
      KOKKOS_LAMBDA(Index i, double& sum) { sum += x(i) * y(i); }, result);
  return result;
}

#else

// On a host it would give each thread a sum of its own. Here each fixed chunk has one.
double ordered_dot(const DefaultExec& exec, const KernelView<const double>& x,
                   const KernelView<const double>& y) {
  constexpr Index chunk = 2048;
  constexpr int side_by_side = 8;
  std::vector<double> all((x.size() + chunk - 1) / chunk);
  const KernelView<double> sums("tenon::solve::partial_sums", all.data(), all.size());
  launch_for("tenon::solve::dot", range(exec, sums.size()), [=](Index k) {
    const Index end = min((k + 1) * chunk, x.size());
    double own[side_by_side] = {};
    Index i = k * chunk;
    for (; i + side_by_side <= end; i += side_by_side) {
      for (int j = 0; j < side_by_side; ++j) own[j] += x(i + j) * y(i + j);
    }
    for (; i < end; ++i) own[0] += x(i) * y(i);
    sums(k) = std::accumulate(own, own + side_by_side, 0.0);
  });
  fence(exec, "tenon::solve::dot");
  return std::accumulate(all.begin(), all.end(), 0.0);
}

#endif

std::uint64_t fingerprint(const DefaultExec& exec, const KernelView<const double>& values) {
  const KernelView bits = reinterpret<const std::uint64_t>(values);
  std::uint64_t result = 0;
  launch_reduce(
      "tenon::solve::fingerprint", range(exec, bits.size()),
      KOKKOS_LAMBDA(Index k, std::uint64_t & sum) {
        sum += scramble(bits(k) + 0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(k));
      },
      result);
  return result;
}

}  // namespace tenon::detail
