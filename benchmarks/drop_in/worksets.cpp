// A user's own loop over worksets, summed with atomics and by Tenon.
#include <cstdio>

#include "atomics.hpp"
#include "users_elements.hpp"

namespace tenon::benchmark {
namespace {

/// The matrices and vectors of one workset.
template <class Layout>
struct WorksetArrays {
  Kokkos::View<double***, Layout> K;
  Kokkos::View<double**, Layout> f;

  WorksetArrays(int size, int dofs)
      : K("benchmark::K", size, dofs, dofs), f("benchmark::f", size, dofs) {}
};

template <class Element, class Layout>
void compute(const Element& element, const Workset& workset, const WorksetArrays<Layout>& out) {
  constexpr int n = Element::size;
  Kokkos::parallel_for(
      "benchmark::compute", detail::range(DefaultExec(), workset.count), KOKKOS_LAMBDA(Index e) {
        double K[n][n] = {};
        double f[n] = {};
        element(workset.first + static_cast<int>(e), K, f);
        for (int i = 0; i < n; ++i) {
          for (int j = 0; j < n; ++j) out.K(e, i, j) = K[i][j];
          out.f(e, i) = f[i];
        }
      });
}

/// A kernel of its own scatters, as in Panzer, but with a thread for each entry, which keeps a GPU
/// busy on a small workset.
template <class Layout>
void scatter(const UsersMesh& mesh, const Workset& workset, const WorksetArrays<Layout>& in,
             const Matrix& A, const Vector& b) {
  const int n = mesh.nodes.extent_int(1);
  const detail::Divisor by_n(n);
  const auto nodes = mesh.nodes;
  Kokkos::parallel_for(
      "benchmark::scatter", detail::range(DefaultExec(), Index{workset.count} * n * n),
      KOKKOS_LAMBDA(Index k) {
        const int row = static_cast<int>(k) / by_n;
        const int e = row / by_n;
        const int i = row - e * n;
        const int j = static_cast<int>(k) - row * n;
        const int dof = nodes(workset.first + e, i);
        A.sumIntoValues(dof, &nodes(workset.first + e, j), 1, &in.K(e, i, j), true, true);
        if (j == 0) Kokkos::atomic_add(&b(dof), in.f(e, i));
      });
}

template <class Element>
void time_sizes(const char* name, const Element& element) {
  const DefaultExec exec;
  const ElementRestriction restriction(exec, element.mesh.nodes,
                                       element.mesh.coordinates.extent_int(0));
  const AssemblyPlan plan(exec, restriction);
  const Matrix expected = plan.make_matrix(exec);
  const Matrix A = plan.make_matrix(exec);
  const Vector expected_b("benchmark::b", plan.num_rows());
  const Vector b("benchmark::b", plan.num_rows());
  const auto checked_seconds = [&](const auto& assemble) {
    const double seconds = median_seconds(runs, assemble);
    check_and_spoil("the worksets' matrix", A.values, expected.values);
    check_and_spoil("the worksets' vector", b, expected_b);
    return seconds;
  };
  for (const int size : {1'000, 10'000, 100'000}) {
    const double fused = time_atomics(element, size, expected, expected_b);
    std::optional<Worksets<>> worksets;
    const double set_up = median_seconds(
        3, [&] { worksets.reset(); }, [&] { worksets.emplace(exec, plan, size); });
    const auto with_tenon = [&](const auto& arrays) {
      return checked_seconds([&] {
        auto sum = worksets->start(exec, A, b);
        for (const Workset& workset : *worksets) {
          compute(element, workset, arrays);
          sum.add(workset, arrays.K, arrays.f);
        }
      });
    };
    const auto with_scatter = [&](const auto& arrays) {
      return checked_seconds([&] {
        Kokkos::deep_copy(exec, A.values, 0);
        Kokkos::deep_copy(exec, b, 0);
        for (const Workset& workset : *worksets) {
          compute(element, workset, arrays);
          scatter(element.mesh, workset, arrays, A, b);
        }
      });
    };
    const WorksetArrays<Kokkos::LayoutRight> right(size, Element::size);
    const WorksetArrays<Kokkos::LayoutLeft> left(size, Element::size);
    const double scattered = std::min(with_scatter(right), with_scatter(left));
    const double by_rows = with_tenon(right);
    const double by_columns = with_tenon(left);
    std::printf("%-16s %9d %8.2f %8.2f %8.2f %8.2f %6.2f %8.1f\n", name, size, 1e3 * fused,
                1e3 * scattered, 1e3 * by_rows, 1e3 * by_columns,
                std::min(fused, scattered) / std::min(by_rows, by_columns), 1e3 * set_up);
    std::fflush(stdout);
  }
}

}  // namespace

void time_worksets(int divisor) {
  std::printf("\n%-16s %9s %8s %8s %8s %8s %6s %8s\n", "worksets", "size", "fused", "scatter",
              "Right", "Left", "ratio", "set-up");
  time_sizes("hex Q1", HexQ1{users_box(q1_cube(), 1, 128 / divisor, false)});
  time_sizes("tet P2", TetP2{users_box(p2_cube(), 2, 64 / divisor, false)});
}

}  // namespace tenon::benchmark
