#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/space/space.hpp>

namespace tenon {
namespace detail {
namespace {

const Lagrange& checked(const Lagrange& element) {
  constexpr int max_order = 4;
  if (element.order < 1 || element.order > max_order) {
    fail("Space: the order is ", element.order, "; it must be from 1 to ", max_order);
  }
  return element;
}

std::vector<CellBlock> cells_along_curve(const Mesh& mesh) {
  std::vector<CellBlock> blocks;
  for (const CellBlock& block : mesh.cells()) {
    blocks.push_back(select(block, locality_order(mesh.coordinates(), block)));
  }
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

Indices marked_dofs(const Array<int*>& mark_array, const DofLayout& layout) {
  const DefaultExec exec;
  const KernelView marks = mark_array;
  const auto marked = KOKKOS_LAMBDA(Index dof) {
    return marks(layout.node(static_cast<int>(dof)));
  };
  const auto array = allocate<int*>(exec, "tenon::space::dofs",
                                    total("tenon::space::count_dofs", exec, layout.size(), marked));
  const KernelView dofs = array;
  lay_out(
      "tenon::space::list_dofs", exec, layout.size(), marked,
      KOKKOS_LAMBDA(Index dof, Index before, Index listed) {
        if (listed != 0) dofs(before) = static_cast<int>(dof);
      });
  return array;
}

}  // namespace
}  // namespace detail

Space::Space(const Mesh& mesh, const Lagrange& element)
    : mesh_(mesh),
      element_(detail::checked(element)),
      topology_(detail::cells_along_curve(mesh), mesh.coordinates()),
      numbering_(detail::number_nodes(topology_, element.order)),
      restriction_(ElementRestriction<>::from_blocks(
          DefaultExec(), {numbering_.nodes.begin(), numbering_.nodes.end()}, numbering_.size,
          {element.components})) {}

Coordinates Space::node_coordinates() const {
  return detail::node_positions(topology_, numbering_, mesh_.coordinates());
}

Indices Space::dofs(const Group& group) const {
  const DefaultExec exec;
  const auto marks = detail::zeros<int*>(exec, "tenon::space::marks", numbering_.size);
  for (const CellBlock& block : detail::elements_of(mesh_, group)) {
    if (const auto loose =
            detail::mark_nodes(detail::look_up_nodes(topology_, numbering_, block), marks)) {
      detail::fail(mesh_.source(), ": element ", detail::entry_on_host(exec, block.numbers, *loose),
                   " of group ", detail::describe(group),
                   " is not part of any cell, so it has no dofs; embed it in the mesh");
    }
  }
  return detail::marked_dofs(marks, restriction_.data().dofs);
}

}  // namespace tenon
