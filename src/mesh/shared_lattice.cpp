// Which lattice nodes of different elements are the same.
#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon::detail {
namespace {

/// (block, vertex): the lattice of order 1.
Array<int***> vertex_table(const Topology& topology) {
  std::vector<int> table;
  for (const CellBlock& block : topology.blocks) {
    auto vertices = lattice(block.type, 1);
    vertices.resize(max_vertices);
    for (const LatticePoint& vertex : vertices)
      table.insert(table.end(), vertex.begin(), vertex.end());
  }
  return to_device<int***>(DefaultExec(), "tenon::mesh::vertices", table, topology.blocks.size(),
                           max_vertices, 3);
}

/// A lattice node, found from its coordinates.
struct LatticeEntry {
  int node = 0;
  /// The vertices that it is a mean of; 0 outside the cell.
  int vertices = 0;
};

/// (block, z, y, x).
Array<LatticeEntry****> lattice_entries(const Topology& topology, int order) {
  const std::size_t side = order + 1;
  std::vector<LatticeEntry> entries(topology.blocks.size() * side * side * side);
  for (std::size_t b = 0; b < topology.blocks.size(); ++b) {
    int node = 0;
    for (const LatticePoint& point : lattice(topology.blocks[b].type, order)) {
      const auto weights = vertex_weights(topology.blocks[b].type, order, point);
      entries[((b * side + point[2]) * side + point[1]) * side + point[0]] = {
          node++, max_vertices - static_cast<int>(std::count(weights.begin(), weights.end(), 0))};
    }
  }
  return to_device<LatticeEntry****>(DefaultExec(), "tenon::mesh::lattice", entries,
                                     topology.blocks.size(), side, side, side);
}

/// (lattice node, vertex).
Array<int**> weight_table(CellType type, int order) {
  std::vector<int> table;
  for (const LatticePoint& point : lattice(type, order)) {
    const auto weights = vertex_weights(type, order, point);
    table.insert(table.end(), weights.begin(), weights.end());
  }
  return to_device<int**>(DefaultExec(), "tenon::mesh::vertex_weights", table,
                          table.size() / max_vertices, max_vertices);
}

void find_lattice_owners(int order, const Topology& topology,
                         const std::vector<BlockPlaces>& all_places, const CellBlock& block,
                         const KernelView<int>& owners) {
  const DefaultExec exec;
  const auto place_array =
      to_device<BlockPlaces*>(exec, "tenon::mesh::block_places", all_places, all_places.size());
  const auto vertex_array = vertex_table(topology);
  const auto entry_array = lattice_entries(topology, order);
  const auto weight_array = weight_table(block.type, order);
  const KernelView places = place_array;
  const KernelView vertices = vertex_array;
  const KernelView entries = entry_array;
  const KernelView weights = weight_array;
  const KernelView nodes = block.nodes;
  const RestrictionView map = topology.vertices.view();
  launch_for(
      "tenon::mesh::find_owners", range(exec, owners.extent(0)), KOKKOS_LAMBDA(Index i) {
        VertexSet set;
        int weight[max_vertices];
        for (int v = 0; v < max_vertices; ++v) {
          const int w = weights(i % weights.extent(0), v);
          if (w == 0) continue;
          weight[set.size] = w;
          set.nodes[set.size++] = nodes(i / weights.extent(0), v);
        }
        owners(i) = -1;
        find_holder(map, set, [&](const Holder& holder) {
          const BlockPlaces& there = places(holder.block);
          int point[3] = {};
          for (int k = 0; k < 3; ++k) {
            for (int v = 0; v < set.size; ++v)
              point[k] += weight[v] * vertices(holder.block, holder.local[v], k);
            point[k] /= order * order;
          }
          const LatticeEntry entry = entries(holder.block, point[2], point[1], point[0]);
          if (entry.vertices != set.size) return false;  // A diagonal of the holder, not an edge.
          owners(i) = there.first + holder.element * there.nodes_per_element + entry.node;
          return true;
        });
      });
  fence(exec, "tenon::mesh::find_owners");
}

}  // namespace

NodeLayout shared_lattice(int order) {
  return {[order](CellType type) { return lattice_positions(type, order); },
          [order](const auto&... all) { find_lattice_owners(order, all...); }};
}

}  // namespace tenon::detail
