// The built-in integrands. They are written as a user's would be.
#pragma once

#include <tenon/form/point.hpp>
#include <tenon/space/space.hpp>

namespace tenon {

/// ρ u·v
struct Mass {
  double density = 1;

  template <class V>
  KOKKOS_FUNCTION double operator()(const Trial<V>& u, const Test<V>& v, const Point& /*p*/) const {
    return density * inner(u.value(), v.value());
  }
};

/// k ∇u·∇v, for each component.
struct Diffusion {
  double conductivity = 1;

  template <class V>
  KOKKOS_FUNCTION double operator()(const Trial<V>& u, const Test<V>& v, const Point& /*p*/) const {
    return conductivity * inner(u.grad(), v.grad());
  }
};

/// σ(u) : ∇v for an isotropic material. In 2D it is plane strain or plane stress.
struct Elasticity {
  double young = 1;
  double poisson_ratio = 0.3;
  bool plane_stress = false;

  /// For a gradient of displacement.
  template <class T>
  KOKKOS_FUNCTION Mat3Of<T> stress(const Mat3Of<T>& gradient) const {
    const double nu = poisson_ratio;
    const double mu = young / (2 * (1 + nu));
    const double lambda = 2 * mu * nu / (1 - (plane_stress ? nu : 2 * nu));
    // In plane stress the strains along z are free, so those that are given have no effect.
    // They are multiplied by 0, since a branch would keep a CPU from using SIMD.
    const double kept = plane_stress ? 0 : 1;
    const T swelling = gradient[0][0] + gradient[1][1] + kept * gradient[2][2];
    Mat3Of<T> sigma = 2 * mu * sym(gradient);
    for (int k = 0; k < 3; ++k) sigma[k][k] += lambda * swelling;
    for (int k = 0; k < 3; ++k) sigma[2][k] = sigma[k][2] = kept * sigma[k][2];
    return sigma;
  }

  KOKKOS_FUNCTION double operator()(const Trial<Vec3>& u, const Test<Vec3>& v,
                                    const Point& /*p*/) const {
    return inner(stress(u.grad()), v.grad());
  }

  /// Throws unless the material is stable, the space has one component for each dimension, and a 2D
  /// mesh lies in a plane of constant z.
  void check(const Space& space) const;
};

/// f·v, for a constant f that is a number or a Vec3: a source, a body force, a flux or a traction.
template <class V = Scalar>
struct Source {
  V value = {};

  KOKKOS_FUNCTION double operator()(const Test<V>& v, const Point& /*p*/) const {
    return inner(value, v.value());
  }
};

template <class V>
Source(V) -> Source<std::conditional_t<Number<V>, Scalar, V>>;

/// The von Mises stress.
template <class T>
KOKKOS_FUNCTION T von_mises(const Mat3Of<T>& stress) {
  return detail::sqrt(1.5) * norm(dev(stress));
}

}  // namespace tenon
