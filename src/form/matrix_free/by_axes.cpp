// The operator on hexahedra, by sum factorisation. An axis has N nodes and N points, so the values
// at the points define the function, and its slopes follow from them. A lane takes a line of N.
#include <cstring>
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>

#include "product.hpp"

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
  KernelView<UnitReal, 2> terms;

  /// Point k of one of the N² lines along an axis.
  template <int Along>
  TENON_INLINE static int place(int line, int k) {
    if (Along == 0) return line * pitch + k;
    if (Along == 1) return (line / N * N + k) * pitch + line % N;
    return (k * N + line / N) * pitch + line % N;
  }

  /// Sets a line of the term `to` to the matrix, or its transpose, times that of `from`.
  template <int Along, bool Transposed = false>
  TENON_INLINE void transform(const double (&matrix)[N][N], int line, int from, int to) const {
    UnitReal given[N];
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < N; ++k) given[k] = terms(from, place<Along>(line, k));
    TENON_UNROLL_ALWAYS
    for (int i = 0; i < N; ++i) {
      UnitReal sum = (Transposed ? matrix[0][i] : matrix[i][0]) * given[0];
      TENON_UNROLL_ALWAYS
      for (int k = 1; k < N; ++k) sum += (Transposed ? matrix[k][i] : matrix[i][k]) * given[k];
      terms(to, place<Along>(line, i)) = sum;
    }
  }
};

template <int N, int Usual>
struct AxesProduct {
  /// As for TeamShape::policy.
  static constexpr unsigned resident = max_team_lanes;

  StoredProduct product;
  AxisTables<N> axis;
  KernelView<const int> places;

  template <class AnyLanes>
  TENON_INLINE void operator()(const AnyLanes& lanes, int unit, bool is_active,
                               const KernelView<UnitReal>& scratch) const {
    constexpr int v = value_term;
    using Own = const Cube<N>&;
    const TensorShape kept = TensorShape::usual_or<Usual>(product.shape);
    const auto all = scratch.part(0, kept.components * basis_terms * Cube<N>::size)
                         .reshape(kept.components, basis_terms, Cube<N>::size);
    // A group of lanes that has no item must still reach each sync.
    const int lines = is_active ? N * N : 0;
    const auto each_line = [&](const auto& step) {
      lanes.sync();
      TENON_KEEP_LOOP
      for (int c = 0; c < kept.components; ++c) {
        const Cube<N> cube{all.subview(c, Kokkos::ALL, Kokkos::ALL)};
        lanes.share(lines, [&](int line) { step(cube, line); });
      }
    };
    for (int c = 0; c < kept.components; ++c) {
      lanes.share(
          lines * N, [&](int n) { return product.load(unit, n, c); },
          [&](int n, const UnitReal& value) { all(c, v, places(n)) = value; });
    }
    // From values at the nodes to all terms at the points.
    each_line([&](Own cube, int line) { cube.template transform<0>(axis.values, line, v, v); });
    each_line([&](Own cube, int line) { cube.template transform<1>(axis.values, line, v, v); });
    each_line([&](Own cube, int line) {
      cube.template transform<2>(axis.values, line, v, v);
      cube.template transform<2>(axis.slopes, line, v, 2);
    });
    each_line([&](Own cube, int line) {
      cube.template transform<0>(axis.slopes, line, v, 0);
      cube.template transform<1>(axis.slopes, line, v, 1);
    });
    lanes.sync();
    lanes.share(lines, [&](int line) {
      const auto own = product.tensors_of(unit * unit_items);
      TENON_UNROLL
      for (int k = 0; k < N; ++k) {
        const int at = Cube<N>::template place<2>(line, k);
        product.multiply<UnitReal, Usual>(own, k * N * N + line,
                                          [&](int c, int a) -> UnitReal& { return all(c, a, at); });
      }
    });
    // And back, by the transposes.
    each_line([&](Own cube, int line) {
      cube.template transform<0, true>(axis.slopes, line, 0, 0);
      cube.template transform<1, true>(axis.slopes, line, 1, 1);
    });
    each_line([&](Own cube, int line) {
      cube.template transform<2, true>(axis.slopes, line, 2, 2);
      TENON_UNROLL
      for (int k = 0; k < N; ++k) {
        const int at = Cube<N>::template place<2>(line, k);
        const UnitReal slopes = cube.terms(0, at) + cube.terms(1, at) + cube.terms(2, at);
        cube.terms(v, at) = kept.has_value ? cube.terms(v, at) + slopes : slopes;
      }
      cube.template transform<2, true>(axis.values, line, v, v);
    });
    each_line(
        [&](Own cube, int line) { cube.template transform<1, true>(axis.values, line, v, v); });
    each_line(
        [&](Own cube, int line) { cube.template transform<0, true>(axis.values, line, v, v); });
    lanes.sync();
    const int end = min(int{unit_items}, product.items() - unit * unit_items);
    for (int c = 0; c < kept.components; ++c)
      lanes.share(lines * N,
                  [&](int n) { product.store(unit, n, c, all(c, v, places(n)), 0, end); });
  }
};

template <int N, int Usual>
void apply_cubes(const DefaultExec& exec, const StoredPiece& stored, const StoredProduct& product) {
  AxesProduct<N, Usual> body{product, {}, stored.places};
  std::memcpy(&body.axis, stored.axis_tables.data(), sizeof(body.axis));
  // The padding keeps a wave's groups in different banks of scratch.
  constexpr int layer = N * N;
  const Index size = Index{stored.shape.components} * basis_terms * Cube<N>::size;
  for_each_unit("tenon::matrix_free::apply_by_axes", exec, product.items(), layer,
                (size - layer + 15) / 16 * 16 + layer, body);
}

template <int N = 2>
void apply_any_size(const DefaultExec& exec, const StoredPiece& stored,
                    const StoredProduct& product) {
  if constexpr (N <= max_order) {
    if (product.points.size() > Index{N} * N * N)
      return apply_any_size<N + 1>(exec, stored, product);
  }
  const int usual = stored.shape.usual();
  (usual == 1   ? apply_cubes<N, 1>
   : usual == 3 ? apply_cubes<N, 3>
                : apply_cubes<N, 0>)(exec, stored, product);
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
  if (std::ssize(points) != n || order == 0) return;
  const auto basis = tabulate_axis(order, points);
  stored.axis_tables.assign(basis.begin(), basis.begin() + Index{n} * n);
  for (int k = 0; k < n * n; ++k) stored.axis_tables.push_back(slope_at(points, k / n, k % n));
  std::vector<int> places;
  for (const auto& [x, y, z] : lattice(CellType::hexahedron, order))
    places.push_back((z * n + y) * line_pitch(n) + x);
  stored.places = to_device<int*>(exec, "tenon::matrix_free::places", places, places.size());
}

void apply_by_axes(const DefaultExec& exec, const StoredPiece& stored,
                   const StoredProduct& product) {
  apply_any_size(exec, stored, product);
}

}  // namespace tenon::detail
