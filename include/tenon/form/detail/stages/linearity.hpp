// The check that an integrand is linear in its Trial and its Test, without which unit functions
// would give a wrong matrix.
#pragma once

#include <tenon/form/detail/reads.hpp>
#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// A linear integrand scales with its arguments. The scales are powers of 2, which round nothing.
/// The first two are large, with each sign, so that a small term of higher degree or a distant
/// threshold shows. The last is small, for terms of lower degree.
inline constexpr int linearity_scales = 3;

TENON_INLINE double trial_scale(int which) {
  return which == 0 ? 0x1p44 : which == 1 ? -0x1p44 : 0x1p-44;
}
TENON_INLINE double test_scale(int which) {
  return which == 0 ? -0x1p28 : which == 1 ? 0x1p28 : 0x1p-28;
}

/// `scale` times a function with no special direction, and no term that is 0. Its value is
/// positive.
template <class T>
TENON_INLINE Terms<T> mixed_terms(double lean, double scale) {
  return terms_of<T>([&](int a, int c) {
    return scale * (0.71 + lean * c) * (1 + lean * (value_term - a) * (value_term - a));
  });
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
  const auto factor = [](int k) { return (IsBilinear ? trial_scale(k) : 1) * test_scale(k); };
  if constexpr (Which != Check::careful) {
    const double plain = at(1, 1);
    Reads doubt = 0;
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < linearity_scales; ++k)
      doubt |=
          differs(plain, at(trial_scale(k), test_scale(k)), factor(k)) ? Read::maybe_not_linear : 0;
    if (Which == Check::quick || doubt == 0) return doubt;
  }
  constexpr double overflow = 1e280;  // A value that is not finite is another fault.
  double plain = 0;
  TENON_NO_UNROLL
  TENON_KEEP_LOOP
  for (int k = -1; k < linearity_scales; ++k) {
    const double value = at(k < 0 ? 1 : trial_scale(k), k < 0 ? 1 : test_scale(k));
    if (k < 0) plain = value;
    // All cells are then checked, so that the lowest is named.
    if (k >= 0 && fabs(plain) < overflow && differs(plain, value, factor(k)))
      return Read::not_linear | Read::cell;
  }
  return 0;
}

}  // namespace tenon::detail
