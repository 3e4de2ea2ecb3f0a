// The nodes of a refined mesh are those of twice the geometry's order on the coarse one.
#include <cmath>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/mesh/detail/node_set_spans.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon {
namespace detail {
namespace {

/// Child c of element e is element e × children + c.
CellBlock split(const CellBlock& block, const std::vector<SubCell>& parts,
                const Array<int**>& fine_nodes, int order) {
  const DefaultExec exec;
  std::vector<int> table;
  for (const SubCell& child : parts) {
    const auto nodes = nodes_in_cell(block.type, child, 2, order);
    table.insert(table.end(), nodes.begin(), nodes.end());
  }
  const int count = static_cast<int>(parts.size());
  const int width = static_cast<int>(table.size()) / count;
  const Index size = Index{block.size()} * count;
  const auto table_array = to_device<int**>(exec, "tenon::mesh::child_nodes", table, count, width);
  CellBlock result{parts.front().type, order,
                   allocate<int**>(exec, "tenon::mesh::nodes", size, width),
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
  std::vector<CellBlock> cells = mesh.cells();
  std::vector<Group> groups = mesh.groups();
  std::array seams{mesh.links(), mesh.seams()};
  std::vector<CellBlock*> others;
  std::optional<NodeSetSpans> spans;
  for (Group& group : groups) {
    if (group.is_node_set && !spans) spans.emplace(mesh);
    if (group.is_node_set) group.spanned = spans->of(group);
    for (CellBlock& block : group.elements) others.push_back(&block);
  }
  for (std::vector<Seam>& each : seams) {
    for (Seam& seam : each) others.insert(others.end(), {&seam.facets, &seam.images});
  }
  // The others are numbered too, after the cells: some may lie on no cell.
  std::vector<CellBlock> blocks = cells;
  for (const CellBlock* block : others) blocks.push_back(*block);
  int order = 1;
  for (const CellBlock& block : blocks) order = std::max(order, block.order);
  const Topology topology(blocks, mesh.coordinates());
  refuse_collapsed(topology, mesh.source());
  const NodeNumbers numbering = number_nodes(topology, shared_lattice(2 * order));

  // A pyramid's children are pyramids and tetrahedra, so a block may become two.
  const auto split_all = [&](const std::vector<CellBlock>& coarse, const auto& fine_nodes) {
    std::vector<CellBlock> fine;
    for (std::size_t b = 0; b < coarse.size(); ++b) {
      for (const auto& parts : by_type(children(coarse[b].type)))
        fine.push_back(split(coarse[b], parts, fine_nodes(b), order));
    }
    return fine;
  };
  for (std::size_t k = 0; k < others.size(); ++k) {
    *others[k] =
        split(*others[k], children(others[k]->type), numbering.nodes[cells.size() + k], order);
  }
  for (Group& group : groups) {
    group.spanned = split_all(group.spanned, [&](std::size_t b) {
      return look_up_nodes(topology, numbering, group.spanned[b]);
    });
    std::vector<Indices> members;
    for (std::size_t b = 0; b < group.cells.size(); ++b) {
      for (const auto& parts : by_type(children(cells[b].type)))
        members.push_back(children_of(group.cells[b], static_cast<int>(parts.size())));
    }
    fence(DefaultExec(), "tenon::mesh::split_group");
    group.cells = members;
  }
  return {mesh.source(),
          node_positions(topology, numbering, mesh.coordinates()),
          split_all(cells, [&](std::size_t b) { return numbering.nodes[b]; }),
          std::move(groups),
          {seams[0], seams[1], nullptr,
           mesh.deck() != nullptr ? std::make_shared<InputDeck>(*mesh.deck()) : nullptr}};
}

}  // namespace
}  // namespace detail

Mesh refine(const Mesh& mesh, int times) {
  const detail::ProfilingRegion region("tenon::refine");
  if (times < 0) detail::fail("a mesh cannot be refined ", times, " times");
  if (times > 0) detail::require_whole(mesh, "refine the mesh");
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
