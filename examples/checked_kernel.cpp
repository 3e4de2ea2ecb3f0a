// Tenon's checks in a kernel of your own. It inverts each element's lumped masses, and one is 0.
#include <iostream>
#include <tenon/core.hpp>

bool run() {
  const Kokkos::DefaultExecutionSpace exec;
  const tenon::Index elements = 100;
  const int n = 4;
  const Kokkos::View<double*> storage("masses", elements * n);
  Kokkos::deep_copy(storage, 2.0);
  Kokkos::deep_copy(Kokkos::subview(storage, 41 * n + 1), 0.0);

  const auto masses = tenon::KernelView(storage).reshape(elements, n);
  const tenon::ErrorRecord record(exec);
  const tenon::ErrorReporter errors = record.reporter();
  Kokkos::TeamPolicy<> policy(exec, elements, 1);
  const tenon::ScratchRequest request(policy, tenon::scratch_bytes<double>(n));
  Kokkos::parallel_for(
      "invert", policy, KOKKOS_LAMBDA(const Kokkos::TeamPolicy<>::member_type& team) {
        const int e = team.league_rank();
        tenon::Scratch scratch(team, request);
        const auto inverse = scratch.carve<double>("inverse", n);
        for (int i = 0; i < n; ++i) {
          TENON_ASSERT(masses(e, i) >= 0, "mass {} is {}", tenon::IndexTuple(e, i), masses(e, i));
          if (masses(e, i) == 0) return errors.report(e);  // bad input, not a bug
          inverse(i) = 1 / masses(e, i);
        }
        for (int i = 0; i < n; ++i) masses(e, i) = inverse(i);
      });
  const std::optional<tenon::Index> bad = record.take(exec);
  if (bad) std::cout << "element " << *bad << " has a mass of 0\n";

  return bad == 41;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
