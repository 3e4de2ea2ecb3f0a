// Assembly from your own element matrices: a chain of springs, each stiffer than the last.
#include <iostream>
#include <tenon/core.hpp>

bool run() {
  const int n = 1000;
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<int**> dofs("dofs", n, 2);    // (element, local dof)
  const tenon::ElementMatrices<> K("K", n, 2, 2);  // (element, row, column)
  Kokkos::parallel_for(
      "springs", n, KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < 2; ++i) {
          dofs(e, i) = e + i;
          for (int j = 0; j < 2; ++j) K(e, i, j) = i == j ? e + 1 : -(e + 1);
        }
      });

  const tenon::ElementRestriction restriction(exec, dofs, n + 1);
  const tenon::AssemblyPlan plan(exec, restriction);  // once for a mesh
  const auto A = plan.make_matrix(exec);              // a KokkosSparse::CrsMatrix
  plan.fill(exec, K, A);                              // whenever K changes

  // Row 1 joins the springs of stiffness 1 and 2.
  const auto values = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), A.values);
  std::cout << A.nnz() << " nonzeros; row 1 is " << values(2) << ", " << values(3) << ", "
            << values(4) << '\n';
  return A.nnz() == 3 * n + 1 && values(2) == -1 && values(3) == 3 && values(4) == -2;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
