// The operator on hexahedra, by sum factorisation. An axis has N nodes and N points, so the values
// at the points define the function, and its slopes follow from them. A lane takes a line of N.
#include "product.hpp"

namespace tenon::detail {
namespace {

/// One component's terms at the N³ points, in scratch.
template <int N>
struct Cube {
  /// From one line along x to the next. With 4, a GPU's lanes would share banks of scratch.
  static constexpr int pitch = N + (N == 4 ? 1 : 0);
  static constexpr int size = N * N * pitch;

  /// (term, place)
  KernelView<UnitReal, 2> terms;

  /// Point k of one of the N² lines along an axis.
  TENON_INLINE static int place(int along, int line, int k) {
    if (along == 0) return line * pitch + k;
    if (along == 1) return (line / N * N + k) * pitch + line % N;
    return (k * N + line / N) * pitch + line % N;
  }

  /// Sets a line of the term `to` to `matrix(i, k)` times that of `from`.
  template <class Matrix>
  TENON_INLINE void transform(const Matrix& matrix, int along, int line, int from, int to) const {
    UnitReal given[N];
    repeat<N>([&](int k) { given[k] = terms(from, place(along, line, k)); });
    repeat<N>([&](int i) {
      UnitReal sum = matrix(i, 0) * given[0];
      repeat<N - 1>([&](int k) { sum += matrix(i, k + 1) * given[k + 1]; });
      terms(to, place(along, line, i)) = sum;
    });
  }
};

template <int N, int Usual>
struct AxesProduct {
  /// As for TeamShape::policy.
  static constexpr unsigned resident = max_team_lanes;

  StoredProduct product;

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
    const auto items = items_of(product, unit);
    const auto place_of = [&](int node) {
      const unsigned place = product.axes.place_of(node);
      return place + place / N * (Cube<N>::pitch - N);
    };
    for (int c = 0; c < kept.components; ++c) {
      lanes.share(
          lines * N, [&](int n) { return gather(product.x, items, n, c); },
          [&](int n, const UnitReal& value) { all(c, v, place_of(n)) = value; });
    }
    // From values at the nodes to all terms at the points.
    const auto values = [&](int i, int k) { return product.axes.fixed[0][i][k]; };
    const auto slopes = [&](int i, int k) { return product.axes.fixed[1][i][k]; };
    each_line([&](Own cube, int line) { cube.transform(values, 0, line, v, v); });
    each_line([&](Own cube, int line) { cube.transform(values, 1, line, v, v); });
    each_line([&](Own cube, int line) {
      cube.transform(values, 2, line, v, v);
      cube.transform(slopes, 2, line, v, 2);
    });
    each_line([&](Own cube, int line) {
      repeat<2>([&](int a) { cube.transform(slopes, a, line, v, a); });
    });
    lanes.sync();
    lanes.share(lines, [&](int line) {
      const auto own = product.tensors_of(unit * unit_items);
      for (int k = 0; k < N; ++k) {
        const int at = Cube<N>::place(2, line, k);
        multiply<UnitReal, Usual>(product, own, k * N * N + line,
                                  [&](int c, int a) -> UnitReal& { return all(c, a, at); });
      }
    });
    // And back, by the transposes.
    const auto values_back = [&](int i, int k) { return values(k, i); };
    const auto slopes_back = [&](int i, int k) { return slopes(k, i); };
    each_line([&](Own cube, int line) {
      repeat<2>([&](int a) { cube.transform(slopes_back, a, line, a, a); });
    });
    each_line([&](Own cube, int line) {
      cube.transform(slopes_back, 2, line, 2, 2);
      for (int k = 0; k < N; ++k) {
        const int at = Cube<N>::place(2, line, k);
        const UnitReal sum = cube.terms(0, at) + cube.terms(1, at) + cube.terms(2, at);
        cube.terms(v, at) = kept.has_value ? cube.terms(v, at) + sum : sum;
      }
      cube.transform(values_back, 2, line, v, v);
    });
    each_line([&](Own cube, int line) { cube.transform(values_back, 1, line, v, v); });
    each_line([&](Own cube, int line) { cube.transform(values_back, 0, line, v, v); });
    lanes.sync();
    const int end = min(int{unit_items}, product.size() - unit * unit_items);
    for (int c = 0; c < kept.components; ++c)
      lanes.share(lines * N,
                  [&](int n) { store(product, unit, n, c, all(c, v, place_of(n)), 0, end); });
  }
};

template <int N = 2>
void apply_cubes(const DefaultExec& exec, const StoredProduct& product) {
  if constexpr (N <= max_order) {
    if (product.axes.basis.extent(2) > N) return apply_cubes<N + 1>(exec, product);
  }
  // The padding keeps a wave's groups in different banks of scratch.
  constexpr int layer = N * N;
  const Index size = Index{product.shape.components} * basis_terms * Cube<N>::size;
  product.shape.with_usual([&](auto usual) {
    for_each_unit("tenon::matrix_free::apply_by_axes", exec, layer,
                  (size - layer + 15) / 16 * 16 + layer, AxesProduct<N, usual()>{product});
  });
}

}  // namespace

void apply_by_axes(const DefaultExec& exec, const StoredProduct& product) {
  apply_cubes(exec, product);
}

}  // namespace tenon::detail
