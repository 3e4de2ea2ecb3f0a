// Reads past the end of a view in a kernel, on purpose, to show the message.
#include <iostream>
#include <tenon/check/kernel_view.hpp>

void run() {
  const Kokkos::View<double**> stiffness("stiffness", 4, 3);
  const auto K = tenon::checked(stiffness);  // checks in every build
  double sum = 0;
  Kokkos::parallel_reduce(
      "read", Kokkos::RangePolicy<>(7, 8),
      KOKKOS_LAMBDA(int row, double& partial) { partial += K(row, 2); }, sum);
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
