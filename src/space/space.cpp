// Checks that an element suits a mesh, numbers its dofs, and lists those that lie on a group.
#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/space/space.hpp>

#include "vector_dofs.hpp"

namespace tenon {
namespace detail {
namespace {

const Element& checked(const Element& element, const Mesh& mesh) {
  const int least = element.family == Family::discontinuous ? 0 : 1;
  const int most = element.is_nodal() ? max_order : max_vector_order;
  if (element.order < least || element.order > most)
    fail("Space: the order is ", element.order, "; it must be from ", least, " to ", most);
  for (const CellBlock& block : mesh.cells()) {
    if (block.type == CellType::pyramid && element.order > max_pyramid_order) {
      fail(mesh.source(), ": the order is ", element.order, ", but on pyramids it is at most ",
           max_pyramid_order);
    }
    if (!element.is_nodal() &&
        (mesh.dim() < 2 || !(is_simplex(block.type) || is_cube(block.type)))) {
      fail(mesh.source(), ": there is no Nédélec or Raviart-Thomas element on a ", name(block.type),
           "; they need triangles, quadrilaterals, tetrahedra or hexahedra");
    }
  }
  if (element.family == Family::lagrange && element.components.count > 1)
    require_shifts(mesh, "the components of a vector");
  if (element.components.count > 3) {
    fail("Space: there are ", element.components.count, " components; there may be at most 3");
  }
  return element;
}

std::vector<CellBlock> reordered(const Mesh& mesh, const std::vector<Indices>& orders) {
  std::vector<CellBlock> blocks;
  for (const CellBlock& block : mesh.cells())
    blocks.push_back(select(block, orders[blocks.size()]));
  return blocks;
}

NodeNumbers number_space(const Topology& topology, const Element& element, const Mesh& mesh) {
  NodeLayout layout =
      element.is_nodal() ? shared_lattice(element.order) : shared_entities(element, mesh.dim());
  if (element.family == Family::discontinuous) return number_nodes(topology, {layout.positions});
  if (element.order > 1 || !element.is_nodal()) refuse_collapsed(topology, mesh.source());
  NodeNumbers numbering = number_nodes(topology, layout);
  join_seams(topology, mesh.seams(), numbering);
  return numbering;
}

/// With one node to a cell, gives each its cell's place in the mesh.
void number_as_cells(const std::vector<Indices>& cell_order, const NodeNumbers& numbering) {
  const DefaultExec exec;
  const KernelView owners = numbering.owners;
  for (std::size_t b = 0; b < cell_order.size(); ++b) {
    const KernelView order = cell_order[b];
    const KernelView nodes = numbering.nodes[b];
    const int first = numbering.places[b].first;
    launch_for(
        "tenon::space::number_as_cells", range(exec, order.size()), KOKKOS_LAMBDA(Index cell) {
          nodes(cell, 0) = first + order(cell);
          owners(nodes(cell, 0)) = first + static_cast<int>(cell);
        });
  }
  fence(exec, "tenon::space::number_as_cells");
}

/// Marks the nodes of some cells of one block, which are listed in the mesh's order.
void mark_cells(const Space& space, std::size_t b, const KernelView<const int>& members,
                const KernelView<int>& marks) {
  const KernelView order = space.cell_order()[b];
  const KernelView nodes = space.numbering().nodes[b];
  const int size = static_cast<int>(members.size());
  launch_for(
      "tenon::space::mark_cells", range(DefaultExec(), order.size()), KOKKOS_LAMBDA(Index cell) {
        const int k = first_at_least(members, 0, size, order(cell));
        if (k == size || members(k) != order(cell)) return;
        for (int n = 0; n < nodes.extent(1); ++n) marks(nodes(cell, n)) = 1;
      });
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
  const bool is_shared = space.element().family != Family::discontinuous;
  if (!is_shared && group.dim != space.mesh().dim()) {
    fail(space.mesh().source(), ": a discontinuous space has no dofs on the group ",
         describe(group), "; give its values by an integral over it");
  }
  for (std::size_t b = 0; b < group.cells.size() && !is_shared; ++b)
    mark_cells(space, b, group.cells[b], mark_array);
  for (const CellBlock& block :
       is_shared ? spanned_by(space.mesh(), group) : std::vector<CellBlock>()) {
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

SpaceData::SpaceData(const Mesh& mesh, const Element& element)
    : cell_order(detail::cell_order(mesh)),
      topology(reordered(mesh, cell_order), mesh.coordinates()),
      numbering(number_space(topology, element, mesh)) {
  if (element.order == 0) number_as_cells(cell_order, numbering);
}

}  // namespace detail

Space::Space(const Mesh& mesh, const Element& element)
    : mesh_(mesh),
      element_(detail::checked(element, mesh)),
      data_(mesh, element),
      restriction_(ElementRestriction<>::from_blocks(
          DefaultExec(), {data_.numbering.nodes.begin(), data_.numbering.nodes.end()},
          data_.numbering.size, {element.components})) {
  if (!element.is_nodal()) data_.vector_blocks = detail::orient_cells(*this);
}

Coordinates Space::node_coordinates() const {
  return detail::node_positions(data_.topology, data_.numbering, mesh_.coordinates());
}

Indices Space::nodes(const Group& group) const {
  return detail::marked_dofs(*this, group, {num_nodes(), {}});
}

Indices Space::dofs(const Group& group) const {
  return detail::marked_dofs(*this, group, restriction_.layout());
}

bool detail::share_mesh(const Space& one, const Space& other) {
  return one.mesh().identity() == other.mesh().identity();
}

std::string detail::name_of(const Mesh& mesh) {
  std::string name = concatenate("mesh ", mesh.identity()->number);
  for (const Seam& seam : mesh.seams())
    name += concatenate(" seam ", static_cast<const void*>(seam.facets.nodes.data()));
  return name;
}

std::string detail::name_of(const Space& space) {
  const Element& element = space.element();
  const auto [count, ordering] = element.components;
  const std::string facts =
      concatenate(name_of(space.mesh()), ' ', static_cast<int>(element.family), ' ', element.order,
                  ' ', count, ' ', count > 1 && ordering == Ordering::blocked);
  // Letters alone, since it is part of a View's label.
  std::string name;
  for (std::size_t hash = std::hash<std::string>()(facts); hash > 0; hash /= 26)
    name += static_cast<char>('a' + hash % 26);
  return name;
}

}  // namespace tenon
