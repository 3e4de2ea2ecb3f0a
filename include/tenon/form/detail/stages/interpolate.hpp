// Stage 3, interpolate: from a cell's values to a function's terms at a point.
#pragma once

#include <tenon/form/detail/stages/gather.hpp>

namespace tenon::detail {

/// The terms along the reference axes, at one row of a nodal basis. `values` is as Gathered.
template <class T, class Values>
TENON_INLINE Terms<T> interpolate(const Values& values, const BasisTable& table, int row) {
  Terms<T> sum{{}, values(0)};
  for (int n = 1; n < table.functions; ++n) {
    const Terms<double> basis = table(row, n);
    const T value = values(n);
    repeat<basis_terms>([&](int a) { sum[a] += basis[a] * value; });
  }
  return sum;
}

/// From the reference axes to x, y and z. `gradient` is that of Geometry.
template <class T, class Real>
TENON_INLINE Terms<T> push_forward(const Mat3Of<Real>& gradient, const Terms<T>& terms) {
  return {vec_of([&](int k) -> T {
            return gradient[0][k] * terms[0] + gradient[1][k] * terms[1] +
                   gradient[2][k] * terms[2];
          }),
          terms.value};
}

}  // namespace tenon::detail
