// Element matrices whose assembly can be checked exactly, at any size.
#pragma once

#include <tenon/tenon.hpp>

#include "../small_integer.hpp"

namespace tenon::benchmark {

inline ElementMatrices<> integer_matrices(const ElementRestriction<>& restriction) {
  const int size = restriction.dofs_per_element();
  ElementMatrices<> matrices("benchmark::element_matrices", restriction.num_elements(), size, size);
  const detail::Array<double*> entries(matrices.data(), matrices.size());
  Kokkos::parallel_for(
      "benchmark::element_matrices",
      detail::range(DefaultExec(), static_cast<Index>(entries.size())),
      KOKKOS_LAMBDA(Index i) { entries(i) = small_integer(i); });
  return matrices;
}

/// Throws unless A's columns ascend, it stores no entry that no element gave, and A x equals the
/// sum of the elements' products, taken with atomics and without the plan.
template <class CrsMatrix>
void check_matrix(const ElementRestriction<>& restriction, const ElementMatrices<>& matrices,
                  const CrsMatrix& A) {
  const DefaultExec exec;
  const Vector products("benchmark::product", restriction.num_dofs());
  const KernelView product = products;
  const auto nodes = detail::data_of(restriction).nodes;
  const detail::DofLayout global = restriction.layout();
  const detail::DofLayout local = restriction.local_layout(0);
  Kokkos::parallel_for(
      "benchmark::element_products",
      detail::range(exec, Index{restriction.num_elements()} * local.size()),
      KOKKOS_LAMBDA(Index k) {
        const Index e = k / local.size();
        const int i = static_cast<int>(k % local.size());
        const auto dof = [&](int j) {
          return global.dof(nodes(e * local.nodes + local.node(j)), local.component(j));
        };
        double sum = 0;
        for (int j = 0; j < local.size(); ++j) sum += matrices(e, i, j) * small_integer(dof(j));
        Kokkos::atomic_add(&product(dof(i)), sum);
      });
  const KernelView row_map = A.graph.row_map;
  const KernelView columns = A.graph.entries;
  const KernelView values = A.values;
  const Index wrong = detail::total(
      "benchmark::compare", exec, A.numRows(), KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        for (Index k = row_map(row); k < row_map(row + 1); ++k) {
          if (values(k) < 1 || (k > row_map(row) && columns(k) <= columns(k - 1))) return 1;
          sum += values(k) * small_integer(columns(k));
        }
        return sum == product(row) ? 0 : 1;
      });
  if (wrong > 0) detail::fail(wrong, " rows of the matrix are wrong");
}

}  // namespace tenon::benchmark
