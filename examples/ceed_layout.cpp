// From arrays laid out as libCEED's to a CSR matrix, with no copy of the values.
#include <iostream>
#include <tenon/core.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = tenon::AssemblyPlan<>::Matrix<double>;

/// The arguments are those of CeedElemRestrictionCreate, and what CeedOperatorLinearAssemble gives.
Matrix assemble(const Exec& exec, int num_elem, int elem_size, int num_comp, int comp_stride,
                int l_size, const int* offsets, const double* values) {
  const Kokkos::View<const int**, Kokkos::LayoutRight> table(offsets, num_elem, elem_size);
  const tenon::Numbering numbering{.components = {num_comp, tenon::Ordering::blocked},
                                   .component_stride = comp_stride};
  const tenon::AssemblyPlan plan(exec, tenon::ElementRestriction(exec, table, l_size, numbering));
  auto A = plan.make_matrix(exec);

  // (element, column's component, row's component, row's node, column's node)
  const Kokkos::View<const double*****, Kokkos::LayoutRight> blocks(values, num_elem, num_comp,
                                                                    num_comp, elem_size, elem_size);
  const auto K = KOKKOS_LAMBDA(int e, int i, int j) {
    return blocks(e, j / elem_size, i / elem_size, i % elem_size, j % elem_size);
  };
  plan.fill(exec, K, A);
  exec.fence();
  return A;
}

bool run() {
  // One element of two nodes, each with two adjacent dofs. Its values count from 0.
  const Kokkos::View<int*> offsets("offsets", 2);
  const Kokkos::View<double*> values("values", 16);
  Kokkos::parallel_for(
      16, KOKKOS_LAMBDA(int k) {
        if (k < 2) offsets(k) = 2 * k;
        values(k) = k;
      });
  const auto A = assemble(Exec(), 1, 2, 2, 1, 4, offsets.data(), values.data());
  const auto row = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), A.values);
  std::cout << "row 0 is " << row(0) << ", " << row(1) << ", " << row(2) << ", " << row(3) << '\n';
  return row(0) == 0 && row(1) == 8 && row(2) == 1 && row(3) == 9;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
