// A user's element kernels for -Δu = 1. Each adds to a matrix and a vector that start as zeros.
#pragma once

#include <tenon/compat/kokkos.hpp>

#include "users_mesh.hpp"

#ifdef TENON_DEVICE_PASS
#define UNROLLED _Pragma("unroll")
#define SIMD_LOOP UNROLLED
#elif defined(__NVCC__) || !defined(_OPENMP)
#define UNROLLED
#define SIMD_LOOP
#else
// Without these, g++ 12 vectorises the wrong loops, and the hexahedron takes several times as long.
#define UNROLLED _Pragma("GCC unroll 16")
#define SIMD_LOOP _Pragma("omp simd")
#endif

namespace tenon::benchmark {

/// Replaces the Jacobian's columns by the rows of its inverse, and returns |det|.
KOKKOS_FORCEINLINE_FUNCTION double invert(double (&J)[3][3]) {
  double cross[3][3];
  UNROLLED
  for (int k = 0; k < 9; ++k) {
    const int a = (k / 3 + 1) % 3;
    const int b = (k / 3 + 2) % 3;
    cross[k / 3][k % 3] =
        J[a][(k + 1) % 3] * J[b][(k + 2) % 3] - J[a][(k + 2) % 3] * J[b][(k + 1) % 3];
  }
  const double det = J[0][0] * cross[0][0] + J[0][1] * cross[0][1] + J[0][2] * cross[0][2];
  const double inverse = 1 / det;
  UNROLLED
  for (int k = 0; k < 9; ++k) J[k / 3][k % 3] = cross[k / 3][k % 3] * inverse;
  return detail::fabs(det);
}

/// With this, a GPU's compiler drops the sums of the upper triangle. A CPU's SIMD takes whole rows.
template <int N>
KOKKOS_FORCEINLINE_FUNCTION void mirror(double (&K)[N][N]) {
  UNROLLED
  for (int a = 0; a < N; ++a) {
    UNROLLED
    for (int b = 0; b < a; ++b) K[b][a] = K[a][b];
  }
}

/// The trilinear basis at 2 × 2 × 2 Gauss points.
struct Q1Tables {
  /// (point, node) and (point, axis, node).
  double value[8][8] = {};
  double slope[8][3][8] = {};
  /// (node, axis, point).
  double slope_by_point[8][3][8] = {};

  KOKKOS_FUNCTION constexpr Q1Tables() {
    constexpr double near = 0.7886751345948129;  // (1 + 1/√3) / 2
    for (int q = 0; q < 8; ++q) {
      for (int a = 0; a < 8; ++a) {
        double line[3] = {};
        for (int k = 0; k < 3; ++k) line[k] = ((a ^ q) >> k & 1) == 0 ? near : 1 - near;
        value[q][a] = line[0] * line[1] * line[2];
        for (int k = 0; k < 3; ++k) {
          slope[q][k][a] = (2 * (a >> k & 1) - 1) * line[(k + 1) % 3] * line[(k + 2) % 3];
          slope_by_point[a][k][q] = slope[q][k][a];
        }
      }
    }
  }
};

struct HexQ1 {
  static constexpr int size = 8;
  UsersMesh mesh;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int e, double (&K)[8][8], double (&f)[8]) const {
    constexpr Q1Tables basis;
    double x[8][3];
    UNROLLED
    for (int a = 0; a < 8; ++a) {
      for (int k = 0; k < 3; ++k) x[a][k] = mesh.coordinates(mesh.nodes(e, a), k);
    }
    double jacobians[9][8];
    UNROLLED
    for (int k = 0; k < 9; ++k) {
      SIMD_LOOP
      for (int q = 0; q < 8; ++q) {
        double sum = 0;
        UNROLLED
        for (int a = 0; a < 8; ++a) sum += basis.slope_by_point[a][k / 3][q] * x[a][k % 3];
        jacobians[k][q] = sum;
      }
    }
    // By point: the weight, and the weight times J⁻¹J⁻ᵀ.
    double weight[8];
    double metric[3][3][8];
    TENON_UNROLL
    for (int q = 0; q < 8; ++q) {
      double J[3][3];
      UNROLLED
      for (int k = 0; k < 9; ++k) J[k / 3][k % 3] = jacobians[k][q];
      weight[q] = invert(J) / 8;
      UNROLLED
      for (int k = 0; k < 9; ++k) {
        const int a = k / 3;
        const int b = k % 3;
        metric[a][b][q] = weight[q] * (J[a][0] * J[b][0] + J[a][1] * J[b][1] + J[a][2] * J[b][2]);
      }
    }
    UNROLLED
    for (int a = 0; a < 8; ++a) {
      const auto& own = basis.slope_by_point[a];
      double flux[3][8];
      UNROLLED
      for (int r = 0; r < 3; ++r) {
        SIMD_LOOP
        for (int q = 0; q < 8; ++q) {
          flux[r][q] = metric[r][0][q] * own[0][q] + metric[r][1][q] * own[1][q] +
                       metric[r][2][q] * own[2][q];
        }
      }
      SIMD_LOOP
      for (int b = 0; b < 8; ++b) {
        double along_x = 0;
        double along_y = 0;
        double along_z = 0;
        UNROLLED
        for (int q = 0; q < 8; ++q) {
          along_x += flux[0][q] * basis.slope[q][0][b];
          along_y += flux[1][q] * basis.slope[q][1][b];
          along_z += flux[2][q] * basis.slope[q][2][b];
        }
        K[a][b] += along_x + along_y + along_z;
        f[b] += weight[a] * basis.value[a][b];
      }
    }
    mirror(K);
  }
};

/// Quadratic on straight sides, with 4 points.
struct TetP2 {
  static constexpr int size = 10;
  UsersMesh mesh;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int e, double (&K)[10][10], double (&f)[10]) const {
    constexpr double far = 0.1381966011250105;  // (5 - √5) / 20
    double J[3][3];
    UNROLLED
    for (int k = 0; k < 9; ++k) {
      J[k / 3][k % 3] = mesh.coordinates(mesh.nodes(e, 1 + k / 3), k % 3) -
                        mesh.coordinates(mesh.nodes(e, 0), k % 3);
    }
    const double weight = invert(J) / 24;
    const auto slope = [&](int a, int k) {
      return a > 0 ? J[a - 1][k] : -(J[0][k] + J[1][k] + J[2][k]);
    };
    UNROLLED
    for (int q = 0; q < 4; ++q) {
      const auto share = [&](int a) { return a == q ? 1 - 3 * far : far; };
      double gradient[3][10];
      UNROLLED
      for (int b = 0; b < 4; ++b) {
        for (int k = 0; k < 3; ++k) gradient[k][b] = (4 * share(b) - 1) * slope(b, k);
        f[b] += weight * share(b) * (2 * share(b) - 1);
        UNROLLED
        for (int a = 0; a < b; ++a) {
          const int edge = 4 + b * (b - 1) / 2 + a;
          for (int k = 0; k < 3; ++k) {
            gradient[k][edge] = 4 * (share(a) * slope(b, k) + share(b) * slope(a, k));
          }
          f[edge] += weight * 4 * share(a) * share(b);
        }
      }
      UNROLLED
      for (int a = 0; a < 10; ++a) {
        UNROLLED
        for (int b = 0; b <= a; ++b) {
          for (const auto& along : gradient) K[a][b] += weight * along[a] * along[b];
        }
      }
    }
    mirror(K);
  }
};

}  // namespace tenon::benchmark
