// An integrand may return what multiplies the test function, and then takes no Test. Add
// and subtract these parts, and give the integrand the return type `auto`.
#pragma once

#include <tenon/algebra/tensor.hpp>

namespace tenon {
namespace detail {

/// The part that a Flux lacks. It acts as 0.
struct NoPart {
  template <class T>
  friend TENON_INLINE T operator+(NoPart /*zero*/, const T& part) {
    return part;
  }
  template <class T>
  requires(!std::is_same_v<T, NoPart>) friend TENON_INLINE T operator+(const T& part,
                                                                       NoPart /*zero*/) {
    return part;
  }
  friend TENON_INLINE NoPart operator-(NoPart zero) { return zero; }
};

/// A whole number becomes a double.
template <class T>
using FluxPart = std::conditional_t<std::is_arithmetic_v<T>, double, T>;

/// It stands for `inner(of_value, v.value()) + inner(of_grad, v.grad())`.
template <class OfValue, class OfGrad>
struct Flux {
  OfValue of_value;
  OfGrad of_grad;

  TENON_INLINE Flux operator-() const { return {-of_value, -of_grad}; }

  template <class A, class B>
  TENON_INLINE auto operator+(const Flux<A, B>& other) const {
    using Sum = Flux<decltype(of_value + other.of_value), decltype(of_grad + other.of_grad)>;
    return Sum{of_value + other.of_value, of_grad + other.of_grad};
  }
  template <class A, class B>
  TENON_INLINE auto operator-(const Flux<A, B>& other) const {
    return *this + -other;
  }
};

}  // namespace detail

/// f·v, for a number or a vector f, such as a source or a traction.
template <class T>
TENON_INLINE detail::Flux<detail::FluxPart<T>, detail::NoPart> times_value(const T& f) {
  return {static_cast<detail::FluxPart<T>>(f), {}};
}

/// P : ∇v, for a vector or a tensor P, such as a heat flux or a stress.
template <class T>
TENON_INLINE detail::Flux<detail::NoPart, Vec3Of<T>> times_grad(const Vec3Of<T>& P) {
  return {{}, P};
}

}  // namespace tenon
