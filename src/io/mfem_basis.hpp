// The polynomials in which an MFEM file gives its cells' shapes.
#pragma once

#include <optional>
#include <string_view>
#include <tenon/element/cell_type.hpp>
#include <tenon/element/detail/dense.hpp>

namespace tenon::detail {

struct MfemBasis {
  /// Where the nodes lie along an edge, in the order of MFEM's numbers for them.
  enum class Spacing { gauss, lobatto, bernstein, open_uniform, uniform, half_open_uniform };

  int order = 1;
  Spacing points = Spacing::uniform;
  /// In H1 the cells share their nodes. In L2 each has its own.
  bool is_shared = true;
  /// The collection "Cubic" lists the nodes inside a hexahedron in an order of its own.
  bool is_cubic = false;

  /// Whether the nodes are just the vertices.
  bool is_plain() const { return is_shared && order == 1; }

  /// MFEM's releases differ on a pyramid's nodes, and its Bernstein prism of order 4 does not meet
  /// its neighbour below.
  bool has(CellType type) const {
    if (type == CellType::pyramid) return is_plain();
    return type != CellType::prism || points != Spacing::bernstein || !is_shared || order < 4;
  }

  /// That of a FiniteElementCollection, such as "H1_2D_P3", if Tenon reads it.
  static std::optional<MfemBasis> named(std::string_view name, int dim);

  /// (node, coefficient), both in the order of Tenon's lattice: gives the positions of equally
  /// spaced nodes.
  Dense to_lattice(CellType type) const;
};

}  // namespace tenon::detail
