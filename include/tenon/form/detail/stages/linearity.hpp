// The check that an integrand is linear in its Trial and its Test, without which unit functions
// would give a wrong matrix.
#pragma once

#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// A linear integrand scales with its arguments. The scales are powers of 2, which round nothing.
/// Large ones of each sign show a small term of higher degree, or a distant threshold, and a small
/// one shows a term of lower degree.
inline constexpr int linearity_scales = 3;

TENON_INLINE double trial_scale(int which) {
  return which == 0 ? 0x1p44 : which == 1 ? -0x1p44 : 0x1p-44;
}

/// Beside a trial function it goes the other way, so that their product fits in a float.
TENON_INLINE double test_scale(int which, bool has_trial) {
  const double scale = which == 0 ? -0x1p28 : which == 1 ? 0x1p28 : 0x1p-28;
  return has_trial ? 1 / scale : scale;
}

/// `scale` times a function with nothing special about it: no term, minor or product such as
/// u·curl u is 0, and its components have both signs.
template <class T>
TENON_INLINE Terms<T> mixed_terms(bool is_trial, double scale) {
  // (function, term, component)
  constexpr double entries[2][basis_terms][3] = {
      {{0.83, -0.47, 0.29}, {0.31, 0.97, -0.61}, {-0.53, 0.19, 0.73}, {0.67, 0.41, -0.89}},
      {{0.91, 0.37, -0.23}, {-0.43, 0.79, 0.57}, {0.27, -0.69, 1.03}, {0.71, -0.59, 0.33}}};
  return terms_of<T>([&](int a, int c) { return scale * entries[is_trial ? 1 : 0][a][c]; });
}

/// Whether a value has failed to grow by `factor`.
TENON_INLINE bool differs(double plain, double scaled, double factor) {
  constexpr double tolerance = 1e-12;
  constexpr double underflow = 1e-280;
  return !(fabs(scaled * (1 / factor) - plain) <= tolerance * fabs(plain) + underflow);
}

/// The quick check is inlined with constant arguments, and mostly folds away. Its copies may round
/// differently, so it only raises a doubt. The careful one runs one copy in a loop, and decides.
enum class Check { quick, careful, both };

/// `at(trial scale, test scale)` calls the integrand, which has a trial function if `IsBilinear`.
template <Check Which, bool IsBilinear, class At>
TENON_INLINE Reads check_linearity(const At& at) {
  const auto factor = [](int k) {
    return (IsBilinear ? trial_scale(k) : 1) * test_scale(k, IsBilinear);
  };
  if constexpr (Which != Check::careful) {
    const double plain = at(1, 1);
    Reads doubt = 0;
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < linearity_scales; ++k)
      doubt |= differs(plain, at(trial_scale(k), test_scale(k, IsBilinear)), factor(k))
                   ? Read::maybe_not_linear
                   : 0;
    if (Which == Check::quick || doubt == 0) return doubt;
  }
  constexpr double overflow = 1e280;  // A value that is not finite is another fault.
  double plain = 0;
  TENON_NO_UNROLL
  TENON_KEEP_LOOP
  for (int k = -1; k < linearity_scales; ++k) {
    const double value = at(k < 0 ? 1 : trial_scale(k), k < 0 ? 1 : test_scale(k, IsBilinear));
    if (k < 0) plain = value;
    // All cells are then checked, so that the lowest is named.
    if (k >= 0 && fabs(plain) < overflow && differs(plain, value, factor(k)))
      return Read::not_linear | Read::cell;
  }
  return 0;
}

}  // namespace tenon::detail
