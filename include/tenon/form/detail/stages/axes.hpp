// Stage 6 by sum factorisation, for a block of the matrix of a hexahedron or a quadrilateral.
//
// The test functions go layer by layer along z. For one layer, and each layer of trial functions,
// the sums along z leave a *plane* of points with 3 × 3 entries each: a function's terms are then
// its slope along x, its slope along y, and the rest. Each column follows from its plane.
#pragma once

#include <tenon/form/detail/rule.hpp>

namespace tenon::detail {

inline constexpr int plane_entries = 9;

/// Calls `store(entry, sum)` for one point of a plane, from `tensor(point along z, entry)`.
template <class Real, class Tensor, class Store>
TENON_INLINE void sum_along_z(const Axes& axes, const Joins& joins, int test_layer, int trial_layer,
                              const Tensor& tensor, const Store& store) {
  Real sums[plane_entries] = {};
  TENON_NO_UNROLL
  for (int q = 0; q < axes.along_z.extent(1); ++q) {
    const double test[] = {axes.along_z(0, q, test_layer), axes.along_z(1, q, test_layer)};
    const double trial[] = {axes.along_z(0, q, trial_layer), axes.along_z(1, q, trial_layer)};
    joins.each([&](int a, int b) {
      sums[3 * min(b, 2) + min(a, 2)] +=
          test[a == 2 ? 1 : 0] * trial[b == 2 ? 1 : 0] * tensor(q, Joins::entry(a, b));
    });
  }
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < plane_entries; ++k) store(k, sums[k]);
}

/// Calls `store(place in the layer, sum)` for the column of the trial function at (`x`, `y`), from
/// `plane(point, entry)`. An axis has `N` nodes, and as many points if it `IsSquare`.
template <class Real, int N, bool IsSquare, class Plane, class Store>
TENON_INLINE void sum_in_plane(const Axes& axes, int x, int y, const Plane& plane,
                               const Store& store) {
  const int points = IsSquare ? N : static_cast<int>(axes.basis.extent(1));
  const auto basis = axes.basis.reshape(2, points, N);
  Real sums[N][N] = {};
  TENON_NO_UNROLL
  for (int qy = 0; qy < points; ++qy) {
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
    if constexpr (IsSquare) {
      TENON_UNROLL_ALWAYS
      for (int qx = 0; qx < N; ++qx) add_point(qx);
    } else {
      for (int qx = 0; qx < points; ++qx) add_point(qx);
    }
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < N * N; ++k) {
      Real& sum = sums[k / N][k % N];
      sum = sum + basis(0, qy, k / N) * lines[0][k % N] + basis(1, qy, k / N) * lines[1][k % N];
    }
  }
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < N * N; ++k) store(k, sums[k / N][k % N]);
}

}  // namespace tenon::detail
