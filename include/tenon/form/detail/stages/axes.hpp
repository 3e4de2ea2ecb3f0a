// Stage 6 by sum factorisation, for a block of the matrix of a hexahedron or a quadrilateral.
//
// The test functions go layer by layer along z. For one layer, and each layer of trial functions,
// the sums along z leave a *plane* of points with 3 × 3 entries each: a function's terms are then
// its slope along x, its slope along y, and the rest. Each column follows from its plane.
#pragma once

#include <tenon/form/detail/rule.hpp>

namespace tenon::detail {

inline constexpr int plane_entries = 9;

/// Calls `store(plane, entry, sum)` for one point of `Planes` planes, from `tensor(point along z,
/// entry)`. They are those of the trial layers from `first_trial` on. Any past the last repeat it.
template <class Real, int Planes, class Tensor, class Store>
TENON_INLINE void sum_along_z(const Axes& axes, const TermRange& term_range, int test_layer,
                              int first_trial, const Tensor& tensor, const Store& store) {
  const auto points = static_cast<int>(axes.along_z.extent(1));
  const auto layers = static_cast<int>(axes.along_z.extent(2));
  const auto basis = [&](int kind, int q, int layer) {
    return axes.along_z.reshape(axes.along_z.size())((kind * points + q) * layers +
                                                     min(layer, layers - 1));
  };
  Real sums[Planes][plane_entries] = {};
  TENON_NO_UNROLL
  for (int q = 0; q < points; ++q) {
    // By plane: (the test's kind, the trial's kind).
    double factors[Planes][2][2];
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < 4 * Planes; ++k)
      factors[k / 4][k / 2 % 2][k % 2] =
          basis(k / 2 % 2, q, test_layer) * basis(k % 2, q, first_trial + k / 4);
    term_range.each([&](int a, int b) {
      const Real& entry = tensor(q, TermRange::entry(a, b));
      TENON_UNROLL_ALWAYS
      for (int p = 0; p < Planes; ++p)
        sums[p][3 * min(b, 2) + min(a, 2)] += factors[p][a == 2 ? 1 : 0][b == 2 ? 1 : 0] * entry;
    });
  }
  repeat<Planes>([&](int p) { repeat<plane_entries>([&](int e) { store(p, e, sums[p][e]); }); });
}

/// Sets `sums`, which is (y, x) in the test layer, to the column of the trial function at (`x`,
/// `y`), from `plane(point, entry)`. An axis has `N` nodes, and as many points if it `IsSquare`.
template <bool IsSquare, class Real, int N, class Plane>
TENON_INLINE void sum_in_plane(const Axes& axes, int x, int y, const Plane& plane,
                               Real (&sums)[N][N]) {
  constexpr bool unrolls_y = IsSquare && N == 3 && !runs_on_host<DefaultExec>;
  const int points = IsSquare ? N : static_cast<int>(axes.basis.extent(1));
  const auto basis = axes.basis.reshape(2, points, N);
  repeat<N * N>([&](int k) { sums[k / N][k % N] = 0; });
  const auto add_line = [&](int qy) {
    // What multiplies the test functions' values along y, and their slopes.
    Real lines[2][N] = {};
    const auto add_point = [&](int qx) {
      const double trial[] = {basis(1, qx, x) * basis(0, qy, y), basis(0, qx, x) * basis(1, qy, y),
                              basis(0, qx, x) * basis(0, qy, y)};
      const Vec3Of<Real> flux = vec_of([&](int a) -> Real {
        const int q = qy * points + qx;
        return trial[0] * plane(q, a) + trial[1] * plane(q, 3 + a) + trial[2] * plane(q, 6 + a);
      });
      TENON_UNROLL_ALWAYS
      for (int i = 0; i < N; ++i) {
        const auto test = [&](int k) { return IsSquare ? axes.fixed[k][qx][i] : basis(k, qx, i); };
        lines[0][i] = lines[0][i] + test(1) * flux[0] + test(0) * flux[2];
        lines[1][i] += test(0) * flux[1];
      }
    };
    repeat<IsSquare ? N : 0>(add_point, points);
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < N * N; ++k) {
      const auto test = [&](int i) {
        return unrolls_y ? axes.fixed[i][qy][k / N] : basis(i, qy, k / N);
      };
      sums[k / N][k % N] =
          sums[k / N][k % N] + test(0) * lines[0][k % N] + test(1) * lines[1][k % N];
    }
  };
  repeat<unrolls_y ? N : 0>(add_line, points);
}

}  // namespace tenon::detail
