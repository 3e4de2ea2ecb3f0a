// The peer that a good Kokkos programmer would write: one kernel from the coordinates and the field
// to atomic adds into the CSR values. All its sizes are constants, and it differentiates the flux
// with the same Dual as Tenon.
#include <tenon/element/detail/quadrature.hpp>

#include "jobs.hpp"
#include "materials.hpp"

namespace tenon::benchmark {
namespace {

/// A basis as (point, value and then slopes, function). A small one travels with the kernel, where
/// a GPU reads it from constant memory.
template <int Points, int Functions>
struct Table {
  static constexpr int functions = Functions;
  static constexpr int size = Points * 4 * functions;
  std::conditional_t<(size < 1000), Kokkos::Array<double, size>, Kokkos::View<const double*>> all;

  explicit Table(const std::vector<double>& entries) {
    if constexpr (size < 1000) {
      std::copy_n(entries.begin(), size, all.data());
    } else {
      all = detail::to_device<double*>(DefaultExec(), "benchmark::table", entries, size);
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int q, int term, int f) const {
    return all[(q * 4 + term) * Functions + f];
  }
};

/// What the flux at a point depends on.
template <class V>
struct State {
  /// The gradients of the reference coordinates.
  Mat3 inverse;
  Vec3Of<V> gradient;
  /// Only a scalar's is set.
  double value = 0;
  double weight = 0;
  /// An odd size keeps a team's threads in different banks of scratch.
  double padding = 0;
};

template <class Material, class V, int Vertices, int Nodes, int Points>
struct Problem {
  using Value = V;
  static constexpr int components = Number<V> ? 1 : 3;
  static constexpr int nodes = Nodes;
  static constexpr int points = Points;
  /// The trial terms of a component: its slopes and, where the flux reads it, its value.
  static constexpr int terms = Number<V> && !Material::is_linear ? 4 : 3;

  int cells;
  const double* coordinates;
  const int* cell_vertices;
  const int* cell_nodes;
  const double* u;
  const Matrix::size_type* offsets;
  const int* columns;
  double* values;
  Table<Points, Vertices> shape;
  Table<Points, Nodes> basis;
  Kokkos::Array<double, Points> weights;

  KOKKOS_FORCEINLINE_FUNCTION int node(Index cell, int n) const {
    return cell_nodes[cell * Nodes + n];
  }
  KOKKOS_FORCEINLINE_FUNCTION Vec3 corner(Index cell, int v) const {
    const double* const x = coordinates + Index{3} * cell_vertices[cell * Vertices + v];
    return {{x[0], x[1], x[2]}};
  }
  KOKKOS_FORCEINLINE_FUNCTION V dof(Index cell, int n) const {
    return detail::from_components<V>([&](int c) { return u[components * node(cell, n) + c]; });
  }
  /// A trial function's term: its slopes come first.
  KOKKOS_FORCEINLINE_FUNCTION double trial(int q, int term, int n) const {
    return basis(q, (term + 1) % 4, n);
  }

  /// Returns the ratio of measures.
  template <class Corner>
  KOKKOS_FORCEINLINE_FUNCTION double map(int q, const Corner& corner_at, Mat3& inverted) const {
    Mat3 J;
    TENON_UNROLL
    for (int v = 0; v < Vertices; ++v)
      J += outer(corner_at(v), Vec3{{shape(q, 1, v), shape(q, 2, v), shape(q, 3, v)}});
    inverted = inverse(J);
    return fabs(det(J));
  }

  template <class Dof>
  KOKKOS_FORCEINLINE_FUNCTION void interpolate(int q, const Dof& dof_at, State<V>& state) const {
    if constexpr (!Material::is_linear) {
      Vec3Of<V> slopes;
      state.value = 0;
      TENON_UNROLL
      for (int n = 0; n < Nodes; ++n) {
        if constexpr (Number<V>) state.value += basis(q, 0, n) * dof_at(n);
        for (int a = 0; a < 3; ++a) slopes[a] += basis(q, 1 + a, n) * dof_at(n);
      }
      if constexpr (Number<V>) {
        state.gradient = transpose(state.inverse) * slopes;
      } else {
        state.gradient = transpose(slopes) * state.inverse;
      }
    }
  }

  /// The derivative of the weighted flux along the reference axes, by one trial term.
  KOKKOS_FORCEINLINE_FUNCTION static Vec3Of<V> derivative(const State<V>& at, int component,
                                                          int term) {
    const auto seed = [&](int k) { return term < 3 ? at.inverse[term][k] : 0; };
    const auto pulled = [&](const Vec3Of<Dual>& flux) {
      return at.weight * (at.inverse * detail::vec_of([&](int k) { return flux[k].derivative; }));
    };
    if constexpr (Number<V>) {
      return pulled(Material::flux(Dual(at.value, term == 3 ? 1 : 0), detail::vec_of([&](int k) {
                                     return Dual(at.gradient[k], seed(k));
                                   })));
    } else {
      const Mat3Of<Dual> P = Material::flux(detail::vec_of([&](int c) {
        return detail::vec_of(
            [&](int k) { return Dual(at.gradient[c][k], c == component ? seed(k) : 0); });
      }));
      return {{pulled(P[0]), pulled(P[1]), pulled(P[2])}};
    }
  }

  /// Adds the entries of a node's rows, which have the same columns, in one column.
  KOKKOS_FORCEINLINE_FUNCTION void add(int row_node, int column, const V& entries) const {
    const Index row = Index{components} * row_node;
    const auto length = static_cast<int>(offsets[row + 1] - offsets[row]);
    const int* const own = columns + offsets[row];
    const int place = detail::first_at_least([&](int k) { return own[k]; }, 0, length - 1, column);
    for (int c = 0; c < components; ++c)
      Kokkos::atomic_add(values + offsets[row] + Index{c} * length + place,
                         detail::component(entries, c));
  }
};

/// For small scalar elements: a thread keeps a cell's matrix in registers.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION void add_cell(const P& p, int cell) {
  constexpr int vertices = decltype(p.shape)::functions;
  Vec3 corners[vertices];
  double dofs[P::nodes];
  TENON_UNROLL
  for (int v = 0; v < vertices; ++v) corners[v] = p.corner(cell, v);
  TENON_UNROLL
  for (int n = 0; n < P::nodes; ++n) dofs[n] = p.dof(cell, n);
  double K[P::nodes][P::nodes] = {};
  State<double> state;
  double ratio = 0;
  TENON_NO_UNROLL
  for (int q = 0; q < P::points; ++q) {
    if (vertices == 8 || q == 0)
      ratio = p.map(
          q, [&](int v) { return corners[v]; }, state.inverse);
    state.weight = ratio * p.weights[q];
    p.interpolate(
        q, [&](int n) { return dofs[n]; }, state);
    Vec3 D[P::terms];
    TENON_UNROLL
    for (int term = 0; term < P::terms; ++term) D[term] = P::derivative(state, 0, term);
    TENON_UNROLL
    for (int j = 0; j < P::nodes; ++j) {
      Vec3 flux;
      TENON_UNROLL
      for (int term = 0; term < P::terms; ++term) flux += p.trial(q, term, j) * D[term];
      TENON_UNROLL
      for (int k = 0; k < 3 * P::nodes; ++k)
        K[k / 3][j] += p.basis(q, 1 + k % 3, k / 3) * flux[k % 3];
    }
  }
  TENON_UNROLL
  for (int k = 0; k < P::nodes * P::nodes; ++k)
    p.add(p.node(cell, k / P::nodes), p.node(cell, k % P::nodes), K[k / P::nodes][k % P::nodes]);
}

/// For the others, a team takes several cells in three phases, with these in scratch.
template <class P>
struct TeamCells {
  using V = typename P::Value;
  static constexpr int side = P::components * P::nodes;
  static constexpr int seeds = P::components * P::terms;
  /// The nodes whose rows a thread sums at a time.
  static constexpr int run = side <= 30 ? P::nodes : P::nodes == 27 ? 9 : P::nodes == 125 ? 25 : 16;
  static constexpr int point_bytes = sizeof(State<V>) + seeds * sizeof(Vec3Of<V>);
  static constexpr int count = std::max(1, std::min(128 / side, 36000 / (P::points * point_bytes)));
  static constexpr int threads = (count * side + 31) / 32 * 32;

  State<V> states[count][P::points];
  Vec3Of<V> derivatives[count][P::points][seeds];
  /// The trial functions' terms, which differ between threads. Small ones come from constant
  /// memory.
  double trials[P::nodes <= 10 ? P::points * P::terms * P::nodes : 1];

  KOKKOS_FORCEINLINE_FUNCTION void add_column(const P& p, int k, int cell, int column,
                                              int first) const {
    const int node = column / P::components;
    const int component = column % P::components;
    V K[run] = {};
    const auto add_point = [&](int q) {
      Vec3Of<V> flux;
      TENON_UNROLL
      for (int term = 0; term < P::terms; ++term) {
        const double trial = P::nodes <= 10 ? trials[(q * P::terms + term) * P::nodes + node]
                                            : p.trial(q, term, node);
        flux += trial * derivatives[k][q][component * P::terms + term];
      }
      if constexpr (!Number<V>) flux = transpose(flux);
      TENON_UNROLL
      for (int e = 0; e < 3 * run; ++e)
        K[e / 3] += p.basis(q, 1 + e % 3, first + e / 3) * flux[e % 3];
    };
    // Unrolled, a small table's entries are operands of the instructions.
    if constexpr (P::nodes <= 10) {
      TENON_UNROLL
      for (int q = 0; q < P::points; ++q) add_point(q);
    } else {
      TENON_NO_UNROLL
      for (int q = 0; q < P::points; ++q) add_point(q);
    }
    TENON_UNROLL
    for (int i = 0; i < run; ++i)
      p.add(p.node(cell, first + i), P::components * p.node(cell, node) + component, K[i]);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const P& p, const detail::Team<DefaultExec>& team) {
    const int first = team.league_rank() * count;
    const int own = detail::min(int{count}, p.cells - first);
    const auto phase = [&](int tasks, const auto& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, tasks), body);
    };
    phase(own * P::points, [&](int task) {
      const int cell = first + task % own;
      const int q = task / own;
      State<V> state;
      state.weight = p.weights[q] * p.map(
                                        q, [&](int v) { return p.corner(cell, v); }, state.inverse);
      p.interpolate(
          q, [&](int n) { return p.dof(cell, n); }, state);
      states[task % own][q] = state;
    });
    if constexpr (P::nodes <= 10) {
      phase(P::points * P::terms * P::nodes, [&](int e) {
        trials[e] = p.trial(e / P::nodes / P::terms, e / P::nodes % P::terms, e % P::nodes);
      });
    }
    team.team_barrier();
    phase(own * P::points * seeds, [&](int task) {
      const int k = task / seeds / P::points;
      const int q = task / seeds % P::points;
      derivatives[k][q][task % seeds] =
          P::derivative(states[k][q], task % seeds / P::terms, task % P::terms);
    });
    team.team_barrier();
    phase(own * side, [&](int task) {
      for (int row = 0; row < P::nodes; row += run)
        add_column(p, task / side, first + task / side, task % side, row);
    });
  }
};

template <unsigned Resident, class P>
void by_threads(const P& p) {
  constexpr int width = detail::runs_on_host<DefaultExec> ? 1 : 64;
  Kokkos::parallel_for(
      "benchmark::atomics",
      Kokkos::RangePolicy<Kokkos::LaunchBounds<width, Resident / width>>(0, p.cells),
      KOKKOS_LAMBDA(int cell) { add_cell(p, cell); });
}

template <unsigned Resident, class P>
void by_teams(const P& p) {
  using Cells = TeamCells<P>;
  constexpr int level = detail::runs_on_host<DefaultExec> ? 1 : 0;
  Kokkos::TeamPolicy<Kokkos::LaunchBounds<Resident, 1>> policy(
      detail::divide_up(p.cells, int{Cells::count}),
      detail::runs_on_host<DefaultExec> ? 1 : Cells::threads);
  Kokkos::parallel_for(
      "benchmark::atomics", policy.set_scratch_size(level, Kokkos::PerTeam(sizeof(Cells))),
      KOKKOS_LAMBDA(const detail::Team<DefaultExec>& team) {
        static_cast<Cells*>(team.team_scratch(level).get_shmem(sizeof(Cells)))->add(p, team);
      });
}

/// The kernel gets so few registers that `Resident` threads fit on one core of a GPU.
template <unsigned Resident, class P>
double seconds_of(const P& p, const Vector& values) {
  return median_seconds(3, [&] {
    Kokkos::deep_copy(DefaultExec(), values, 0);
    if constexpr (P::components == 1 && P::nodes <= 10) {
      by_threads<Resident>(p);
    } else {
      by_teams<Resident>(p);
    }
  });
}

template <class Material, class V, int Vertices, int Nodes, int Points>
void time_cells(const char* figure, const Space& space, const Vector& u, const Matrix& expected) {
  const CellBlock& block = space.cells().front();
  const int order = space.element().order;
  // A constant form on tetrahedra takes the smallest exact rule.
  const auto rule = detail::make_quadrature(
      block.type, Material::is_linear && Vertices == 4 ? 2 * order - 2 : 2 * order);
  if (rule.weights.size() != Points) detail::fail("the rule has ", rule.weights.size(), " points");
  const Vector values("benchmark::values", expected.nnz());
  Problem<Material, V, Vertices, Nodes, Points> p{
      static_cast<int>(block.size()),
      space.mesh().coordinates().data(),
      block.nodes.data(),
      space.numbering().nodes.front().data(),
      u.data(),
      expected.graph.row_map.data(),
      expected.graph.entries.data(),
      values.data(),
      Table<Points, Vertices>(detail::tabulate_lagrange(block.type, 1, rule.points)),
      Table<Points, Nodes>(detail::tabulate_lagrange(block.type, order, rule.points)),
      {}};
  std::copy_n(rule.weights.begin(), Points, p.weights.data());
  constexpr unsigned fewest = Number<V> && Nodes <= 10 ? 64 : 256;
  double seconds = seconds_of<fewest>(p, values);
  if constexpr (!detail::runs_on_host<DefaultExec>) {
    // A small element's kernel can do with fewer registers.
    constexpr bool is_small = Nodes == 4 || (Nodes == 8 && !Number<V>);
    constexpr unsigned more = is_small ? 512 : 384;
    constexpr unsigned most = is_small ? 768 : 512;
    seconds = std::min({seconds, seconds_of<more>(p, values), seconds_of<most>(p, values)});
  }
  report(figure, 1e3 * seconds);
  require_close(figure, values, expected.values);
}

template <class Material, class V>
void time_any_cells(const char* figure, const Space& space, const Vector& u,
                    const Matrix& expected) {
  constexpr bool is_linear = Material::is_linear;
  const int nodes = space.restriction().dofs_per_element() / (Number<V> ? 1 : 3);
  if (nodes == 4)
    return time_cells < Material, V, 4, 4, is_linear ? 1 : 4 > (figure, space, u, expected);
  if (nodes == 10)
    return time_cells < Material, V, 4, 10, is_linear ? 4 : 14 > (figure, space, u, expected);
  if (nodes == 8) return time_cells<Material, V, 8, 8, 8>(figure, space, u, expected);
  if (nodes == 27) return time_cells<Material, V, 8, 27, 27>(figure, space, u, expected);
  if constexpr (Number<V>) {
    (nodes == 64 ? time_cells<Material, V, 8, 64, 64>
                 : time_cells<Material, V, 8, 125, 125>)(figure, space, u, expected);
  }
}

}  // namespace

void time_atomics(const Space& space, const Matrix& expected) {
  (space.element().components.count == 1
       ? time_any_cells<Linear, Scalar>
       : time_any_cells<Linear, Vec3>)("atomics", space, Vector("benchmark::u", space.num_dofs()),
                                       expected);
}

void time_jacobian_atomics(const Space& space, const Vector& u, const Matrix& expected) {
  (space.element().components.count == 1
       ? time_any_cells<Nonlinear, Scalar>
       : time_any_cells<Nonlinear, Vec3>)("jacobian_atomics", space, u, expected);
}

}  // namespace tenon::benchmark
