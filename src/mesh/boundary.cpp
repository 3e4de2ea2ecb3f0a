#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon::detail {
namespace {

CellBlock unshared_facets(const Topology& topology, int b) {
  const DefaultExec exec;
  const CellBlock& block = topology.blocks[b];
  const auto all = facets(block.type);
  std::vector<int> table;
  for (const SubCell& facet : all) {
    const auto nodes = nodes_in_cell(block.type, facet, 1, block.order);
    table.insert(table.end(), nodes.begin(), nodes.end());
  }
  const int per_cell = static_cast<int>(all.size());
  const int width = static_cast<int>(table.size()) / per_cell;
  const int vertices = num_vertices(all.front().type);
  const Index count = Index{block.size()} * per_cell;
  const auto table_array =
      to_device<int**>(exec, "tenon::mesh::facet_nodes", table, per_cell, width);
  const auto alone_array = allocate<std::uint8_t*>(exec, "tenon::mesh::facet_alone", count);
  const KernelView facet_nodes = table_array;
  const KernelView alone = alone_array;
  const KernelView nodes = block.nodes;
  const KernelView numbers = block.numbers;
  const RestrictionView map(topology.vertices.data());

  const Index size = total(
      "tenon::mesh::find_boundary", exec, count, KOKKOS_LAMBDA(Index i) {
        const Index cell = i / per_cell;
        VertexSet set{vertices};
        for (int v = 0; v < vertices; ++v) set.nodes[v] = nodes(cell, facet_nodes(i % per_cell, v));
        bool shared = false;
        find_holder(map, set, [&](const Holder& holder) {
          shared = holder.block != b || holder.element != cell;
          return shared;
        });
        alone(i) = shared ? 0 : 1;
        return alone(i);
      });

  CellBlock result{all.front().type, block.order,
                   allocate<int**>(exec, "tenon::mesh::nodes", size, width),
                   allocate<std::int64_t*>(exec, "tenon::mesh::numbers", size)};
  const KernelView new_nodes = result.nodes;
  const KernelView new_numbers = result.numbers;
  lay_out(
      "tenon::mesh::list_boundary", exec, count, KOKKOS_LAMBDA(Index i) { return alone(i); },
      KOKKOS_LAMBDA(Index i, Index facet, Index listed) {
        if (listed == 0) return;
        new_numbers(facet) = numbers(i / per_cell);
        for (int j = 0; j < width; ++j)
          new_nodes(facet, j) = nodes(i / per_cell, facet_nodes(i % per_cell, j));
      });
  return result;
}

}  // namespace

std::vector<CellBlock> boundary_facets(const Mesh& mesh) {
  const Topology topology(mesh.cells(), mesh.coordinates());
  std::vector<CellBlock> blocks;
  blocks.reserve(mesh.cells().size());
  for (int b = 0; b < static_cast<int>(mesh.cells().size()); ++b) {
    blocks.push_back(unshared_facets(topology, b));
  }
  return blocks;
}

}  // namespace tenon::detail
