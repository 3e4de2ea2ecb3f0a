// The restriction's kernels, beside atomics and their floor.
#include <cstdio>

#include "../measurement.hpp"
#include "tables.hpp"
#include "users_mesh.hpp"

namespace tenon::benchmark {
namespace {

using Nodes = Kokkos::View<int**, Kokkos::LayoutRight>;
using ElementVectors = Kokkos::View<double**, Kokkos::LayoutRight>;

/// `value(e, i)` is an element's entry. An item takes one node of one element.
template <class Value>
void sum_with_atomics(const Nodes& nodes, int components, const Value& value, const Vector& sums) {
  const int n = nodes.extent_int(1);
  const detail::Divisor by_n(n);
  Kokkos::deep_copy(DefaultExec(), sums, 0);
  Kokkos::parallel_for(
      "benchmark::vector_atomics", detail::range(DefaultExec(), static_cast<Index>(nodes.size())),
      KOKKOS_LAMBDA(Index k) {
        const int e = static_cast<int>(k) / by_n;
        const int i = static_cast<int>(k) - e * n;
        for (int c = 0; c < components; ++c)
          Kokkos::atomic_add(&sums(nodes(e, i) * components + c), value(e, i * components + c));
      });
}

struct DiagonalOf {
  ElementMatrices<> K;
  KOKKOS_FUNCTION double operator()(int e, int i) const { return K(e, i, i); }
};

/// The element vectors that `gather` should give.
ElementVectors gathered(const Nodes& nodes, int components, const Vector& x) {
  ElementVectors local("benchmark::gathered", nodes.extent(0), nodes.extent(1) * components);
  Kokkos::parallel_for(
      "benchmark::gather", nodes.extent(0), KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < local.extent_int(1); ++i)
          local(e, i) = x(nodes(e, i / components) * components + i % components);
      });
  return local;
}

/// `spokes` elements, spread over the mesh, get node 0 as their first.
Nodes nodes_of(const UsersMesh& mesh, int spokes = 0) {
  Nodes nodes("benchmark::nodes", mesh.nodes.extent(0), mesh.nodes.extent(1));
  Kokkos::deep_copy(nodes, mesh.nodes);
  Kokkos::parallel_for(
      "benchmark::hub", spokes,
      KOKKOS_LAMBDA(int k) { nodes(k * nodes.extent(0) / spokes, 0) = 0; });
  return nodes;
}

/// Equal shares of a View's elements.
template <class View>
std::vector<View> shares_of(const View& all, std::size_t count) {
  std::vector<View> shares;
  for (std::size_t b = 0; b < count; ++b) {
    const std::pair own(b * all.extent(0) / count, (b + 1) * all.extent(0) / count);
    if constexpr (detail::rank_of<View> == 2) {
      shares.emplace_back(all, own, Kokkos::ALL);
    } else {
      shares.emplace_back(all, own, Kokkos::ALL, Kokkos::ALL);
    }
  }
  return shares;
}

void time_kernels(const char* name, const Nodes& nodes, int num_nodes, int components, int blocks,
                  double bandwidth) {
  const DefaultExec exec;
  const auto tables = shares_of(nodes, blocks);
  const auto restriction = ElementRestriction<>::from_blocks(
      exec, {tables.begin(), tables.end()}, num_nodes, {.components = {components}});
  const int dofs = restriction.dofs_per_element();
  const Vector x("benchmark::x", restriction.num_dofs());
  const Vector y("benchmark::y", restriction.num_dofs());
  const ElementVectors f("benchmark::f", nodes.extent(0), dofs);
  const ElementMatrices<> K("benchmark::K", nodes.extent(0), dofs, dofs);
  const auto vectors = shares_of(f, blocks);
  const auto matrices = shares_of(K, blocks);
  set_to_integers(x);
  set_to_integers(K);

  const double gathering = median_seconds(runs, [&] { gather(exec, restriction, x, vectors); });
  const ElementVectors expected = gathered(nodes, components, x);
  check_and_spoil("the gathered vectors", Vector(f.data(), f.size()),
                  Vector(expected.data(), f.size()));
  set_to_integers(f);
  const double summing =
      median_seconds(runs, [&] { assemble_vector(exec, restriction, vectors, y); });
  const double atomics = median_seconds(runs, [&] { sum_with_atomics(nodes, components, f, x); });
  check_and_spoil("the vector", y, x);
  const double diagonal =
      median_seconds(runs, [&] { assemble_diagonal(exec, restriction, matrices, y); });
  const double diagonal_atomics =
      median_seconds(runs, [&] { sum_with_atomics(nodes, components, DiagonalOf{K}, x); });
  check_and_spoil("the diagonal", y, x);
  const auto bytes =
      static_cast<double>(sizeof(double) * (f.size() + x.size()) + sizeof(int) * nodes.size());
  std::printf("%-18s %8.3f %8.3f %8.3f %8.3f %8.3f %8.3f\n", name, 1e3 * bytes / bandwidth,
              1e3 * gathering, 1e3 * summing, 1e3 * atomics, 1e3 * diagonal,
              1e3 * diagonal_atomics);
  std::fflush(stdout);
}

}  // namespace

void time_vectors(int divisor, double bandwidth) {
  std::printf("\n%-18s %8s %8s %8s %8s %8s %8s\n", "vectors", "floor", "gather", "sum", "atomics",
              "diagonal", "atomics");
  const UsersMesh hexahedra = users_box(q1_cube(), 1, 128 / divisor, false);
  const UsersMesh tetrahedra = users_box(p2_cube(), 2, 64 / divisor, false);
  const UsersMesh solid = users_box(q1_cube(), 1, 80 / divisor, false);
  const auto time = [&](const char* name, const UsersMesh& mesh, int components, int blocks,
                        int spokes) {
    time_kernels(name, nodes_of(mesh, spokes), mesh.coordinates.extent_int(0), components, blocks,
                 bandwidth);
  };
  time("hex Q1", hexahedra, 1, 1, 0);
  time("hex Q1, 100 blocks", hexahedra, 1, 100, 0);
  time("hex Q1, a hub", hexahedra, 1, 1, hexahedra.nodes.extent_int(0) / 200);
  time("hex Q1 x 3", solid, 3, 1, 0);
  time("tet P2", tetrahedra, 1, 1, 0);
}

}  // namespace tenon::benchmark
