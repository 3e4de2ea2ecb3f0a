// A reduction into bins: the volume of each of several materials.
#include <iostream>
#include <tenon/core.hpp>

bool run() {
  const Kokkos::DefaultExecutionSpace exec;
  const int cells = 100'000;
  const int materials = 5;
  const Kokkos::View<int*> material("material", cells);
  const Kokkos::View<double*> volume("volume", cells);
  Kokkos::parallel_for(
      "cells", cells, KOKKOS_LAMBDA(int e) {
        material(e) = e % materials;
        volume(e) = 0.5 * (1 + material(e));
      });

  const tenon::MultiReducer<double> totals(exec, "totals", materials);
  totals.reduce(
      "volumes", Kokkos::RangePolicy<>(exec, 0, cells),
      KOKKOS_LAMBDA(int e, const tenon::Bins<double>& bins) { bins[material(e)] += volume(e); });
  const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), totals.values());

  bool is_right = true;
  for (int m = 0; m < materials; ++m) {
    std::cout << "material " << m << ": " << result(m) << '\n';
    is_right = is_right && result(m) == 0.5 * (1 + m) * cells / materials;
  }
  return is_right;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
