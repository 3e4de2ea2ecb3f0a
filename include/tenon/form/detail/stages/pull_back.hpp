// Stage 5, pull back: from a flux along x, y and z to the same flux along the reference axes.
#pragma once

#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// It is the transpose of `push_forward`. A tensor takes it once for each of its two functions.
template <class T, class Real>
TENON_INLINE Terms<T> pull_back(const Mat3Of<Real>& gradient, const Terms<T>& flux) {
  return {vec_of([&](int a) -> T {
            return gradient[a][0] * flux[0] + gradient[a][1] * flux[1] + gradient[a][2] * flux[2];
          }),
          flux.value};
}

/// The axes of a driver that pulls its fluxes back later.
struct AlongXyz {};

template <class T>
TENON_INLINE const Terms<T>& pull_back(AlongXyz /*axes*/, const Terms<T>& flux) {
  return flux;
}

TENON_INLINE double entry_of(AlongXyz /*axes*/, int axis, int k) { return axis == k ? 1 : 0; }
TENON_INLINE double entry_of(const Mat3& axes, int axis, int k) { return axes[axis][k]; }

}  // namespace tenon::detail
