#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon::detail {
namespace {

ElementRestriction<> vertex_restriction(const std::vector<CellBlock>& blocks, Index num_nodes) {
  std::vector<ElementBlock<>> vertices;
  vertices.reserve(blocks.size());
  for (const CellBlock& block : blocks) {
    vertices.emplace_back(
        Kokkos::subview(block.nodes, Kokkos::ALL, std::pair(0, num_vertices(block.type))));
  }
  return ElementRestriction<>::from_blocks(DefaultExec(), vertices, num_nodes);
}

/// Where one block's lattice nodes stand among those of all blocks.
struct BlockPlaces {
  int first = 0;
  int nodes_per_element = 0;
  int end = 0;
  /// The lattice of order 1.
  int vertices[max_vertices][3] = {};
};

std::vector<BlockPlaces> block_places(const Topology& topology, int order) {
  std::vector<BlockPlaces> all;
  Index first = 0;
  for (const CellBlock& block : topology.blocks) {
    const Index width = static_cast<Index>(lattice(block.type, order).size());
    const Index end = first + block.size() * width;
    if (end > max_dofs) {
      fail("overflow: at order ", order, " the cells would list more than ", max_dofs, " nodes");
    }
    all.push_back({static_cast<int>(first), static_cast<int>(width), static_cast<int>(end)});
    const auto vertices = lattice(block.type, 1);
    for (std::size_t v = 0; v < vertices.size(); ++v) {
      std::copy(vertices[v].begin(), vertices[v].end(), all.back().vertices[v]);
    }
    first = end;
  }
  return all;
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

/// For each lattice node of `block`: its place in its owner, or -1 if nothing holds it.
void find_owners(const Topology& topology, int order, const CellBlock& block,
                 const KernelView<int>& owners) {
  const DefaultExec exec;
  const auto place_array = to_device<BlockPlaces*>(
      exec, "tenon::mesh::block_places", block_places(topology, order), topology.blocks.size());
  const auto entry_array = lattice_entries(topology, order);
  const auto weight_array = weight_table(block.type, order);
  const KernelView places = place_array;
  const KernelView entries = entry_array;
  const KernelView weights = weight_array;
  const KernelView nodes = block.nodes;
  const RestrictionView map(topology.vertices.data());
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
              point[k] += weight[v] * there.vertices[holder.local[v]][k];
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

/// An edge of a collapsed element has no length, so its nodes cannot be told apart by vertices.
void refuse_collapsed(const Topology& topology, const std::string& source) {
  const auto repeats = to_host(DefaultExec(), topology.vertices.data().repeats);
  if (repeats.empty()) return;
  auto repeat = repeats.begin();
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  for (const CellBlock& block : topology.blocks) {
    for (const std::int64_t number : to_host(DefaultExec(), block.numbers)) {
      if (*repeat++ != 0) lowest = std::min(lowest, number);
    }
  }
  fail(source, ": element ", lowest,
       " lists a vertex twice. A collapsed element cannot be refined or have an order above 1; "
       "make it a triangle or tetrahedra");
}

KernelView<int> flat(const Array<int**>& array) { return KernelView(array).reshape(array.size()); }

}  // namespace

Topology::Topology(std::vector<CellBlock> elements, const Coordinates& coordinates)
    : blocks(std::move(elements)),
      vertices(vertex_restriction(blocks, static_cast<Index>(coordinates.extent(0)))) {}

NodeNumbers number_nodes(const Topology& topology, int order, const std::string& source) {
  if (order > 1) refuse_collapsed(topology, source);
  const DefaultExec exec;
  const auto places = block_places(topology, order);
  const int count = places.back().end;
  const auto owner_array = allocate<int*>(exec, "tenon::mesh::owner_places", count);
  const auto number_array = allocate<int*>(exec, "tenon::mesh::owner_numbers", count);
  const KernelView owners = owner_array;
  const KernelView numbers = number_array;
  for (std::size_t b = 0; b < places.size(); ++b) {
    find_owners(topology, order, topology.blocks[b],
                owners.part(places[b].first, places[b].end - places[b].first));
  }

  NodeNumbers numbering{order, 0, {}, {}};
  numbering.size = static_cast<int>(lay_out(
      "tenon::mesh::number_owners", exec, count, KOKKOS_LAMBDA(Index i) { return owners(i) == i; },
      KOKKOS_LAMBDA(Index i, Index before, Index) { numbers(i) = static_cast<int>(before); }));
  numbering.owners = allocate<int*>(exec, "tenon::mesh::owners", numbering.size);
  const KernelView owner_of = numbering.owners;
  for (std::size_t b = 0; b < places.size(); ++b) {
    numbering.nodes.push_back(allocate<int**>(exec, "tenon::mesh::numbered_nodes",
                                              topology.blocks[b].size(),
                                              places[b].nodes_per_element));
    const KernelView nodes = flat(numbering.nodes.back());
    const int first = places[b].first;
    launch_for(
        "tenon::mesh::number_nodes", range(exec, nodes.extent(0)), KOKKOS_LAMBDA(Index i) {
          const int owner = owners(first + i);
          nodes(i) = numbers(owner);
          if (owner == first + i) owner_of(nodes(i)) = owner;
        });
  }
  fence(exec, "tenon::mesh::number_nodes");
  return numbering;
}

Array<int**> look_up_nodes(const Topology& topology, const NodeNumbers& numbering,
                           const CellBlock& block) {
  const DefaultExec exec;
  auto array = allocate<int**>(exec, "tenon::mesh::numbered_nodes", block.size(),
                               lattice(block.type, numbering.order).size());
  const KernelView nodes = flat(array);
  const KernelView owners = numbering.owners;
  const int size = numbering.size;
  find_owners(topology, numbering.order, block, nodes);
  launch_for(
      "tenon::mesh::look_up_nodes", range(exec, nodes.extent(0)), KOKKOS_LAMBDA(Index i) {
        if (nodes(i) >= 0) nodes(i) = first_at_least(owners, 0, size, nodes(i));
      });
  fence(exec, "tenon::mesh::look_up_nodes");
  return array;
}

Coordinates node_positions(const Topology& topology, const NodeNumbers& numbering,
                           const Coordinates& coordinates) {
  const DefaultExec exec;
  auto array = allocate<double**>(exec, "tenon::mesh::coordinates", numbering.size, 3);
  const KernelView positions = array;
  const KernelView owners = numbering.owners;
  const auto all_places = block_places(topology, numbering.order);
  for (std::size_t b = 0; b < all_places.size(); ++b) {
    const CellBlock& block = topology.blocks[b];
    const auto basis = tabulate_geometry(block, lattice_positions(block.type, numbering.order));
    const CellMap map(coordinates, block, basis);
    const int first = all_places[b].first;
    const int end = all_places[b].end;
    launch_for(
        "tenon::mesh::node_positions", range(exec, numbering.size), KOKKOS_LAMBDA(Index node) {
          if (owners(node) < first || owners(node) >= end) return;
          const int place = owners(node) - first;
          const Vec3 x = map(place / map.points(), place % map.points()).position;
          for (int k = 0; k < 3; ++k) positions(node, k) = x[k];
        });
    fence(exec, "tenon::mesh::node_positions");
  }
  return array;
}

}  // namespace tenon::detail
