// N² lanes take a cell of N³ nodes and N³ points. They sum over the points along z, then along y
// and x, and finish N rows of the matrix at a time.
#include <cstring>
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>

#include "wave_matrices.hpp"

namespace tenon::detail {
namespace {

/// 1 if a term takes the slope along an axis, and 0 if it takes the value.
KOKKOS_FORCEINLINE_FUNCTION constexpr int slope(int term, int axis) {
  return term == 1 + axis ? 1 : 0;
}

/// HexahedronWaves::Tables, for a kernel.
template <int N>
struct Axis {
  /// The basis twice. A GPU reads this one for free, but only at constant indices.
  double fixed[2][N][N];
  KernelView<const double> basis;
  KernelView<const double> rule;
  KernelView<const int> nodes;

  KOKKOS_FORCEINLINE_FUNCTION double at(int kind, int q, int node) const {
    return basis((kind * N + q) * N + node);
  }
};

/// A cell's scratch, in doubles. The padding keeps a wave's lanes in different banks.
struct Sizes {
  static constexpr int shape = 3 * max_vertices;
  int pitch;
  int tensors;
  int planes;
  int rows;
  int all;

  KOKKOS_FORCEINLINE_FUNCTION constexpr Sizes(int n, int terms)
      : pitch(n * n + 2),
        tensors(terms * terms * n * n * n),
        planes(terms * terms * n * pitch),
        rows(n * n * n * n),
        all((shape + tensors + planes + rows - n * n + 15) / 16 * 16 + n * n) {}
};

/// The steps on one cell, for the terms from `First` on. `lane` runs over the N² lines along z.
template <int N, int First>
struct Cell {
  static constexpr int terms = basis_terms - First;

  const Axis<N>& axis;
  const WaveJob& job;
  /// (monomial, coordinate): the trilinear map about the centre. Bit k is the power of axis k.
  KernelView<double, 2> shape;
  /// (pair of terms, z point, lane)
  KernelView<double, 3> tensors;
  /// (pair of terms, trial node along z, lane)
  KernelView<double, 3> planes;
  /// (test node along x, trial node)
  KernelView<double, 2> rows;

  KOKKOS_FORCEINLINE_FUNCTION Cell(const Axis<N>& tables, const WaveJob& work,
                                   KernelView<double> scratch)
      : axis(tables), job(work) {
    constexpr Sizes sizes(N, terms);
    const auto take = [&](int count) {
      const KernelView<double> taken = scratch.part(0, count);
      scratch = tail(scratch, count);
      return taken;
    };
    shape = take(Sizes::shape).reshape(max_vertices, 3);
    tensors = take(sizes.tensors).reshape(terms * terms, N, N * N);
    planes = take(sizes.planes).reshape(terms * terms, N, sizes.pitch);
    rows = take(sizes.rows).reshape(N, N * N * N);
  }

  KOKKOS_FORCEINLINE_FUNCTION void fit_shape(int cell, int coordinate) const {
    // Offsets from the first vertex keep their digits in a small cell far from the origin.
    const double origin = job.coordinates(job.vertices(cell, 0), coordinate);
    double c[max_vertices];
    TENON_UNROLL
    for (int v = 0; v < max_vertices; ++v)
      c[v] = job.coordinates(job.vertices(cell, v), coordinate) - origin;
    TENON_UNROLL
    for (int k = 0; k < 3 * max_vertices; ++k) {
      const int v = k % max_vertices;
      const int other = v | 1 << k / max_vertices;
      if (other == v) continue;
      c[other] -= c[v];
      c[v] += 0.5 * c[other];
    }
    TENON_UNROLL
    for (int m = 1; m < max_vertices; ++m) shape(m, coordinate) = c[m];
  }

  KOKKOS_FORCEINLINE_FUNCTION void turn_tensors(int item, int test, int trial, int lane) const {
    const auto c = [&](int m) { return Vec3{{shape(m, 0), shape(m, 1), shape(m, 2)}}; };
    const double x = axis.rule(lane % N);
    const double y = axis.rule(lane / N);
    const double weight = axis.rule(N + lane % N) * axis.rule(N + lane / N);
    const double central = dot(cross(c(1), c(2)), c(4));
    const Vec3 along_x[] = {c(1) + y * c(3), c(5) + y * c(7)};
    const Vec3 along_y[] = {c(2) + x * c(3), c(6) + x * c(7)};
    const Vec3 along_z = c(4) + x * c(5) + y * along_y[1];
    for (int q = 0; q < N; ++q) {
      const double z = axis.rule(q);
      const Frame frame{3, {}, {along_x[0] + z * along_x[1], along_y[0] + z * along_y[1], along_z}};
      const double volume = frame.orientation()[0];
      Vec3 gradient[3];
      frame.invert(gradient);
      const bool finite = job.in_cells.template turn<First>(
          item, test, trial, gradient, weight * axis.rule(N + q) * fabs(volume),
          [&](int a, int b, double value) {
            tensors((a - First) * terms + b - First, q, lane) = value;
          });
      const bool sound = volume * central > 0;
      if (!sound || !finite)
        job.faults.report(job.items.cell(item), sound ? CellFault::not_finite : CellFault::tangled);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load_tensors(int item, int test, int trial, int lane) const {
    const int side = job.dofs.components.count * basis_terms;
    for (int q = 0; q < N; ++q) {
      TENON_UNROLL
      for (int k = 0; k < terms * terms; ++k) {
        tensors(k, q, lane) = job.at_points.tensor(item, q * N * N + lane, side,
                                                   test * basis_terms + First + k / terms,
                                                   trial * basis_terms + First + k % terms);
      }
    }
  }

  /// For the test functions at node `iz` along z.
  KOKKOS_FORCEINLINE_FUNCTION void sum_along_z(int iz, int lane) const {
    double test[2][N];
    TENON_UNROLL
    for (int k = 0; k < 2 * N; ++k) test[k / N][k % N] = axis.at(k / N, k % N, iz);
    TENON_UNROLL
    for (int k = 0; k < terms * terms; ++k) {
      double sums[N] = {};
      TENON_UNROLL
      for (int q = 0; q < N; ++q) {
        const double value = tensors(k, q, lane) * test[slope(First + k / terms, 2)][q];
        TENON_UNROLL
        for (int jz = 0; jz < N; ++jz)
          sums[jz] += value * axis.fixed[slope(First + k % terms, 2)][q][jz];
      }
      TENON_UNROLL
      for (int jz = 0; jz < N; ++jz) planes(k, jz, lane) = sums[jz];
    }
  }

  /// For those at node `iy` along y. Here a lane has the trial functions of one line along x.
  KOKKOS_FORCEINLINE_FUNCTION void sum_along_y_and_x(int iy, int lane) const {
    // (x point, test's slope, trial's slope)
    double line[N][2][2] = {};
    TENON_UNROLL
    for (int qy = 0; qy < N; ++qy) {
      const double test[] = {axis.at(0, qy, iy), axis.at(1, qy, iy)};
      const double trial[] = {axis.at(0, qy, lane % N), axis.at(1, qy, lane % N)};
      TENON_UNROLL
      for (int k = 0; k < terms * terms; ++k) {
        const int a = First + k / terms;
        const int b = First + k % terms;
        const double factor = test[slope(a, 1)] * trial[slope(b, 1)];
        TENON_UNROLL
        for (int q = 0; q < N; ++q)
          line[q][slope(a, 0)][slope(b, 0)] += factor * planes(k, lane / N, qy * N + q);
      }
    }
    TENON_UNROLL
    for (int ix = 0; ix < N; ++ix) {
      double sums[N] = {};
      TENON_UNROLL
      for (int k = 0; k < 2 * N; ++k) {
        const int q = k / 2;
        const double flux =
            line[q][0][k % 2] * axis.fixed[0][q][ix] + line[q][1][k % 2] * axis.fixed[1][q][ix];
        TENON_UNROLL
        for (int jx = 0; jx < N; ++jx) sums[jx] += flux * axis.fixed[k % 2][q][jx];
      }
      TENON_UNROLL
      for (int jx = 0; jx < N; ++jx) rows(ix, axis.nodes(lane * N + jx)) = sums[jx];
    }
  }

  /// `line` is iz × N + iy.
  KOKKOS_FORCEINLINE_FUNCTION void write_rows(int item, int test, int trial, int line,
                                              int lane) const {
    TENON_UNROLL
    for (int ix = 0; ix < N; ++ix) {
      const int row = job.dofs.dof(axis.nodes(line * N + ix), test);
      TENON_UNROLL
      for (int k = 0; k < N; ++k) {
        const int node = k * N * N + lane;
        job.matrices(item, row, job.dofs.dof(node, trial)) = rows(ix, node);
      }
    }
  }
};

/// One kernel for both sources of tensors would take more of a GPU's registers.
template <int N, int First, bool InCells>
void launch(const DefaultExec& exec, const Machine& machine, const WaveJob& job,
            const HexahedronWaves::Tables& tables) {
  Axis<N> axis{{},
               KernelView(tables.basis).reshape(2 * N * N),
               KernelView(tables.rule).reshape(2 * N),
               KernelView(tables.nodes).reshape(N * N * N)};
  std::memcpy(axis.fixed, tables.host_basis.data(), sizeof(axis.fixed));
  auto shape =
      TeamShape::of<DefaultExec>(machine, job.matrices.extent(0), N * N,
                                 Sizes(N, basis_terms - First).all * Index{sizeof(double)});
  shape.rounds = 1;
  launch_for<(N < 5)>(  // The largest holds 400 bytes of its basis.
      "tenon::form::hexahedron_matrices", shape.policy(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const Worker<DefaultExec> worker(team, shape);
        const Cell<N, First> cell(axis, job, worker.scratch<double>("tenon::form::cell"));
        worker.for_each_item([&](int item, bool active) {
          const auto step = [&](int lanes, const auto& work) {
            worker.lanes().share(active ? lanes : 0, work);
            worker.lanes().sync();
          };
          if (InCells) step(3, [&](int k) { cell.fit_shape(job.items.cell(item), k); });
          const int components = job.dofs.components.count;
          for (int pair = 0; pair < components * components; ++pair) {
            const int test = pair / components;
            const int trial = pair % components;
            step(N * N, [&](int lane) {
              InCells ? cell.turn_tensors(item, test, trial, lane)
                      : cell.load_tensors(item, test, trial, lane);
            });
            TENON_NO_UNROLL
            for (int line = 0; line < N * N; ++line) {
              if (line % N == 0) step(N * N, [&](int lane) { cell.sum_along_z(line / N, lane); });
              step(N * N, [&](int lane) { cell.sum_along_y_and_x(line % N, lane); });
              step(N * N, [&](int lane) { cell.write_rows(item, test, trial, line, lane); });
            }
          }
        });
      });
}

template <int N = 2>
void launch_any_size(const DefaultExec& exec, const Machine& machine, const WaveJob& job,
                     const HexahedronWaves::Tables& tables) {
  if constexpr (N <= max_order) {
    if (job.dofs.nodes > N * N * N) return launch_any_size<N + 1>(exec, machine, job, tables);
  }
  if constexpr (N > 2) {
    if (job.at_points.count > 0)
      return (job.has_values ? launch<N, 0, false> : launch<N, 1, false>)(exec, machine, job,
                                                                          tables);
  }
  (job.has_values ? launch<N, 0, true> : launch<N, 1, true>)(exec, machine, job, tables);
}

}  // namespace

bool HexahedronWaves::suits(const Machine& machine, int order, int degree, bool has_values) {
  const Sizes sizes(order + 1, has_values ? basis_terms : basis_terms - 1);
  return degree / 2 == order && sizes.all * Index{sizeof(double)} <= machine.scratch_bytes;
}

HexahedronWaves::HexahedronWaves(const DefaultExec& exec, int order) {
  const int n = order + 1;
  const Quadrature rule = make_quadrature(CellType::line, 2 * order);
  const auto cube = lattice(CellType::hexahedron, order);
  tables_.host_basis = tabulate_axis(order, rule.points);
  std::vector<double> points = rule.weights;
  for (int q = 0; q < n; ++q) points.insert(points.begin() + q, rule.points[q][0] - 0.5);
  std::vector<int> nodes(cube.size());
  for (int k = 0; k < std::ssize(cube); ++k)
    nodes[k] = lattice_index(cube, {k % n, k / n % n, k / (n * n)});
  tables_.basis = to_device<double***>(exec, "tenon::form::axis", tables_.host_basis, 2, n, n);
  tables_.rule = to_device<double**>(exec, "tenon::form::axis", points, 2, n);
  tables_.nodes = to_device<int***>(exec, "tenon::form::axis", nodes, n, n, n);
}

void HexahedronWaves::operator()(const DefaultExec& exec, const Machine& machine,
                                 const WaveJob& job) const {
  launch_any_size(exec, machine, job, tables_);
}

}  // namespace tenon::detail
