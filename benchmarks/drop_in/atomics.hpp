// Assembly as Kokkos codes write it: one thread computes an element, and adds it with atomics.
#pragma once

#include "../measurement.hpp"
#include "tables.hpp"

namespace tenon::benchmark {

/// Adds the elements from `first` up to `end`. `Bounds` trades a GPU's registers for threads.
template <class Bounds, class Element>
void add_with_atomics(const Element& element, int first, int end, const Matrix& A, const Vector& b,
                      bool sorted) {
  constexpr int n = Element::size;
  Kokkos::parallel_for(
      "benchmark::atomics", detail::without_staging(Kokkos::RangePolicy<Bounds>(first, end)),
      KOKKOS_LAMBDA(int e) {
        double K[n][n] = {};
        double f[n] = {};
        element(e, K, f);
        int dofs[n];
        for (int i = 0; i < n; ++i) dofs[i] = element.mesh.nodes(e, i);
        for (int i = 0; i < n; ++i) {
          A.sumIntoValues(dofs[i], dofs, n, K[i], sorted, true);
          Kokkos::atomic_add(&b(dofs[i]), f[i]);
        }
      });
}

/// The seconds of the fastest variant, with one launch for every `size` elements.
template <class Element>
double time_atomics(const Element& element, int size, const Matrix& A, const Vector& b) {
  const int elements = element.mesh.nodes.extent_int(0);
  const auto variant = [&]<class Bounds>(Bounds, bool sorted) {
    return median_seconds(runs, [&] {
      Kokkos::deep_copy(DefaultExec(), A.values, 0);
      Kokkos::deep_copy(DefaultExec(), b, 0);
      for (int first = 0; first < elements; first += size)
        add_with_atomics<Bounds>(element, first, std::min(first + size, elements), A, b, sorted);
    });
  };
  double best =
      std::min(variant(Kokkos::LaunchBounds<>(), true), variant(Kokkos::LaunchBounds<>(), false));
  if constexpr (!detail::runs_on_host<DefaultExec>) {
    best = std::min({best, variant(Kokkos::LaunchBounds<128, 3>(), true),
                     variant(Kokkos::LaunchBounds<128, 4>(), true)});
  }
  return best;
}

}  // namespace tenon::benchmark
