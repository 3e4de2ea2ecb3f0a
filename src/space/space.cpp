#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/space/space.hpp>

namespace tenon {
namespace detail {
namespace {

const Lagrange& checked(const Lagrange& element) {
  if (element.order < 1 || element.order > max_order) {
    fail("Space: the order is ", element.order, "; it must be from 1 to ", max_order);
  }
  if (element.components.count > 3) {
    fail("Space: there are ", element.components.count, " components; there may be at most 3");
  }
  return element;
}

std::vector<Indices> curve_orders(const Mesh& mesh) {
  std::vector<Indices> orders;
  for (const CellBlock& block : mesh.cells())
    orders.push_back(locality_order(mesh.coordinates(), block));
  return orders;
}

std::vector<CellBlock> reordered(const Mesh& mesh, const std::vector<Indices>& orders) {
  std::vector<CellBlock> blocks;
  for (const CellBlock& block : mesh.cells())
    blocks.push_back(select(block, orders[blocks.size()]));
  return blocks;
}

/// Marks the numbered `nodes`. Returns the first element that has a node of -1.
std::optional<Index> mark_nodes(const Array<int**>& node_array, const Array<int*>& mark_array) {
  const DefaultExec exec;
  const KernelView nodes = node_array;
  const KernelView marks = mark_array;
  const ErrorRecord<DefaultMemory> record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::space::mark_nodes", range(exec, nodes.extent(0)), KOKKOS_LAMBDA(Index e) {
        for (int i = 0; i < nodes.extent(1); ++i) {
          if (nodes(e, i) < 0) {
            errors.report(e);
          } else {
            Kokkos::atomic_fetch_or(&marks(nodes(e, i)), 1);
          }
        }
      });
  return record.take(exec);
}

Indices marked_dofs(const Space& space, const Group& group, const DofLayout& layout) {
  const DefaultExec exec;
  const auto mark_array = zeros<int*>(exec, "tenon::space::marks", space.num_nodes());
  for (const CellBlock& block : elements_of(space.mesh(), group)) {
    if (const auto loose =
            mark_nodes(look_up_nodes(space.topology(), space.numbering(), block), mark_array)) {
      fail(space.mesh().source(), ": element ", entry_on_host(exec, block.numbers, *loose),
           " of group ", describe(group),
           " is not part of any cell, so it has no dofs; embed it in the mesh");
    }
  }
  const KernelView marks = mark_array;
  return list_where(
      exec, layout.size(),
      KOKKOS_LAMBDA(Index dof) { return marks(layout.node(static_cast<int>(dof))) != 0; });
}

}  // namespace
}  // namespace detail

Space::Space(const Mesh& mesh, const Lagrange& element)
    : mesh_(mesh),
      element_(detail::checked(element)),
      cell_order_(detail::curve_orders(mesh)),
      topology_(detail::reordered(mesh, cell_order_), mesh.coordinates()),
      numbering_(detail::number_nodes(topology_, element.order, mesh.source())),
      restriction_(ElementRestriction<>::from_blocks(
          DefaultExec(), {numbering_.nodes.begin(), numbering_.nodes.end()}, numbering_.size,
          {element.components})) {}

Coordinates Space::node_coordinates() const {
  return detail::node_positions(topology_, numbering_, mesh_.coordinates());
}

Indices Space::nodes(const Group& group) const {
  return detail::marked_dofs(*this, group, {num_nodes(), {}});
}

Indices Space::dofs(const Group& group) const {
  return detail::marked_dofs(*this, group, restriction_.data().dofs);
}

bool Space::shares_mesh(const Space& other) const {
  const auto same_nodes = [](const CellBlock& a, const CellBlock& b) {
    return a.nodes.data() == b.nodes.data();
  };
  const Mesh& theirs = other.mesh_;
  return mesh_.coordinates().data() == theirs.coordinates().data() &&
         std::equal(mesh_.cells().begin(), mesh_.cells().end(), theirs.cells().begin(),
                    theirs.cells().end(), same_nodes);
}

}  // namespace tenon
