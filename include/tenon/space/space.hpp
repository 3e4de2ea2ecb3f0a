#pragma once

#include <tenon/mesh/detail/topology.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/restriction/element_restriction.hpp>

namespace tenon {

/// Continuous Lagrange elements with equally spaced nodes.
struct Lagrange {
  /// From 1 to 4. It need not be the order of the geometry.
  int order = 1;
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
  int num_dofs() const { return restriction_.num_dofs(); }

  /// The mesh's blocks in this space's order, and the restriction to them.
  const std::vector<CellBlock>& cells() const { return topology_.blocks; }
  const ElementRestriction<>& restriction() const { return restriction_; }

  /// Where each of the space's nodes lies. With one component, node i carries dof i.
  Coordinates node_coordinates() const;

  /// The dofs on a group, of all components, ascending. Throws an Error if one of the group's
  /// elements is not part of a cell.
  Indices dofs(const Group& group) const;

 private:
  Mesh mesh_;
  Lagrange element_;
  detail::Topology topology_;
  detail::NodeNumbers numbering_;
  ElementRestriction<> restriction_;
};

}  // namespace tenon
