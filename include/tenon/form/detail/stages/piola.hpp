// What a Nédélec or Raviart-Thomas space adds to the stages. Its functions are vectors on the
// reference cell, and a Piola map mixes their three *parts* into components along x, y and z.
#pragma once

#include <tenon/form/detail/stages/geometry.hpp>
#include <tenon/form/detail/stages/interpolate.hpp>

namespace tenon::detail {

/// The parts' terms at one row. `values` holds each dof as it is.
TENON_INLINE Terms<Vec3> interpolate_parts(const KernelView<double>& values, const Basis& basis,
                                           int cell, int row) {
  Terms<Vec3> sum;
  TENON_NO_UNROLL
  for (int n = 0; n < basis.dofs.nodes; ++n) {
    const int code = basis.columns(cell, n);
    const double value = sign_of(code) * values(n);
    for (int k = 0; k < 3; ++k) {
      const Terms<double> part = basis.table(row, 3 * column_of(code) + k);
      for (int a = 0; a < basis_terms; ++a) sum[a][k] += value * part[a];
    }
  }
  return sum;
}

/// The map at one point.
class PiolaMap {
 public:
  /// `change(axis)` is the derivative of the three tangents along a reference axis.
  template <class Change>
  TENON_INLINE PiolaMap(Family family, const Geometry<double>& geometry, bool is_bent,
                        const Change& change) {
    const auto& tangent = geometry.frame.tangent;
    const Mat3 tangents{{tangent[0], tangent[1], tangent[2]}};
    const Mat3& gradient = geometry.gradient;
    const bool is_flux = family == Family::raviart_thomas;
    images_ = is_flux ? (1 / geometry.ratio) * tangents : gradient;
    TENON_NO_UNROLL
    for (int a = 0; a < (is_bent ? 3 : 0); ++a) {
      const Mat3 own = change(a);
      // Row b has the change of tangent b, as a sum of the tangents. On a curved surface, the rest
      // of it is along the normal.
      const Mat3 parts = own * transpose(gradient);
      slopes_[a] = is_flux ? (1 / geometry.ratio) * own - trace(parts) * images_
                           : gradient * transpose(gradient) * (own - parts * tangents) -
                                 transpose(parts) * gradient;
    }
  }

  /// From a function's parts to its components. The derivatives stay along the reference axes.
  TENON_INLINE Terms<Vec3> push(const Terms<Vec3>& parts) const {
    return {vec_of([&](int a) {
              return transpose(images_) * parts[a] + transpose(slopes_[a]) * parts.value;
            }),
            transpose(images_) * parts.value};
  }

  /// Its transpose, for a flux.
  TENON_INLINE Terms<Vec3> pull(const Terms<Vec3>& flux) const {
    return {
        vec_of([&](int a) { return images_ * flux[a]; }),
        images_ * flux.value + slopes_[0] * flux[0] + slopes_[1] * flux[1] + slopes_[2] * flux[2]};
  }

 private:
  /// Row k is the vector that part k stands for.
  Mat3 images_;
  /// Their derivatives along each reference axis.
  Mat3 slopes_[3];
};

}  // namespace tenon::detail
