// The matrices of trilinear hexahedra and linear tetrahedra in closed form, for a tensor that joins
// only gradients and holds in the whole cell. `Real` is a double on a GPU and a Wide on a CPU.
#pragma once

#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/mesh.hpp>

// Every index below must become a constant. With a sanitizer, that takes minutes to compile.
#if defined(TENON_HAS_GPU) || defined(__SANITIZE_ADDRESS__) || defined(__clang__)
#define TENON_FLATTEN TENON_UNROLL
#else
#define TENON_FLATTEN _Pragma("GCC unroll 72")
#endif

namespace tenon::detail {

/// Whether the forms here give what the rule of this degree gives.
inline bool has_closed_form(const CellBlock& block, int order, int degree) {
  return block.order == 1 && order == 1 &&
         (block.type == CellType::tetrahedron ||
          (block.type == CellType::hexahedron && degree / 2 == 1));
}

KOKKOS_FORCEINLINE_FUNCTION double magnitude(double a) { return fabs(a); }
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return a < b ? a : b; }

template <class Real>
struct Soundness {
  /// Above 0 unless the cell is flat or tangled.
  Real volume;
  /// Finite if the matrix is.
  Real sum;
};

/// Sets `turned(a, b)` to |det J| J⁻¹ `tensor` J⁻ᵀ, times `scale`. Returns det J.
template <class Real, class Vector, class Turned>
KOKKOS_FORCEINLINE_FUNCTION Real turn_by_cofactors(const Vector (&tangent)[3],
                                                   const Vector (&tensor)[3], double scale,
                                                   const Turned& turned) {
  const Vector cofactor[] = {cross(tangent[1], tangent[2]), cross(tangent[2], tangent[0]),
                             cross(tangent[0], tangent[1])};
  const Real volume = dot(cofactor[0], tangent[0]);
  const Real weight = scale / magnitude(volume);
  TENON_FLATTEN
  for (int a = 0; a < 3; ++a) {
    const Vector test = weight * cofactor[a];
    const Vector flux = test[0] * tensor[0] + test[1] * tensor[1] + test[2] * tensor[2];
    TENON_FLATTEN
    for (int b = 0; b < 3; ++b) turned(a, b) = dot(flux, cofactor[b]);
  }
  return volume;
}

/// Both take each vertex but the first as `offset(vertex)` from the first, and the rows of the
/// tensor along x, y and z. They call `store(row, column, value)`.
template <class Real, class Vector, class Offset, class Store>
KOKKOS_FORCEINLINE_FUNCTION Soundness<Real> tetrahedron_matrix(const Offset& offset,
                                                               const Vector (&tensor)[3],
                                                               const Store& store) {
  const Vector tangent[] = {offset(1), offset(2), offset(3)};
  Real matrix[4][4];
  const Real volume = turn_by_cofactors<Real>(
      tangent, tensor, 1.0 / 6, [&](int a, int b) -> Real& { return matrix[1 + a][1 + b]; });
  TENON_FLATTEN
  for (int i = 1; i < 4; ++i) matrix[i][0] = 0.0 - matrix[i][1] - matrix[i][2] - matrix[i][3];
  TENON_FLATTEN
  for (int j = 0; j < 4; ++j) matrix[0][j] = 0.0 - matrix[1][j] - matrix[2][j] - matrix[3][j];
  TENON_FLATTEN
  for (int k = 0; k < 16; ++k) store(k / 4, k % 4, matrix[k / 4][k % 4]);
  return {magnitude(volume), matrix[0][0]};
}

// On the cube from -1 to 1, the numbers 0 to 7 stand for corners, for Gauss points and for
// monomials alike: bit k gives the side along axis k, or its power. A corner's basis function is
// the sum of the 8 monomials, each with its sign at that corner, over 8.

/// From values by corner to their sums with the signs of each monomial. `Back` is the transpose.
template <bool Back = false, class T>
KOKKOS_FORCEINLINE_FUNCTION void sum_with_signs(T (&values)[max_vertices]) {
  TENON_FLATTEN
  for (int k = 0; k < 3 * max_vertices; ++k) {
    const int low = k % max_vertices;
    const int high = low | 1 << k / max_vertices;
    if (low == high) continue;
    const T sum = values[low] + values[high];
    const T difference = Back ? values[low] - values[high] : values[high] - values[low];
    values[low] = Back ? difference : sum;
    values[high] = Back ? sum : difference;
  }
}

/// The size of a monomial's slope at the Gauss points, which lie at ±1/√3.
KOKKOS_FORCEINLINE_FUNCTION constexpr double slope_size(int monomial) {
  if (monomial == 7) return 1.0 / 3;
  return (monomial & (monomial - 1)) == 0 ? 1 : 0.57735026918962576451;
}

/// The tangent along `axis` at point `q`, from the map's monomials times their slope sizes.
template <class Vector>
KOKKOS_FORCEINLINE_FUNCTION Vector tangent_at(const Vector (&shape)[max_vertices], int axis,
                                              int q) {
  const int own = 1 << axis;
  const int next = 1 << (axis + 1) % 3;
  const int last = 1 << (axis + 2) % 3;
  const auto along = [&](int bit, const Vector& a, const Vector& b) {
    return (q & bit) != 0 ? a + b : a - b;
  };
  return along(last, along(next, shape[own], shape[own | next]),
               along(next, shape[own | last], shape[7]));
}

/// The matrix entry between two monomials. `moments` are the tensors' sums with signs.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION Real monomial_entry(const Real (&moments)[9][max_vertices], int test,
                                                int trial) {
  Real sum = -0.0;  // Adding to this is no work.
  TENON_FLATTEN
  for (int k = 0; k < 9; ++k) {
    const int a = 1 << k / 3;
    const int b = 1 << k % 3;
    if ((test & a) != 0 && (trial & b) != 0) sum = sum + moments[k][test ^ a ^ trial ^ b];
  }
  return slope_size(test) * slope_size(trial) * sum;
}

template <class Real, class Vector, class Offset, class Store>
KOKKOS_FORCEINLINE_FUNCTION Soundness<Real> hexahedron_matrix(const Offset& offset,
                                                              const Vector (&tensor)[3],
                                                              const Store& store) {
  Vector shape[max_vertices] = {};
  TENON_FLATTEN
  for (int v = 1; v < max_vertices; ++v) shape[v] = offset(v);
  sum_with_signs(shape);
  TENON_FLATTEN
  for (int m = 1; m < max_vertices; ++m) shape[m] = slope_size(m) * shape[m];
  const Real central = dot(cross(shape[1], shape[2]), shape[4]);

  Soundness<Real> found{1.0, 0.0};
  Real moments[9][max_vertices];
  TENON_FLATTEN
  for (int q = 0; q < max_vertices; ++q) {
    const Vector tangent[] = {tangent_at(shape, 0, q), tangent_at(shape, 1, q),
                              tangent_at(shape, 2, q)};
    // The map, the test function and the trial function each lack a factor of 1/8.
    const Real volume = turn_by_cofactors<Real>(
        tangent, tensor, 1.0 / 512, [&](int a, int b) -> Real& { return moments[3 * a + b][q]; });
    found.volume = smaller(found.volume, volume * central);
  }
  TENON_FLATTEN
  for (auto& own : moments) {
    sum_with_signs(own);
    found.sum = found.sum + own[0];
  }

  // (trial corner, test monomial)
  Real columns[max_vertices][max_vertices];
  TENON_FLATTEN
  for (int test = 0; test < max_vertices; ++test) {
    Real row[max_vertices];
    TENON_FLATTEN
    for (int trial = 0; trial < max_vertices; ++trial)
      row[trial] = monomial_entry(moments, test, trial);
    if (test > 0) sum_with_signs<true>(row);
    TENON_FLATTEN
    for (int j = 0; j < max_vertices; ++j) columns[j][test] = row[j];
  }
  TENON_FLATTEN
  for (int j = 0; j < max_vertices; ++j) {
    sum_with_signs<true>(columns[j]);
    TENON_FLATTEN
    for (int i = 0; i < max_vertices; ++i) store(i, j, columns[j][i]);
  }
  return found;
}

template <int Nodes, class Real, class Vector, class Offset, class Store>
KOKKOS_FORCEINLINE_FUNCTION Soundness<Real> first_order_matrix(const Offset& offset,
                                                               const Vector (&tensor)[3],
                                                               const Store& store) {
  if constexpr (Nodes == max_vertices) {
    return hexahedron_matrix<Real>(offset, tensor, store);
  } else {
    return tetrahedron_matrix<Real>(offset, tensor, store);
  }
}

}  // namespace tenon::detail
