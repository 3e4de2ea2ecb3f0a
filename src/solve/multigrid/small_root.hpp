// The Cholesky factor of one node's block, and its inverse.
#pragma once

#include "block_matrix.hpp"

namespace tenon::detail::multigrid {

/// G = L Lᵀ, for a symmetric G. A dof whose pivot is only rounding is *dead*: its column of L and
/// its row of the inverse are 0. A negative pivot counts as positive, so that an indefinite matrix
/// still gets a definite preconditioner.
template <int N>
struct SmallRoot {
  double lower[Size<N>::most][Size<N>::most] = {};
  double inverse[Size<N>::most][Size<N>::most] = {};

  template <class Entry>
  KOKKOS_FUNCTION SmallRoot(Size<N> size, const Entry& G) {
    constexpr double rounding = 1e-13;
    for (int j = 0; j < size; ++j) {
      for (int i = j; i < size; ++i) {
        lower[i][j] = G(i, j);
        for (int k = 0; k < j; ++k) lower[i][j] -= lower[i][k] * lower[j][k];
      }
      const double pivot = fabs(lower[j][j]);
      const double factor = pivot > rounding * fabs(G(j, j)) ? 1 / sqrt(pivot) : 0;
      lower[j][j] = pivot;
      for (int i = j; i < size; ++i) lower[i][j] *= factor;
      inverse[j][j] = factor;
      for (int k = 0; k < j; ++k) {
        for (int m = 0; m <= k; ++m) inverse[j][m] -= factor * lower[j][k] * inverse[k][m];
      }
    }
  }
};

}  // namespace tenon::detail::multigrid
