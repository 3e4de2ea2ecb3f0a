// The nodes of a refined mesh are those of twice the geometry's order on the coarse one.
#include <cmath>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon {
namespace detail {
namespace {

/// Child c of element e is element e × children + c.
CellBlock split(const CellBlock& block, const Array<int**>& fine_nodes, int order) {
  const DefaultExec exec;
  std::vector<int> table;
  const auto parts = children(block.type);
  for (const SubCell& child : parts) {
    const auto nodes = nodes_in_cell(block.type, child, 2, order);
    table.insert(table.end(), nodes.begin(), nodes.end());
  }
  const int count = static_cast<int>(parts.size());
  const int width = static_cast<int>(table.size()) / count;
  const Index size = Index{block.size()} * count;
  const auto table_array = to_device<int**>(exec, "tenon::mesh::child_nodes", table, count, width);
  CellBlock result{block.type, order, allocate<int**>(exec, "tenon::mesh::nodes", size, width),
                   allocate<std::int64_t*>(exec, "tenon::mesh::numbers", size)};
  const KernelView child_nodes = table_array;
  const KernelView fine = fine_nodes;
  const KernelView numbers = block.numbers;
  const KernelView new_nodes = result.nodes;
  const KernelView new_numbers = result.numbers;
  launch_for(
      "tenon::mesh::split", range(exec, size), KOKKOS_LAMBDA(Index e) {
        new_numbers(e) = numbers(e / count);
        for (int i = 0; i < width; ++i)
          new_nodes(e, i) = fine(e / count, child_nodes(e % count, i));
      });
  fence(exec, "tenon::mesh::split");
  return result;
}

Indices children_of(const Indices& parents, int count) {
  const DefaultExec exec;
  const auto array = allocate<int*>(exec, "tenon::mesh::group", parents.size() * count);
  const KernelView from = parents;
  const KernelView to = array;
  launch_for(
      "tenon::mesh::split_group", range(exec, to.extent(0)),
      KOKKOS_LAMBDA(Index i) { to(i) = from(i / count) * count + static_cast<int>(i % count); });
  return array;
}

Mesh refine_once(const Mesh& mesh) {
  // The groups' elements are numbered too, after the cells: some may lie on no cell.
  std::vector<CellBlock> blocks = mesh.cells();
  for (const Group& group : mesh.groups()) {
    blocks.insert(blocks.end(), group.elements.begin(), group.elements.end());
  }
  int order = 1;
  for (const CellBlock& block : blocks) order = std::max(order, block.order);
  const Topology topology(blocks, mesh.coordinates());
  const NodeNumbers numbering = number_nodes(topology, 2 * order, mesh.source());

  std::vector<CellBlock> cells = mesh.cells();
  std::vector<Group> groups = mesh.groups();
  auto fine_nodes = numbering.nodes.begin();
  for (CellBlock& block : cells) block = split(block, *fine_nodes++, order);
  for (Group& group : groups) {
    for (CellBlock& block : group.elements) block = split(block, *fine_nodes++, order);
    for (Indices& members : group.cells) members = children_of(members, 1 << mesh.dim());
  }
  return {mesh.source(), node_positions(topology, numbering, mesh.coordinates()), std::move(cells),
          std::move(groups)};
}

}  // namespace
}  // namespace detail

Mesh refine(const Mesh& mesh, int times) {
  const detail::ProfilingRegion region("tenon::refine");
  if (times < 0) detail::fail("a mesh cannot be refined ", times, " times");
  double nodes = 0;
  for (const CellBlock& block : mesh.cells()) nodes += static_cast<double>(block.nodes.size());
  if (nodes * std::pow(1 << mesh.dim(), times) > detail::max_dofs) {
    detail::fail(mesh.source(), ": refined ", times,
                 " times it is too large: its cells would list "
                 "more than ",
                 detail::max_dofs, " nodes");
  }
  Mesh result = mesh;
  for (int i = 0; i < times; ++i) result = detail::refine_once(result);
  return result;
}

}  // namespace tenon
