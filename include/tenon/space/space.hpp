#pragma once

#include <tenon/mesh/detail/topology.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/restriction/element_restriction.hpp>

namespace tenon {

/// Continuous Lagrange elements with equally spaced nodes.
struct Lagrange {
  /// From 1 to 4. It need not be the order of the geometry.
  int order = 1;
  /// At most 3.
  Components components = {};
};

/// The dofs of an element on a mesh. Copies share their arrays.
///
/// A space orders the cells along a space-filling curve and numbers its nodes along them, so its
/// numbers are not the file's. A node of the mesh that is in no cell has no dof.
class Space {
 public:
  Space(const Mesh& mesh, const Lagrange& element);

  const Mesh& mesh() const { return mesh_; }
  const Lagrange& element() const { return element_; }
  int num_nodes() const { return restriction_.num_nodes(); }
  int num_dofs() const { return restriction_.num_dofs(); }

  /// The mesh's blocks in this space's order, and the restriction to them.
  const std::vector<CellBlock>& cells() const { return topology_.blocks; }
  const ElementRestriction<>& restriction() const { return restriction_; }

  /// Where each of the space's nodes lies. With one component, node i carries dof i.
  Coordinates node_coordinates() const;

  /// The nodes of a group, or their dofs, ascending. Both throw an Error if one of the group's
  /// elements is not part of a cell.
  Indices nodes(const Group& group) const;
  Indices dofs(const Group& group) const;

  /// For Tenon's other layers. `cell_order()[b](i)` is the place of cell i in the mesh's block b.
  /// All spaces on one mesh have the same order.
  const std::vector<Indices>& cell_order() const { return cell_order_; }
  const detail::Topology& topology() const { return topology_; }
  const detail::NodeNumbers& numbering() const { return numbering_; }
  bool shares_mesh(const Space& other) const;

 private:
  Mesh mesh_;
  Lagrange element_;
  std::vector<Indices> cell_order_;
  detail::Topology topology_;
  detail::NodeNumbers numbering_;
  ElementRestriction<> restriction_;
};

}  // namespace tenon
