// The materials that are timed. Each gives the flux for a value and a gradient, so that Tenon and
// the kernels with atomics run the same code. dolfinx_peer.py has them too.
#pragma once

#include <tenon/tenon.hpp>

namespace tenon::benchmark {

/// As Diffusion and Elasticity.
struct Linear {
  static constexpr bool is_linear = true;

  KOKKOS_FUNCTION static Vec3Of<Dual> flux(Dual /*u*/, const Vec3Of<Dual>& grad) { return grad; }
  KOKKOS_FUNCTION static Mat3Of<Dual> flux(const Mat3Of<Dual>& grad) {
    return Elasticity{}.stress(grad);
  }
};

/// A conductivity of 1 + u², and neo-Hookean rubber.
struct Nonlinear {
  static constexpr bool is_linear = false;

  KOKKOS_FUNCTION static Vec3Of<Dual> flux(Dual u, const Vec3Of<Dual>& grad) {
    return (1 + u * u) * grad;
  }
  KOKKOS_FUNCTION static Mat3Of<Dual> flux(const Mat3Of<Dual>& grad) {
    const Mat3Of<Dual> F = identity() + grad;
    return F + (10 * log(det(F)) - 1) * transpose(inverse(F));
  }
};

/// A conductivity of √(1 + u² + |∇u|²).
struct WithRoot {
  KOKKOS_FUNCTION static Vec3Of<Dual> flux(Dual u, const Vec3Of<Dual>& grad) {
    return sqrt(1 + u * u + dot(grad, grad)) * grad;
  }
};

/// A solid's flux does not read the displacement itself.
template <class Material, class Function>
KOKKOS_FUNCTION auto flux_of(const Function& u) {
  if constexpr (std::is_same_v<Function, Unknown<Scalar>>) {
    return Material::flux(u.value(), u.grad());
  } else {
    return Material::flux(u.grad());
  }
}

/// The two ways to write a material's residual.
template <class Material, class V>
struct AsNumber {
  KOKKOS_FUNCTION Dual operator()(Unknown<V> u, Test<V> v, Point /*p*/) const {
    return inner(flux_of<Material>(u), v.grad());
  }
};

template <class Material, class V>
struct AsFlux {
  KOKKOS_FUNCTION auto operator()(Unknown<V> u, Point /*p*/) const {
    return times_grad(flux_of<Material>(u));
  }
};

/// The rubber of Nonlinear, as its energy.
struct AsEnergy {
  KOKKOS_FUNCTION Dual2 operator()(Varied<Vec3> u, Point /*p*/) const {
    const Mat3Of<Dual2> F = identity() + u.grad();
    const Dual2 swelling = log(det(F));
    return (inner(F, F) - 3) / 2 - swelling + 5 * swelling * swelling;
  }
};

/// A smooth state, with strains of some tenths.
template <class V>
struct Smooth {
  KOKKOS_FUNCTION V operator()(const Vec3& x) const {
    if constexpr (Number<V>) {
      return x[2] + x[1] * sin(3 * x[0]);
    } else {
      return 0.1 * Vec3{x[2] * sin(3 * x[1]), 2 * x[0] * x[1], cos(2 * x[0] + x[2])};
    }
  }
};

}  // namespace tenon::benchmark
