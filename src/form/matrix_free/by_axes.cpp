// The operator on hexahedra, by sum factorisation. An axis has N nodes and N points, so the values
// at the points define the function, and its slopes follow from them. A lane takes a line of N.
#include <cstring>
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

#include "stored_term.hpp"

namespace tenon::detail {
namespace {

template <int N>
struct AxisTables {
  /// (point, node), with the nodes in the order of their positions.
  double values[N][N];
  /// (point, point)
  double slopes[N][N];
};

/// From one line along x to the next. With 4, a GPU's lanes would share banks of scratch.
constexpr int line_pitch(int n) { return n == 4 ? 5 : n; }

/// One component's terms at the N³ points, in scratch.
template <int N>
struct Cube {
  static constexpr int pitch = line_pitch(N);
  static constexpr int size = N * N * pitch;

  /// (term, place)
  KernelView<double, 2> terms;

  /// Point k of one of the N² lines along an axis.
  template <int Along>
  KOKKOS_FORCEINLINE_FUNCTION static int place(int line, int k) {
    if (Along == 0) return line * pitch + k;
    if (Along == 1) return (line / N * N + k) * pitch + line % N;
    return (k * N + line / N) * pitch + line % N;
  }

  /// Sets a line of the term `to` to the matrix, or its transpose, times that of `from`.
  template <int Along, bool Transposed = false>
  KOKKOS_FORCEINLINE_FUNCTION void transform(const double (&matrix)[N][N], int line, int from,
                                             int to) const {
    double given[N];
    TENON_UNROLL
    for (int k = 0; k < N; ++k) given[k] = terms(from, place<Along>(line, k));
    TENON_UNROLL
    for (int i = 0; i < N; ++i) {
      double sum = 0;
      TENON_UNROLL
      for (int k = 0; k < N; ++k) sum += (Transposed ? matrix[k][i] : matrix[i][k]) * given[k];
      terms(to, place<Along>(line, i)) = sum;
    }
  }
};

/// One item's cubes, and the lanes that work on them.
template <int N>
struct Cubes {
  const Lanes<DefaultExec>& lanes;
  const AxisTables<N>& axis;
  /// (component, term, place)
  KernelView<double, 3> all;
  /// N², or 0 for a group that has no item.
  int lines;

  /// Calls `step(cube, line)` for all lines, once the step before is done.
  template <class Step>
  KOKKOS_FORCEINLINE_FUNCTION void each_line(const Step& step) const {
    lanes.sync();
    for (Index c = 0; c < all.extent(0); ++c) {
      const Cube<N> cube{all.subview(c, Kokkos::ALL, Kokkos::ALL)};
      lanes.share(lines, [&](int line) { step(cube, line); });
    }
  }

  /// From values at the nodes, in term 0, to all terms at the points.
  KOKKOS_FORCEINLINE_FUNCTION void interpolate() const {
    using Own = const Cube<N>&;
    each_line([&](Own cube, int line) { cube.template transform<0>(axis.values, line, 0, 0); });
    each_line([&](Own cube, int line) { cube.template transform<1>(axis.values, line, 0, 0); });
    each_line([&](Own cube, int line) {
      cube.template transform<2>(axis.values, line, 0, 0);
      cube.template transform<2>(axis.slopes, line, 0, 3);
    });
    each_line([&](Own cube, int line) {
      cube.template transform<0>(axis.slopes, line, 0, 1);
      cube.template transform<1>(axis.slopes, line, 0, 2);
    });
    lanes.sync();
  }

  /// Its transpose, for the terms that `shape` has.
  KOKKOS_FORCEINLINE_FUNCTION void test(const TensorShape& shape) const {
    using Own = const Cube<N>&;
    each_line([&](Own cube, int line) {
      cube.template transform<0, true>(axis.slopes, line, 1, 1);
      cube.template transform<1, true>(axis.slopes, line, 2, 2);
    });
    each_line([&](Own cube, int line) {
      cube.template transform<2, true>(axis.slopes, line, 3, 3);
      TENON_UNROLL
      for (int k = 0; k < N; ++k) {
        const int at = Cube<N>::template place<2>(line, k);
        const double slopes = cube.terms(1, at) + cube.terms(2, at) + cube.terms(3, at);
        cube.terms(0, at) = (shape.has(0) ? cube.terms(0, at) : 0) + (shape.has(1) ? slopes : 0);
      }
      cube.template transform<2, true>(axis.values, line, 0, 0);
    });
    each_line(
        [&](Own cube, int line) { cube.template transform<1, true>(axis.values, line, 0, 0); });
    each_line(
        [&](Own cube, int line) { cube.template transform<0, true>(axis.values, line, 0, 0); });
    lanes.sync();
  }
};

/// For `Diffusive` forms the shape is a constant: one component's gradients, and symmetric.
template <int N, bool Diffusive>
void apply_cubes(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                 const KernelView<const double>& x, const KernelView<double, 2>& out) {
  AxisTables<N> axis{};
  std::memcpy(&axis, stored.axis_tables.data(), sizeof(axis));
  const PointTensors tensors(stored);
  const TensorShape any_shape = stored.shape;
  const KernelView<const int> places = stored.places;
  const Index doubles = Index{any_shape.components} * basis_terms * Cube<N>::size;
  // The padding keeps a wave's groups in different banks of scratch.
  constexpr int layer = N * N;
  const Index padded = (doubles - layer + 15) / 16 * 16 + layer;
  const auto shape = TeamShape::of<DefaultExec>(Machine::of(exec), stored.piece.size, N * N,
                                                padded * Index{sizeof(double)});
  launch_for(
      "tenon::matrix_free::apply_by_axes", shape.policy(exec),
      KOKKOS_LAMBDA(const Team<DefaultExec>& team) {
        const TensorShape kept = Diffusive ? TensorShape{1, 1, basis_terms, true} : any_shape;
        const Worker<DefaultExec> worker(team, shape);
        const auto all = worker.scratch<double>("tenon::matrix_free::cubes")
                             .part(0, doubles)
                             .reshape(kept.components, basis_terms, Cube<N>::size);
        worker.for_each_item([&](int item, bool active) {
          const auto& lanes = worker.lanes();
          const Cubes<N> cubes{lanes, axis, all, active ? N * N : 0};
          for (int c = 0; c < kept.components; ++c) {
            lanes.share(
                cubes.lines * N, [&](int n) { return x(dofs.global.dof(dofs.nodes(item, n), c)); },
                [&](int n, double value) { all(c, 0, places(n)) = value; });
          }
          cubes.interpolate();
          lanes.share(cubes.lines, [&](int line) {
            TENON_UNROLL
            for (int k = 0; k < N; ++k) {
              const int at = Cube<N>::template place<2>(line, k);
              tensors.multiply(kept, item, k * N * N + line,
                               [&](int c, int a) -> double& { return all(c, a, at); });
            }
          });
          cubes.test(kept);
          for (int c = 0; c < kept.components; ++c) {
            lanes.share(cubes.lines * N,
                        [&](int n) { out(item, dofs.local.dof(n, c)) = all(c, 0, places(n)); });
          }
        });
      });
}

template <int N = 2>
void apply_any_size(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                    const KernelView<const double>& x, const KernelView<double, 2>& out) {
  if constexpr (N <= max_order) {
    if (stored.points > N * N * N) return apply_any_size<N + 1>(exec, stored, dofs, x, out);
  }
  const TensorShape& shape = stored.shape;
  if (shape.components == 1 && !shape.has(0) && shape.has(1) && shape.symmetric)
    return apply_cubes<N, true>(exec, stored, dofs, x, out);
  apply_cubes<N, false>(exec, stored, dofs, x, out);
}

/// At point i, of the polynomial that is 1 at point j and 0 at the others.
double slope_at(const std::vector<Position>& points, int i, int j) {
  double slope = i == j ? 0 : 1 / (points[j][0] - points[i][0]);
  for (int k = 0; k < std::ssize(points); ++k) {
    if (k == i || k == j) continue;
    const double gap = points[i][0] - points[k][0];
    slope = i == j ? slope + 1 / gap : slope * gap / (points[j][0] - points[k][0]);
  }
  return slope;
}

}  // namespace

void prepare_axes(const DefaultExec& exec, int order, int degree, StoredPiece& stored) {
  const std::vector<Position> points = make_quadrature(CellType::line, degree).points;
  const int n = order + 1;
  if (std::ssize(points) != n) return;
  const auto basis = tabulate_axis(order, points);
  stored.axis_tables.assign(basis.begin(), basis.begin() + Index{n} * n);
  for (int k = 0; k < n * n; ++k) stored.axis_tables.push_back(slope_at(points, k / n, k % n));
  std::vector<int> places;
  for (const auto& [x, y, z] : lattice(CellType::hexahedron, order))
    places.push_back((z * n + y) * line_pitch(n) + x);
  stored.places = to_device<int*>(exec, "tenon::matrix_free::places", places, places.size());
}

void apply_by_axes(const DefaultExec& exec, const StoredPiece& stored, const ItemDofs& dofs,
                   const KernelView<const double>& x, const KernelView<double, 2>& out) {
  apply_any_size(exec, stored, dofs, x, out);
}

}  // namespace tenon::detail
