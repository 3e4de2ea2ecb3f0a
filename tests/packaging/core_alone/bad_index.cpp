// A fill whose functor writes past its matrix. The offsets are Trilinos'.
#include <tenon/core.hpp>

void fill_badly() {
  const Kokkos::DefaultExecutionSpace exec;
  const tenon::ElementRestriction restriction(exec, Kokkos::View<int**>("dofs", 1, 2), 1);
  const tenon::AssemblyPlan<std::size_t> plan(exec, restriction);
  const auto element = KOKKOS_LAMBDA(int /*e*/, tenon::LocalMatrix<> K) { K(1, 2) = 1; };
  tenon::BatchedFill(exec, plan).fill(exec, element, plan.make_matrix(exec));
  exec.fence();
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  fill_badly();
  return 0;
} catch (const std::exception&) {
  return 1;
}
