// A heated plane truss of 4 x 3 panels expands freely: u = strain x, plus any rigid turn, solves
// K u = f. The stiffness EA of every bar is 60.
#include <cmath>
#include <cstdio>
#include <tenon/core.hpp>

namespace {
using Exec = Kokkos::DefaultExecutionSpace;
using Values = Kokkos::View<double*>;
constexpr int panels = 6, bars = 4 * panels, nodes = 2 * panels + 2, n = 2 * nodes, full = n * n;
constexpr double stiffness = 60, strain = 0.25;

// Even nodes are on the lower chord. A panel has two chords, a post and a diagonal, in that order.
KOKKOS_FUNCTION int node(int e, int end) {
  const int ends[4][2] = {{0, 2}, {1, 3}, {2, 3}, {0, 3}};
  return 2 * (e / 4) + ends[e % 4][end];
}
KOKKOS_FUNCTION double position(int a, int axis) { return axis == 0 ? 4 * (a / 2) : 3 * (a % 2); }
KOKKOS_FUNCTION double span(int e, int c) {
  return position(node(e, 1), c) - position(node(e, 0), c);
}
KOKKOS_FUNCTION double length(int e) { return hypot(span(e, 0), span(e, 1)); }
// The bar's extension for a unit of its dof i.
KOKKOS_FUNCTION double pull(int e, int i) { return (i < 2 ? -1 : 1) * span(e, i % 2) / length(e); }
KOKKOS_FUNCTION double entry(int e, int i, int j) {
  return stiffness / length(e) * pull(e, i) * pull(e, j);
}
double moved(int i) {
  return strain * position(i / 2, i % 2) + (i % 2 == 0 ? -1 : 1) * position(i / 2, 1 - i % 2);
}

template <class View>
auto host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

int differs(const char* what, double found, double exact) {
  std::printf("%s: %.12g, exact %.12g\n", what, found, exact);
  return std::abs(found - exact) <= 1e-9 ? 0 : 1;
}

template <class Rows, class Columns>
int check(const char* name, const Rows& rows, const Columns& columns, const Values& K,
          const Values& f) {
  const auto offset = host(rows);
  const auto column = host(columns);
  const auto value = host(K), load = host(f);
  double work = 0, imbalance = 0;
  for (int i = 0; i < n; ++i) {
    double force = 0;
    for (int k = offset(i); k < offset(i + 1); ++k) force += value(k) * moved(column(k));
    work += moved(i) * force;
    imbalance += std::abs(force - load(i));
  }
  std::printf("%s\n", name);
  return differs("  u K u", work, stiffness * strain * strain * 16 * panels) +
         differs("  |K u - f|", imbalance, 0);
}

int run() {
  const Exec exec;
  const Kokkos::View<int**> ends("ends", bars, 2);
  const tenon::ElementMatrices<> stored("K", bars, 4, 4);
  const auto K = tenon::checked(stored);
  const tenon::MultiReducer<double> lengths(exec, "lengths", 4);
  lengths.reduce(
      "bars", Kokkos::RangePolicy<>(exec, 0, bars),
      KOKKOS_LAMBDA(int e, const tenon::Bins<double>& bins) {
        for (int a = 0; a < 2; ++a) ends(e, a) = node(e, a);
        for (int k = 0; k < 16; ++k) K(e, k / 4, k % 4) = entry(e, k / 4, k % 4);
        bins[e % 4] += length(e);
      });
  const tenon::ElementRestriction restriction(exec, ends, nodes,
                                              {.components = {2, tenon::Ordering::interleaved}});
  const tenon::AssemblyPlan plan(exec, restriction);
  const auto A = plan.make_matrix(exec);
  plan.fill(exec, stored, A);

  // A graph of our own: full rows, with their columns descending.
  const Kokkos::View<int*> rows("rows", n + 1), columns("columns", full);
  Kokkos::parallel_for(
      "graph", Kokkos::RangePolicy<>(exec, 0, full), KOKKOS_LAMBDA(int k) {
        if (k <= n) rows(k) = k * n;
        columns(k) = n - 1 - k % n;
      });
  const tenon::AssemblyPlan own(exec, restriction, tenon::CsrGraph{rows, columns});
  const tenon::BatchedFill batches(exec, own, 1024);  // a few bars at a time
  const auto bar = KOKKOS_LAMBDA(int e, tenon::LocalMatrix<> Ke, tenon::LocalVector<> fe) {
    for (int k = 0; k < 16; ++k) Ke(k / 4, k % 4) = entry(e, k / 4, k % 4);
    for (int i = 0; i < 4; ++i) fe(i) = stiffness * strain * pull(e, i);
  };
  const Values values("values", full), f("f", n);
  batches.fill(exec, bar, values, f);
  exec.fence();

  return check("Stored matrices", A.graph.row_map, A.graph.entries, A.values, f) +
         check("Batches, into our own graph", rows, columns, values, f) +
         differs("Nonzeros", A.nnz(), 4 * (nodes + 2 * bars)) +
         differs("Length of the diagonals", host(lengths.values())(3), 5 * panels);
}
}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  return run() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
