// Three components at each node: block CSR beside CSR and atomics, and the time to plan each graph.
#include <cstdio>

#include "../measurement.hpp"
#include "tables.hpp"
#include "users_mesh.hpp"

namespace tenon::benchmark {
namespace {

constexpr int block_size = 3;

/// An item searches for one block of an element, and adds its entries.
void add_blocks_with_atomics(const UsersMesh& mesh, const ElementMatrices<>& K,
                             const AssemblyPlan<>::Graph& graph, const Vector& values) {
  // On a GPU each entry has a thread, which keeps the loads and the atomics contiguous.
  constexpr int area = block_size * block_size;
  constexpr int threads = detail::runs_on_host<DefaultExec> ? 1 : area;
  const auto nodes = mesh.nodes;
  const int n = nodes.extent_int(1);
  const detail::Divisor by_n(n);
  Kokkos::deep_copy(DefaultExec(), values, 0);
  Kokkos::parallel_for(
      "benchmark::block_atomics",
      detail::range(DefaultExec(), Index{nodes.extent_int(0)} * n * n * threads),
      KOKKOS_LAMBDA(Index item) {
        const int pair = static_cast<int>(item) / threads;
        const int e = pair / by_n / by_n;
        const int i = pair / by_n - e * n;
        const int j = pair - pair / by_n * n;
        const int row = nodes(e, i);
        const Index block = detail::first_at_least(graph.entries, graph.row_map(row),
                                                   graph.row_map(row + 1), nodes(e, j));
        for (int k = static_cast<int>(item) % threads; k < area; k += threads) {
          Kokkos::atomic_add(&values(block * area + k), K(e, block_size * i + k / block_size,
                                                          block_size * j + k % block_size));
        }
      });
}

/// The values of block CSR, in the order of CSR.
Vector by_rows(const AssemblyPlan<>::Graph& graph, const Vector& blocks) {
  constexpr int area = block_size * block_size;
  Vector values("benchmark::by_rows", blocks.size());
  Kokkos::parallel_for(
      "benchmark::by_rows", graph.numRows(), KOKKOS_LAMBDA(int node) {
        const Index begin = Index{graph.row_map(node)} * area;
        const int length = graph.row_map(node + 1) - graph.row_map(node);
        for (int k = 0; k < length * area; ++k) {
          const int place =
              (k % area / block_size * length + k / area) * block_size + k % block_size;
          values(begin + place) = blocks(begin + k);
        }
      });
  return values;
}

void time_formats(const char* name, const UsersMesh& mesh, double bandwidth) {
  const DefaultExec exec;
  const ElementRestriction restriction(exec, mesh.nodes, mesh.coordinates.extent_int(0),
                                       {.components = {block_size}});
  const int dofs = restriction.dofs_per_element();
  const ElementMatrices<> K("benchmark::K", restriction.num_elements(), dofs, dofs);
  set_to_integers(K);
  const auto plan_seconds = [&](std::optional<AssemblyPlan<>>& plan, const auto&... arguments) {
    return median_seconds(
        runs, [&] { plan.reset(); }, [&] { plan.emplace(exec, restriction, arguments...); });
  };
  std::optional<AssemblyPlan<>> own;
  std::optional<AssemblyPlan<>> given;
  std::optional<AssemblyPlan<>> blocks;
  const double plan_own = plan_seconds(own);
  const double plan_given = plan_seconds(given, own->graph());
  const double plan_blocks = plan_seconds(blocks, MatrixFormat::block_csr);

  const Vector expected("benchmark::expected", own->nnz());
  const Vector values("benchmark::values", own->nnz());
  const double atomics =
      median_seconds(runs, [&] { add_blocks_with_atomics(mesh, K, blocks->graph(), expected); });
  const double in_blocks = median_seconds(runs, [&] { blocks->fill(exec, K, values); });
  check_and_spoil("the block matrix", values, expected);
  const double in_rows = median_seconds(runs, [&] { given->fill(exec, K, values); });
  check_and_spoil("the matrix", values, by_rows(blocks->graph(), expected));
  const double floor = static_cast<double>(sizeof(double) * (K.size() + values.size())) / bandwidth;
  std::printf("%-16s %8.2f %8.2f %8.2f %8.2f %9.2f %9.2f %9.2f\n", name, 1e3 * atomics,
              1e3 * in_blocks, 1e3 * in_rows, 1e3 * floor, 1e3 * plan_own, 1e3 * plan_given,
              1e3 * plan_blocks);
  std::fflush(stdout);
}

}  // namespace

void time_blocks(int divisor, double bandwidth) {
  std::printf("\n%-16s %8s %8s %8s %8s %9s %9s %9s\n", "3 components", "atomics", "blocks", "CSR",
              "floor", "plan own", "given", "blocks");
  time_formats("hex Q1", users_box(q1_cube(), 1, 80 / divisor, false), bandwidth);
  time_formats("tet P2", users_box(p2_cube(), 2, 40 / divisor, false), bandwidth);
}

}  // namespace tenon::benchmark
