// The built-in forms. u is the trial function and v the test function.
#pragma once

#include <functional>
#include <tenon/element/cell_type.hpp>
#include <variant>

namespace tenon {

/// ∫ ρ u·v
struct Mass {
  double density = 1;
};

/// ∫ k ∇u·∇v, for each component.
struct Diffusion {
  double conductivity = 1;
};

/// ∫ σ(u) : ε(v) for an isotropic material; plane strain in 2D. The space has one component for
/// each dimension, and a 2D mesh must lie in a plane of constant z.
struct Elasticity {
  double young = 1;
  double poisson_ratio = 0.3;
};

/// ∫ f v on a scalar space. A function is called on the host, once at each quadrature point.
struct Source {
  std::variant<double, std::function<double(const Position&)>> value = 0.0;
};

}  // namespace tenon
