// Diffusion and elasticity as Kokkos codes assemble them: a loop over quadrature points with sizes
// known at compile time, and `sumIntoValues` with atomics. Only the tables of the bases are
// Tenon's.
#include <tenon/form/detail/rule.hpp>

#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

template <int Vertices, int Nodes>
struct Cells {
  static constexpr int size = Nodes;

  Coordinates coordinates;
  detail::Array<int**> vertices;
  detail::Array<int**> nodes;
  detail::Array<double*> weights;
  /// (point, term, function)
  detail::BasisByPoint geometry;
  detail::Array<double***> basis;

  /// Sets `gradients(k, i)`, and returns the point's weight.
  template <class Gradients>
  KOKKOS_FORCEINLINE_FUNCTION double at_point(int cell, int q, const Gradients& gradients) const {
    detail::Frame frame;
    frame.dim = 3;
    for (int v = 0; v < Vertices; ++v) {
      for (int a = 0; a < 3; ++a) {
        for (int k = 0; k < 3; ++k)
          frame.tangent[a][k] += geometry(q, 1 + a, v) * coordinates(vertices(cell, v), k);
      }
    }
    Vec3 inverse[3];
    frame.invert(inverse);
    for (int k = 0; k < 3; ++k) {
      for (int i = 0; i < Nodes; ++i) {
        gradients(k, i) = basis(q, 1, i) * inverse[0][k] + basis(q, 2, i) * inverse[1][k] +
                          basis(q, 3, i) * inverse[2][k];
      }
    }
    return weights(q) * detail::fabs(frame.orientation()[0]);
  }
};

template <class AnyCells>
void by_threads(const AnyCells& cells, const Matrix& A, bool sorted) {
  constexpr int n = AnyCells::size;
  Kokkos::parallel_for(
      "benchmark::atomics", cells.nodes.extent(0), KOKKOS_LAMBDA(int cell) {
        double K[n][n] = {};
        for (int q = 0; q < cells.weights.extent_int(0); ++q) {
          double g[3][n];
          const double weight =
              cells.at_point(cell, q, [&](int k, int i) -> double& { return g[k][i]; });
          for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j)
              K[i][j] += weight * (g[0][i] * g[0][j] + g[1][i] * g[1][j] + g[2][i] * g[2][j]);
          }
        }
        for (int i = 0; i < n; ++i)
          A.sumIntoValues(cells.nodes(cell, i), &cells.nodes(cell, 0), n, K[i], sorted, true);
      });
}

/// Adds one point to the row of node i and component c. `g` is (axis, node).
template <int Components, int Nodes, class Gradients>
KOKKOS_FORCEINLINE_FUNCTION void add_point(const Gradients& g, double weight, int i, int c,
                                           double (&row)[Components][Nodes]) {
  const double mu = Components == 1 ? 1 : 1 / 2.6;
  const double lambda = 1.5 * mu;
  const double test[3] = {weight * g(0, i), weight * g(1, i), weight * g(2, i)};
  for (int j = 0; j < Nodes; ++j)
    row[c][j] += mu * (test[0] * g(0, j) + test[1] * g(1, j) + test[2] * g(2, j));
  for (int d = 0; d < Components && Components > 1; ++d) {
    for (int j = 0; j < Nodes; ++j)
      row[d][j] += mu * test[d] * g(c, j) + lambda * test[c] * g(d, j);
  }
}

/// For larger elements: a team keeps the gradients in scratch, and a thread takes a row.
template <int Components, class AnyCells>
void by_teams(const AnyCells& cells, const Matrix& A, bool sorted) {
  constexpr int n = AnyCells::size;
  using Table =
      Kokkos::View<double* [3][n], Kokkos::LayoutRight, DefaultExec::scratch_memory_space>;
  using Weights = Kokkos::View<double*, DefaultExec::scratch_memory_space>;
  const int points = cells.weights.extent_int(0);
  const std::size_t bytes = Table::shmem_size(points) + Weights::shmem_size(points);
  const int level = bytes < (30 << 10) ? 0 : 1;
  const int threads =
      detail::runs_on_host<DefaultExec> ? 1 : 32 * detail::divide_up(n * Components, 32);
  Kokkos::parallel_for(
      "benchmark::atomics",
      Kokkos::TeamPolicy<>(cells.nodes.extent_int(0), threads)
          .set_scratch_size(level, Kokkos::PerTeam(bytes)),
      KOKKOS_LAMBDA(const detail::Team<DefaultExec>& team) {
        const int cell = team.league_rank();
        const Table g(team.team_scratch(level), points);
        const Weights weights(team.team_scratch(level), points);
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, points), [&](int q) {
          weights(q) = cells.at_point(cell, q, [&](int k, int i) -> double& { return g(q, k, i); });
        });
        team.team_barrier();
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, n * Components), [&](int dof) {
          const int i = dof / Components;
          const int c = dof % Components;
          double row[Components][n] = {};
          for (int q = 0; q < points; ++q)
            add_point([&](int k, int j) { return g(q, k, j); }, weights(q), i, c, row);
          for (int d = 0; d < Components; ++d) {
            int columns[n];
            for (int j = 0; j < n; ++j) columns[j] = Components * cells.nodes(cell, j) + d;
            A.sumIntoValues(Components * cells.nodes(cell, i) + c, columns, n, row[d], sorted,
                            true);
          }
        });
      });
}

template <int Vertices, int Nodes, int Components = 1>
void time_cells(const Space& space, const Matrix& expected) {
  const CellBlock& block = space.cells().front();
  const int order = space.element().order;
  const auto rule =
      detail::Rule::on_cells(block, is_simplex(block.type) ? 2 * order - 2 : 2 * order);
  const Cells<Vertices, Nodes> cells{space.mesh().coordinates(),
                                     block.nodes,
                                     detail::data_of(space).numbering.nodes.front(),
                                     rule.weights,
                                     rule.geometry,
                                     rule.basis(order)};
  const Matrix A("benchmark::A", expected.numCols(), Vector("benchmark::values", expected.nnz()),
                 expected.graph);
  const auto seconds = [&](bool sorted) {
    return median_seconds(3, [&] {
      Kokkos::deep_copy(A.values, 0);
      if constexpr (Nodes * Components <= 10) {
        by_threads(cells, A, sorted);
      } else {
        by_teams<Components>(cells, A, sorted);
      }
    });
  };
  report("atomics", 1e3 * std::min(seconds(true), seconds(false)));
  require_close("the matrix by atomics", A.values, expected.values);
}

}  // namespace

void time_atomics(const Space& space, const Matrix& expected) {
  switch (space.restriction().dofs_per_element()) {
    case 4:
      return time_cells<4, 4>(space, expected);
    case 10:
      return time_cells<4, 10>(space, expected);
    case 30:
      return time_cells<4, 10, 3>(space, expected);
    case 8:
      return time_cells<8, 8>(space, expected);
    case 27:
      return time_cells<8, 27>(space, expected);
    case 64:
      return time_cells<8, 64>(space, expected);
    default:
      return time_cells<8, 125>(space, expected);
  }
}

}  // namespace tenon::benchmark
