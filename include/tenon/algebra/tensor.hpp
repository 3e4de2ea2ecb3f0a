// Vectors and tensors in space, of doubles, Duals or Dual2s. In two dimensions the z parts are 0.
#pragma once

#include <tenon/algebra/dual2.hpp>
#include <tenon/check/assert.hpp>

namespace tenon {

namespace detail {

/// True of a type that holds a number in each of a CPU's SIMD lanes.
template <class T>
inline constexpr bool is_simd = false;

}  // namespace detail

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_same_v<T, Dual> || std::is_same_v<T, Dual2> ||
    detail::is_simd<T>;

namespace detail {

[[noreturn]] TENON_COLD void abort_component(int k) {
  TENON_ABORT("out of bounds: the index of a Vec3 or a Mat3 is {}; it must be 0, 1 or 2", k);
}

TENON_INLINE int checked_component(int k) {
  if constexpr (bounds_check) {
    if (k < 0 || k > 2) abort_component(k);
  }
  return k;
}

}  // namespace detail

template <class T>
struct Vec3Of {
  T entries[3] = {};

  TENON_INLINE T& operator[](int k) { return entries[detail::checked_component(k)]; }
  TENON_INLINE const T& operator[](int k) const { return entries[detail::checked_component(k)]; }
};

/// A vector of rows: `A[i][j]`. In the gradient of a vector u, that is ∂uᵢ/∂xⱼ.
template <class T>
using Mat3Of = Vec3Of<Vec3Of<T>>;

using Scalar = double;
using Vec3 = Vec3Of<double>;
using Mat3 = Mat3Of<double>;

namespace detail {

/// The vector of `entry(0)`, `entry(1)` and `entry(2)`.
template <class Entry>
TENON_INLINE auto vec_of(const Entry& entry) {
  return Vec3Of<decltype(entry(0))>{{entry(0), entry(1), entry(2)}};
}

}  // namespace detail

// These serve vectors and tensors alike.

template <class A, class B>
TENON_INLINE auto operator+(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return detail::vec_of([&](int k) { return a[k] + b[k]; });
}
template <class A, class B>
TENON_INLINE auto operator-(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return detail::vec_of([&](int k) { return a[k] - b[k]; });
}
template <class A>
TENON_INLINE Vec3Of<A> operator-(const Vec3Of<A>& a) {
  return {{-a[0], -a[1], -a[2]}};
}
template <Number S, class A>
TENON_INLINE auto operator*(S factor, const Vec3Of<A>& a) {
  return detail::vec_of([&](int k) { return factor * a[k]; });
}
template <class A, Number S>
TENON_INLINE auto operator*(const Vec3Of<A>& a, S factor) {
  return factor * a;
}
template <class A, Number S>
TENON_INLINE auto operator/(const Vec3Of<A>& a, S divisor) {
  return detail::vec_of([&](int k) { return a[k] / divisor; });
}
template <class A, class B>
TENON_INLINE Vec3Of<A>& operator+=(Vec3Of<A>& a, const Vec3Of<B>& b) {
  return a = a + b;
}
template <class A, class B>
TENON_INLINE Vec3Of<A>& operator-=(Vec3Of<A>& a, const Vec3Of<B>& b) {
  return a = a - b;
}

/// The sum of the products of all entries.
template <Number A, Number B>
TENON_INLINE auto inner(A a, B b) {
  return a * b;
}
template <class A, class B>
TENON_INLINE auto inner(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return inner(a[0], b[0]) + inner(a[1], b[1]) + inner(a[2], b[2]);
}

template <class A>
TENON_INLINE auto norm(const Vec3Of<A>& a) {
  using detail::sqrt;
  return sqrt(inner(a, a));
}

/// The same without derivatives.
TENON_INLINE double value_of(double a) { return a; }
TENON_INLINE double value_of(Dual a) { return a.value; }
TENON_INLINE double value_of(const Dual2& a) { return a.value.value; }
template <class A>
TENON_INLINE auto value_of(const Vec3Of<A>& a) {
  return Vec3Of<decltype(value_of(a[0]))>{{value_of(a[0]), value_of(a[1]), value_of(a[2])}};
}

// Vectors.

template <Number A, Number B>
TENON_INLINE auto dot(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return inner(a, b);
}
template <Number A, Number B>
TENON_INLINE auto cross(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return detail::vec_of(
      [&](int k) { return a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]; });
}
template <Number A, Number B>
TENON_INLINE auto outer(const Vec3Of<A>& a, const Vec3Of<B>& b) {
  return detail::vec_of([&](int i) { return a[i] * b; });
}

// Tensors.

TENON_INLINE Mat3 identity() { return {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}; }

template <class A, Number B>
TENON_INLINE auto operator*(const Mat3Of<A>& a, const Vec3Of<B>& b) {
  return detail::vec_of([&](int i) { return dot(a[i], b); });
}
template <class A, class B>
TENON_INLINE auto operator*(const Mat3Of<A>& a, const Mat3Of<B>& b) {
  return detail::vec_of([&](int i) { return a[i][0] * b[0] + a[i][1] * b[1] + a[i][2] * b[2]; });
}
template <class A>
TENON_INLINE Mat3Of<A> transpose(const Mat3Of<A>& a) {
  return detail::vec_of([&](int j) { return Vec3Of<A>{{a[0][j], a[1][j], a[2][j]}}; });
}
template <class A>
TENON_INLINE A trace(const Mat3Of<A>& a) {
  return a[0][0] + a[1][1] + a[2][2];
}
template <class A>
TENON_INLINE Mat3Of<A> sym(const Mat3Of<A>& a) {
  return 0.5 * (a + transpose(a));
}
template <class A>
TENON_INLINE Mat3Of<A> skew(const Mat3Of<A>& a) {
  return 0.5 * (a - transpose(a));
}
template <class A>
TENON_INLINE Mat3Of<A> dev(const Mat3Of<A>& a) {
  return a - trace(a) / 3 * identity();
}
template <class A>
TENON_INLINE A det(const Mat3Of<A>& a) {
  return dot(a[0], cross(a[1], a[2]));
}
template <class A>
TENON_INLINE Mat3Of<A> inverse(const Mat3Of<A>& a) {
  return 1 / det(a) *
         transpose(Mat3Of<A>{{cross(a[1], a[2]), cross(a[2], a[0]), cross(a[0], a[1])}});
}

}  // namespace tenon
