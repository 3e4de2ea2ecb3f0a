// A user's element kernel, assembled with atomics and by a BatchedFill, into the user's own matrix.
#include <cstdio>

#include "atomics.hpp"
#include "users_elements.hpp"

namespace tenon::benchmark {
namespace {

template <class Element>
void assemble_in_batches(const Element& element, const BatchedFill<>& batches, const Matrix& A,
                         const Vector& b) {
  constexpr int n = Element::size;
  batches.fill(
      DefaultExec(),
      KOKKOS_LAMBDA(int e, const LocalMatrix<>& matrix, const LocalVector<>& vector) {
        double K[n][n] = {};
        double f[n] = {};
        element(e, K, f);
        for (int i = 0; i < n; ++i) {
          for (int j = 0; j < n; ++j) matrix(i, j) = K[i][j];
          vector(i) = f[i];
        }
      },
      A, b);
}

template <class Layout, class Element>
Kokkos::View<double***, Layout> store_matrices(const Element& element) {
  constexpr int n = Element::size;
  Kokkos::View<double***, Layout> all("benchmark::K", element.mesh.nodes.extent(0), n, n);
  Kokkos::parallel_for(
      "benchmark::store", all.extent(0), KOKKOS_LAMBDA(int e) {
        double K[n][n] = {};
        double f[n] = {};
        element(e, K, f);
        for (int k = 0; k < n * n; ++k) all(e, k / n, k % n) = K[k / n][k % n];
      });
  return all;
}

/// Throws unless the energy of u = x + 2y + 2z is 9 times the volume, which is the sum of `b`.
void check_element_kernel(const UsersMesh& mesh, const Matrix& A, const Vector& b) {
  const auto u = KOKKOS_LAMBDA(int i) {
    return mesh.coordinates(i, 0) + 2 * mesh.coordinates(i, 1) + 2 * mesh.coordinates(i, 2);
  };
  double energy = 0;
  double volume = 0;
  Kokkos::parallel_reduce(
      "benchmark::energy", A.numRows(),
      KOKKOS_LAMBDA(int i, double& sum) {
        const auto row = A.rowConst(i);
        for (int k = 0; k < row.length; ++k) sum += u(i) * row.value(k) * u(row.colidx(k));
      },
      energy);
  Kokkos::parallel_reduce(
      "benchmark::volume", b.size(), KOKKOS_LAMBDA(int i, double& sum) { sum += b(i); }, volume);
  if (!(std::abs(energy - 9 * volume) < 1e-8 && std::abs(volume - 1) < 0.05)) {
    detail::fail("the element kernel gives a volume of ", volume, " and an energy of ", energy);
  }
}

template <class Element>
void time_batched(const char* name, const Element& element, std::optional<Index> workspace_bytes) {
  const DefaultExec exec;
  const auto& nodes = element.mesh.nodes;
  const Index num_dofs = element.mesh.coordinates.extent_int(0);
  const Matrix expected =
      AssemblyPlan(exec, ElementRestriction(exec, nodes, num_dofs)).make_matrix(exec);
  const Matrix A("benchmark::A", expected.numCols(), Vector("benchmark::values", expected.nnz()),
                 expected.graph);
  const Vector expected_b("benchmark::b", num_dofs);
  const Vector b("benchmark::b", num_dofs);
  const double with_atomics = time_atomics(element, nodes.extent_int(0), expected, expected_b);
  check_element_kernel(element.mesh, expected, expected_b);

  std::optional<AssemblyPlan<>> plan;
  std::optional<BatchedFill<>> batches;
  const auto release = [&] {
    batches.reset();
    plan.reset();
  };
  const double set_up = median_seconds(3, release, [&] {
    plan.emplace(exec, ElementRestriction(exec, nodes, num_dofs), A.graph);
    batches.emplace(exec, *plan, workspace_bytes.value_or(BatchedFill<>::default_workspace_bytes));
  });
  const double with_tenon =
      median_seconds(runs, [&] { assemble_in_batches(element, *batches, A, b); });
  check_and_spoil("the batched matrix", A.values, expected.values);
  check_and_spoil("the batched vector", b, expected_b);

  const auto from_stored = [&](const auto& matrices) {
    const double seconds = median_seconds(runs, [&] { plan->fill(exec, matrices, A); });
    check_and_spoil("the matrix from stored elements", A.values, expected.values);
    return seconds;
  };
  const double right = from_stored(store_matrices<Kokkos::LayoutRight>(element));
  const double left = from_stored(store_matrices<Kokkos::LayoutLeft>(element));
  std::printf("%-16s %9d %8.2f %8.2f %6.2f %7lld %6.1f %8.1f %8.2f %8.2f\n", name,
              nodes.extent_int(0), 1e3 * with_atomics, 1e3 * with_tenon, with_atomics / with_tenon,
              static_cast<long long>(batches->num_batches()),
              static_cast<double>(batches->workspace_bytes()) / (1 << 20), 1e3 * set_up,
              1e3 * right, 1e3 * left);
  std::fflush(stdout);
}

}  // namespace

void time_batches(int divisor, std::optional<Index> workspace_bytes) {
  std::printf("\n%-16s %9s %8s %8s %6s %7s %6s %8s %8s %8s\n", "whole fills", "elements", "atomics",
              "Tenon", "ratio", "batches", "MiB", "set-up", "Right", "Left");
  for (const bool shuffled : {false, true}) {
    time_batched(shuffled ? "hex Q1, shuffled" : "hex Q1",
                 HexQ1{users_box(q1_cube(), 1, 128 / divisor, shuffled)}, workspace_bytes);
    time_batched(shuffled ? "tet P2, shuffled" : "tet P2",
                 TetP2{users_box(p2_cube(), 2, 64 / divisor, shuffled)}, workspace_bytes);
  }
}

}  // namespace tenon::benchmark
