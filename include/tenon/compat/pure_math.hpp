// The C library's functions, declared to depend on their arguments alone.
//
// A Jacobian calls an integrand many times at one solution, and the calls should share all that
// depends only on that. A compiler shares no call that may set errno.
#pragma once

#include <bit>
#include <tenon/compat/kokkos.hpp>

#define TENON_PURE KOKKOS_INLINE_FUNCTION __attribute__((noinline, const))

#if !defined(__clang__) && !defined(TENON_HAS_GPU)
// With this, g++ makes it one instruction, in SIMD too. A user's std::sqrt is another function.
extern "C" double __builtin_sqrt(double) noexcept __attribute__((const));
#endif

namespace tenon::detail::pure {

#ifdef TENON_HAS_GPU
KOKKOS_FORCEINLINE_FUNCTION double sqrt(double x) { return ::sqrt(x); }
#elif defined(__clang__)
TENON_PURE double sqrt(double x) { return ::sqrt(x); }
#else
KOKKOS_FORCEINLINE_FUNCTION double sqrt(double x) { return __builtin_sqrt(x); }
#endif

TENON_PURE double cbrt(double x) { return ::cbrt(x); }
TENON_PURE double exp(double x) { return ::exp(x); }
TENON_PURE double log(double x) { return ::log(x); }
TENON_PURE double pow(double x, double n) { return ::pow(x, n); }
TENON_PURE double sin(double x) { return ::sin(x); }
TENON_PURE double cos(double x) { return ::cos(x); }
TENON_PURE double asin(double x) { return ::asin(x); }
TENON_PURE double acos(double x) { return ::acos(x); }
TENON_PURE double atan(double x) { return ::atan(x); }
TENON_PURE double atan2(double y, double x) { return ::atan2(y, x); }
TENON_PURE double sinh(double x) { return ::sinh(x); }
TENON_PURE double cosh(double x) { return ::cosh(x); }
TENON_PURE double erf(double x) { return ::erf(x); }
TENON_PURE double tanh(double x) { return ::tanh(x); }

/// g++ would make a conditional a branch, and then use no SIMD in the loop around it.
KOKKOS_FORCEINLINE_FUNCTION double zero_unless(bool is_kept, double x) {
#ifdef TENON_HAS_GPU
  return is_kept ? x : 0;
#else
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(x) &
                               -static_cast<std::int64_t>(is_kept));
#endif
}

}  // namespace tenon::detail::pure
