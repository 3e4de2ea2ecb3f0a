// A user's element kernel, assembled with atomics and by Tenon, into the user's own matrix. See
// docs/performance.md.
#include <charconv>
#include <cstdio>
#include <optional>
#include <tenon/core.hpp>

#include "measurement.hpp"
#include "users_elements.hpp"

namespace tenon::benchmark {
namespace {

using Matrix = AssemblyPlan<>::Matrix<>;
using Vector = Kokkos::View<double*>;

/// `Bounds` trades a GPU's registers for threads.
template <class Bounds, class Element>
void assemble_with_atomics(const Element& element, const Matrix& A, const Vector& b, bool sorted) {
  constexpr int n = Element::size;
  const DefaultExec exec;
  Kokkos::deep_copy(exec, A.values, 0);
  Kokkos::deep_copy(exec, b, 0);
  Kokkos::parallel_for(
      "benchmark::atomics", Kokkos::RangePolicy<Bounds>(0, element.mesh.nodes.extent(0)),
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

/// Throws unless the two agree to rounding. `actual` is then spoiled, for the next way to replace.
void check_and_spoil(const char* what, const Vector& actual, const Vector& expected) {
  double size = 0;
  Kokkos::parallel_reduce(
      "benchmark::size", expected.size(),
      KOKKOS_LAMBDA(int i, double& most) { most = detail::max(most, detail::fabs(expected(i))); },
      Kokkos::Max<double>(size));
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "benchmark::compare", expected.size(),
      KOKKOS_LAMBDA(int i, Index& count) {
        count += detail::fabs(actual(i) - expected(i)) < 1e-12 * size ? 0 : 1;
        actual(i) = 2 * size;
      },
      wrong);
  if (wrong > 0) detail::fail(wrong, " entries of ", what, " differ from those of the atomics");
}

template <class Element>
void run(const char* name, const Element& element, std::optional<Index> workspace_bytes) {
  constexpr int runs = 11;
  const DefaultExec exec;
  const auto& nodes = element.mesh.nodes;
  const Index num_dofs = element.mesh.coordinates.extent_int(0);
  const Matrix expected =
      AssemblyPlan(exec, ElementRestriction(exec, nodes, num_dofs)).make_matrix(exec);
  const Matrix A("benchmark::A", expected.numCols(), Vector("benchmark::values", expected.nnz()),
                 expected.graph);
  const Vector expected_b("benchmark::b", num_dofs);
  const Vector b("benchmark::b", num_dofs);
  const auto atomics = [&]<class Bounds>(Bounds, bool sorted) {
    return median_seconds(
        runs, [&] { assemble_with_atomics<Bounds>(element, expected, expected_b, sorted); });
  };
  double with_atomics =
      std::min(atomics(Kokkos::LaunchBounds<>(), true), atomics(Kokkos::LaunchBounds<>(), false));
  if constexpr (!detail::runs_on_host<DefaultExec>) {
    with_atomics = std::min({with_atomics, atomics(Kokkos::LaunchBounds<128, 3>(), true),
                             atomics(Kokkos::LaunchBounds<128, 4>(), true)});
  }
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

void run_cases(int divisor, const std::string& mebibytes) {
  std::optional<Index> bytes;
  if (!mebibytes.empty()) {
    int count = 0;
    const char* const end = mebibytes.data() + mebibytes.size();
    if (std::from_chars(mebibytes.data(), end, count).ptr != end || count < 1) {
      detail::fail("the workspace is '", mebibytes, "'; give a whole number of MiB, at least 1");
    }
    bytes = Index{count} << 20;
  }
  std::printf("%s, %d threads; times in ms\n", DefaultExec::name(), DefaultExec().concurrency());
  std::printf("%-16s %9s %8s %8s %6s %7s %6s %8s %8s %8s\n", "case", "elements", "atomics", "Tenon",
              "ratio", "batches", "MiB", "set-up", "Right", "Left");
  for (const bool shuffled : {false, true}) {
    run(shuffled ? "hex Q1, shuffled" : "hex Q1",
        HexQ1{users_box(q1_cube(), 1, 128 / divisor, shuffled)}, bytes);
    run(shuffled ? "tet P2, shuffled" : "tet P2",
        TetP2{users_box(p2_cube(), 2, 64 / divisor, shuffled)}, bytes);
  }
}

}  // namespace
}  // namespace tenon::benchmark

int main(int argc, char** argv) {
  using namespace tenon::benchmark;
  return run_benchmark(argc, argv, "[WORKSPACE IN MiB]", run_cases);
}
