// The numbers of an energy, which is differentiated twice.
#pragma once

#include <tenon/algebra/dual.hpp>

namespace tenon {

/// A number with its `slope` in one direction. Both are Duals, whose derivatives are in a second
/// direction. It has the operations of a Dual.
struct Dual2 {
  Dual value;
  Dual slope;
  /// If not, the slope is 0. Once an integrand is inlined this is a constant, so all work on such
  /// slopes drops out. That makes an energy about as quick as its stress.
  bool varies = false;

  Dual2() = default;
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual2(double x) : value(x) {}
  KOKKOS_FORCEINLINE_FUNCTION constexpr Dual2(Dual x, Dual dx, bool has_slope)
      : value(x), slope(has_slope ? dx : Dual()), varies(has_slope) {}

  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator-(const Dual2& a) {
    return {-a.value, -a.slope, a.varies};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator+(const Dual2& a, const Dual2& b) {
    return joined(a.value + b.value, a, a.slope, b, b.slope);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator-(const Dual2& a, const Dual2& b) {
    return a + -b;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator*(const Dual2& a, const Dual2& b) {
    return joined(a.value * b.value, a, a.slope * b.value, b, b.slope * a.value);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator*(double a, const Dual2& b) {
    return {a * b.value, a * b.slope, b.varies};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator*(const Dual2& a, double b) { return b * a; }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator/(const Dual2& a, const Dual2& b) {
    const Dual inverse = 1 / b.value;
    const Dual ratio = a.value / b.value;
    return joined(ratio, a, a.slope * inverse, b, b.slope * -(ratio * inverse));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 operator/(const Dual2& a, double b) {
    return (1 / b) * a;
  }

  KOKKOS_FORCEINLINE_FUNCTION Dual2& operator+=(const Dual2& b) { return *this = *this + b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual2& operator-=(const Dual2& b) { return *this = *this - b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual2& operator*=(const Dual2& b) { return *this = *this * b; }
  KOKKOS_FORCEINLINE_FUNCTION Dual2& operator/=(const Dual2& b) { return *this = *this / b; }

  friend KOKKOS_FORCEINLINE_FUNCTION bool operator==(const Dual2& a, const Dual2& b) {
    return a.value == b.value;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<(const Dual2& a, const Dual2& b) {
    return a.value < b.value;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator>(const Dual2& a, const Dual2& b) {
    return b < a;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator<=(const Dual2& a, const Dual2& b) {
    return a.value <= b.value;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION bool operator>=(const Dual2& a, const Dual2& b) {
    return b <= a;
  }

  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 abs(const Dual2& a) {
    const double sign = a < 0 ? -1 : a > 0 ? 1 : 0;
    return (sign * a).with_kink(sign == 0, 2 * a.value.derivative * a.slope.value);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 fabs(const Dual2& a) { return abs(a); }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 fmin(const Dual2& a, const Dual2& b) {
    return b < a ? b : a;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 fmax(const Dual2& a, const Dual2& b) {
    return b > a ? b : a;
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 sqrt(const Dual2& a) {
    const Dual root = sqrt(a.value);
    return a.steep_chain(root, 0.5 / root).with_kink(a.value == 0, a.slope.derivative);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 cbrt(const Dual2& a) {
    const Dual root = cbrt(a.value);
    return a.steep_chain(root, 1 / (3 * root * root));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 exp(const Dual2& a) {
    return a.chain(exp(a.value), exp(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 log(const Dual2& a) {
    return a.chain(log(a.value), 1 / a.value);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 pow(const Dual2& a, double n) {
    return a.steep_chain(pow(a.value, n), n == 0 ? Dual() : n * pow(a.value, n - 1));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 pow(const Dual2& a, const Dual2& n) {
    const Dual power = pow(a.value, n.value);
    return joined(power, a, a.steep_chain(power, n.value * pow(a.value, n.value - 1)).slope, n,
                  power == 0 ? Dual() : n.slope * (power * log(a.value)));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 sin(const Dual2& a) {
    return a.chain(sin(a.value), cos(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 cos(const Dual2& a) {
    return a.chain(cos(a.value), -sin(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 tan(const Dual2& a) { return sin(a) / cos(a); }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 asin(const Dual2& a) {
    return a.steep_chain(asin(a.value), 1 / sqrt((1 - a.value) * (1 + a.value)));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 acos(const Dual2& a) {
    return {acos(a.value), -asin(a).slope, a.varies};
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 atan(const Dual2& a) {
    return a.chain(atan(a.value), 1 / (1 + a.value * a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 atan2(const Dual2& y, const Dual2& x) {
    const Dual angle = atan2(y.value, x.value);
    const Dual square = x.value * x.value + y.value * y.value;
    return joined(angle, y, y.steep_chain(angle, x.value / square).slope, x,
                  x.steep_chain(angle, -y.value / square).slope);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 sinh(const Dual2& a) {
    return a.chain(sinh(a.value), cosh(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 cosh(const Dual2& a) {
    return a.chain(cosh(a.value), sinh(a.value));
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 tanh(const Dual2& a) {
    const Dual t = tanh(a.value);
    return a.chain(t, 1 - t * t);
  }
  friend KOKKOS_FORCEINLINE_FUNCTION Dual2 erf(const Dual2& a) {
    return a.chain(erf(a.value), M_2_SQRTPI * exp(-a.value * a.value));
  }

  /// A function of this number, from the function and its derivative, both taken of `value`.
  KOKKOS_FORCEINLINE_FUNCTION Dual2 chain(Dual result, Dual derivative) const {
    return {result, derivative * slope, varies};
  }

 private:
  /// `result`, whose slope has a part from each operand that varies.
  KOKKOS_FORCEINLINE_FUNCTION static Dual2 joined(Dual result, const Dual2& a, Dual from_a,
                                                  const Dual2& b, Dual from_b) {
    return {result,
            !b.varies   ? from_a
            : !a.varies ? from_b
                        : from_a + from_b,
            a.varies || b.varies};
  }

  /// A norm has no derivatives at 0, but its square has a second one: `of_square`. Where it
  /// `is_at_kink`, this adds two first ones whose product gives that. Without a second direction,
  /// as in a residual, both are 0.
  KOKKOS_FORCEINLINE_FUNCTION Dual2 with_kink(bool is_at_kink, double of_square) const {
    if (!varies) return *this;
    const double added = detail::pure::zero_unless(is_at_kink, of_square);
    return {{value.value, value.derivative + detail::pure::zero_unless(added != 0, 1)},
            {slope.value + added / 2, slope.derivative},
            true};
  }

  /// As for a Dual, an infinite derivative does nothing to what does not change.
  KOKKOS_FORCEINLINE_FUNCTION Dual2 steep_chain(Dual result, Dual derivative) const {
    const bool is_kept = (slope.value != 0) | (::fabs(derivative.value) < HUGE_VAL);
    return chain(result, {detail::pure::zero_unless(is_kept, derivative.value),
                          detail::pure::zero_unless(slope.value != 0, derivative.derivative)});
  }
};

}  // namespace tenon
