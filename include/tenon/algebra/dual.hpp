// Dual numbers, which give a residual's Jacobian by forward automatic differentiation.
#pragma once

// Without these, an integrand's `abs(0.5)` would find only C's function of an int.
#include <math.h>    // NOLINT(modernize-deprecated-headers)
#include <stdlib.h>  // NOLINT(modernize-deprecated-headers)

#include <tenon/compat/pure_math.hpp>

namespace tenon {

/// A number with its derivative in one direction, for forward automatic differentiation.
///
/// A function of something that does not change does not change, even where its slope is infinite.
/// So the norm of a tensor that is 0 has the derivative 0, and not NaN.
struct Dual {
  double value = 0;
  double derivative = 0;

  Dual() = default;
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual(double x, double dx = 0) : value(x), derivative(dx) {}

  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator-(Dual a) { return {-a.value, -a.derivative}; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator+(Dual a, Dual b) {
    return {a.value + b.value, a.derivative + b.derivative};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator-(Dual a, Dual b) { return a + -b; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.derivative * b.value + a.value * b.derivative};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator*(double a, Dual b) {
    return {a * b.value, a * b.derivative};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator*(Dual a, double b) { return b * a; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual operator/(Dual a, Dual b) {
    const double ratio = a.value / b.value;
    return {ratio, (a.derivative - ratio * b.derivative) * (1 / b.value)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Dual& operator+=(Dual b) { return *this = *this + b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator-=(Dual b) { return *this = *this - b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator*=(Dual b) { return *this = *this * b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator/=(Dual b) { return *this = *this / b; }

  /// Comparisons see only the value.
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator==(Dual a, Dual b) { return a.value == b.value; }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<(Dual a, Dual b) { return a.value < b.value; }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator>(Dual a, Dual b) { return b < a; }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator>=(Dual a, Dual b) { return b <= a; }

  // Call these with no namespace.
  friend KOKKOS_FORCEINLINE_FUNCTION Dual abs(Dual a) {
    return a < 0 ? -a : a > 0 ? a : Dual(a.value);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual fabs(Dual a) { return abs(a); }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual fmin(Dual a, Dual b) { return b < a ? b : a; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual fmax(Dual a, Dual b) { return b > a ? b : a; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual sqrt(Dual a) {
    const double root = detail::pure::sqrt(a.value);
    return a.chain(root, 0.5 / root);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual cbrt(Dual a) {
    const double root = detail::pure::cbrt(a.value);
    return a.chain(root, 1 / (3 * root * root));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual exp(Dual a) {
    const double power = detail::pure::exp(a.value);
    return a.chain(power, power);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual log(Dual a) {
    return a.chain(detail::pure::log(a.value), 1 / a.value);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual pow(Dual a, double n) {
    return a.chain(detail::pure::pow(a.value, n),
                   n == 0 ? 0 : n * detail::pure::pow(a.value, n - 1));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual pow(Dual a, Dual n) {
    const Dual power = pow(a, n.value);
    return power + n.chain(0, power == 0 ? 0 : power.value * detail::pure::log(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual sin(Dual a) {
    return a.chain(detail::pure::sin(a.value), detail::pure::cos(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual cos(Dual a) {
    return a.chain(detail::pure::cos(a.value), -detail::pure::sin(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual tan(Dual a) { return sin(a) / cos(a); }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual asin(Dual a) {
    return a.chain(detail::pure::asin(a.value),
                   1 / detail::pure::sqrt((1 - a.value) * (1 + a.value)));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual acos(Dual a) {
    return {detail::pure::acos(a.value), -asin(a).derivative};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual atan2(Dual y, Dual x) {
    const Dual turn(0, x.value * y.derivative - y.value * x.derivative);
    return turn.chain(detail::pure::atan2(y.value, x.value),
                      1 / (x.value * x.value + y.value * y.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual atan(Dual a) {
    return a.chain(detail::pure::atan(a.value), 1 / (1 + a.value * a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual sinh(Dual a) {
    return a.chain(detail::pure::sinh(a.value), detail::pure::cosh(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual cosh(Dual a) {
    return a.chain(detail::pure::cosh(a.value), detail::pure::sinh(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual erf(Dual a) {
    return a.chain(detail::pure::erf(a.value), M_2_SQRTPI * detail::pure::exp(-a.value * a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual tanh(Dual a) {
    const double t = detail::pure::tanh(a.value);
    return a.chain(t, 1 - t * t);
  }

  /// A function of this number, from its value and its slope here.
  KOKKOS_FORCEINLINE_FUNCTION Dual chain(double result, double slope) const {
    return {result, detail::pure::zero_unless(derivative != 0, slope * derivative)};
  }
};

}  // namespace tenon
