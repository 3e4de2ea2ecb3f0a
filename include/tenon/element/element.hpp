// The families of elements that a space can have.
#pragma once

#include <tenon/element/detail/quadrature.hpp>
#include <tenon/restriction/components.hpp>

namespace tenon {

/// Continuous elements with equally spaced nodes.
struct Lagrange {
  /// From 1 to 4, and to 2 on pyramids. It need not be the order of the geometry.
  int order = 1;
  /// At most 3.
  Components components = {};
};

/// The same with no node shared between cells. The order may also be 0, and node i is then the
/// mesh's cell i.
struct Discontinuous {
  int order = 1;
  Components components = {};
};

/// Vectors whose tangential part is continuous, of Nédélec's first kind. The order is from 1 to 3.
/// At order 1 a dof is the circulation along an edge.
struct Nedelec {
  int order = 1;
};

/// Vectors whose normal part is continuous. The order is from 1 to 3. At order 1 a dof is the flux
/// through a facet.
struct RaviartThomas {
  int order = 1;
};

enum class Family { lagrange, discontinuous, nedelec, raviart_thomas };

/// Any of those.
struct Element {
  /// Of any element, and of any rule that integrates one.
  static constexpr int max_order = detail::max_order;
  static constexpr int max_quadrature_degree = detail::max_quadrature_degree;

  Family family;
  int order;
  /// The dofs at a node. In the last two families each dof is a node of its own.
  Components components;

  Element(const Lagrange& e) : family(Family::lagrange), order(e.order), components(e.components) {}
  Element(const Discontinuous& e)
      : family(Family::discontinuous), order(e.order), components(e.components) {}
  Element(const Nedelec& e) : family(Family::nedelec), order(e.order) {}
  Element(const RaviartThomas& e) : family(Family::raviart_thomas), order(e.order) {}

  /// Whether a dof is a value at a point.
  bool is_nodal() const { return family == Family::lagrange || family == Family::discontinuous; }
  /// The components of a function's value.
  int value_size() const { return is_nodal() ? components.count : 3; }

  bool operator==(const Element&) const = default;
};

}  // namespace tenon
