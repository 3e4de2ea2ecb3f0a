// A finite-element space: the dofs of an element on a mesh.
#pragma once

#include <memory>
#include <tenon/element/element.hpp>
#include <tenon/mesh/detail/topology.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/restriction/element_restriction.hpp>

namespace tenon {
namespace detail {

class VectorBasis;

/// The Nédélec or Raviart-Thomas functions of one block of cells.
struct VectorBlock {
  std::shared_ptr<const VectorBasis> basis;
  /// (cell, local dof): 1 + the basis' column, negated where the function is.
  Array<std::int16_t**> columns;
};

KOKKOS_FORCEINLINE_FUNCTION int column_of(int code) { return (code < 0 ? -code : code) - 1; }
KOKKOS_FORCEINLINE_FUNCTION double sign_of(int code) { return code < 0 ? -1 : 1; }

struct SpaceData {
  std::vector<Indices> cell_order;
  Topology topology;
  NodeNumbers numbering;
  std::vector<VectorBlock> vector_blocks;

  SpaceData(const Mesh& mesh, const Element& element);
};

}  // namespace detail

/// The dofs of an element on a mesh. Copies share their arrays.
///
/// A space orders the cells along a space-filling curve and numbers its nodes along them, so its
/// numbers are not the file's. A node of the mesh that is in no cell has no dof. Only at order 0
/// are the nodes in the order of the mesh's cells.
class Space {
 public:
  Space(const Mesh& mesh, const Element& element);
  Space(const Mesh& mesh, const Lagrange& element) : Space(mesh, Element(element)) {}

  const Mesh& mesh() const { return mesh_; }
  const Element& element() const { return element_; }
  int num_nodes() const { return restriction_.num_nodes(); }
  int num_dofs() const { return restriction_.num_dofs(); }

  /// The dof of one component at a node.
  int dof(int node, int component) const { return restriction_.layout().dof(node, component); }
  /// By node: whether this rank is the lowest that owns a cell around it. A sum over all ranks
  /// counts only those. On a mesh that is not distributed, all are.
  std::vector<bool> owned_nodes() const;

  /// The mesh's blocks in this space's order, and the restriction to them.
  const std::vector<CellBlock>& cells() const { return data_.topology.blocks; }
  const ElementRestriction<>& restriction() const { return restriction_; }

  /// `cell_order()[b](i)` is the place that cell i of `cells()[b]` has in the mesh's block b. All
  /// spaces on one mesh have the same order.
  const std::vector<Indices>& cell_order() const { return data_.cell_order; }

  /// Where each of the space's nodes lies. With one component, node i carries dof i. A dof that
  /// is a moment lies at the centre of its edge, face or cell.
  Coordinates node_coordinates() const;

  /// The nodes of a group, or their dofs, ascending. Both throw an Error if one of the group's
  /// elements is not part of a cell. A discontinuous space has dofs only on groups of cells.
  Indices nodes(const Group& group) const;
  Indices dofs(const Group& group) const;
  Indices nodes(std::string_view group) const { return nodes(mesh_.group(group)); }
  Indices dofs(std::string_view group) const { return dofs(mesh_.group(group)); }

  /// @private Which of `cells()` meet where.
  const detail::Topology& topology() const { return data_.topology; }
  /// @private The nodes of each of `cells()`.
  const detail::NodeNumbers& numbering() const { return data_.numbering; }
  /// @private Empty for a nodal element.
  const std::vector<detail::VectorBlock>& vector_blocks() const { return data_.vector_blocks; }

 private:
  Mesh mesh_;
  Element element_;
  detail::SpaceData data_;
  ElementRestriction<> restriction_;
};

namespace detail {

bool share_mesh(const Space& one, const Space& other);

/// Two meshes have one name if they are copies with the same joins, and two spaces if they also
/// have the same element.
std::string name_of(const Mesh& mesh);
std::string name_of(const Space& space);

}  // namespace detail
}  // namespace tenon
