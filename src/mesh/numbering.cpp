// Gives each node that cells share one global number, merges periodic ones, and finds positions.
#include <numeric>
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

std::vector<BlockPlaces> block_places(const Topology& topology, const NodeLayout& layout) {
  std::vector<BlockPlaces> all;
  Index first = 0;
  for (const CellBlock& block : topology.blocks) {
    const Index width = std::ssize(layout.positions(block.type));
    const Index end = first + block.size() * width;
    if (end > max_dofs) {
      fail("overflow: with ", width, " to a ", name(block.type),
           ", the cells would list more than ", max_dofs, " nodes");
    }
    all.push_back({static_cast<int>(first), static_cast<int>(width), static_cast<int>(end)});
    first = end;
  }
  return all;
}

KernelView<int> flat(const Array<int**>& array) { return KernelView(array).reshape(array.size()); }

}  // namespace

void refuse_collapsed(const Topology& topology, const std::string& source) {
  const auto repeats = to_host(DefaultExec(), data_of(topology.vertices).repeats);
  if (repeats.empty()) return;
  auto repeat = repeats.begin();
  std::int64_t lowest = std::numeric_limits<std::int64_t>::max();
  for (const CellBlock& block : topology.blocks) {
    for (const std::int64_t number : to_host(DefaultExec(), block.numbers)) {
      if (*repeat++ != 0) lowest = std::min(lowest, number);
    }
  }
  fail(source, ": element ", lowest,
       " lists a vertex twice. A collapsed element cannot be refined, or have dofs beyond its "
       "vertices; make it a triangle or tetrahedra");
}

Topology::Topology(std::vector<CellBlock> elements, const Coordinates& coordinates)
    : blocks(std::move(elements)),
      vertices(vertex_restriction(blocks, static_cast<Index>(coordinates.extent(0)))) {}

NodeNumbers number_nodes(const Topology& topology, const NodeLayout& layout) {
  const DefaultExec exec;
  const auto places = block_places(topology, layout);
  const int count = places.back().end;
  const auto owner_array = allocate<int*>(exec, "tenon::mesh::owner_places", count);
  const auto number_array = allocate<int*>(exec, "tenon::mesh::owner_numbers", count);
  const KernelView owners = owner_array;
  const KernelView numbers = number_array;
  if (!layout.find_owners) {
    launch_for(
        "tenon::mesh::own_all_nodes", range(exec, count),
        KOKKOS_LAMBDA(Index i) { owners(i) = static_cast<int>(i); });
  }
  for (std::size_t b = 0; b < places.size() && layout.find_owners; ++b) {
    layout.find_owners(topology, places, topology.blocks[b],
                       owners.part(places[b].first, places[b].end - places[b].first));
  }

  NodeNumbers numbering{layout, places};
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
                               numbering.layout.positions(block.type).size());
  const auto owner_array = allocate<int*>(exec, "tenon::mesh::owner_places", array.size());
  const KernelView nodes = flat(array);
  const KernelView owners = owner_array;
  numbering.layout.find_owners(topology, numbering.places, block, owners);
  for (std::size_t b = 0; b < numbering.places.size(); ++b) {
    const BlockPlaces places = numbering.places[b];
    const KernelView numbered = flat(numbering.nodes[b]);
    launch_for(
        "tenon::mesh::look_up_nodes", range(exec, nodes.extent(0)), KOKKOS_LAMBDA(Index i) {
          if (owners(i) < 0) nodes(i) = -1;
          if (owners(i) >= places.first && owners(i) < places.end)
            nodes(i) = numbered(owners(i) - places.first);
        });
  }
  fence(exec, "tenon::mesh::look_up_nodes");
  return array;
}

std::vector<int> lowest_joined(int size, const std::vector<int>& ones,
                               const std::vector<int>& others) {
  std::vector<int> lowest(size);
  std::iota(lowest.begin(), lowest.end(), 0);
  const auto root = [&](int i) {
    while (lowest[i] != i) i = lowest[i] = lowest[lowest[i]];
    return i;
  };
  for (std::size_t k = 0; k < ones.size(); ++k) {
    const int a = root(ones[k]);
    const int b = root(others[k]);
    lowest[std::max(a, b)] = std::min(a, b);
  }
  for (int& own : lowest) own = lowest[own];
  return lowest;
}

void join_seams(const Topology& topology, const std::vector<Seam>& seams, NodeNumbers& numbering) {
  if (seams.empty()) return;
  const DefaultExec exec;
  std::vector<int> ones;
  std::vector<int> others;
  const auto append = [&](std::vector<int>& all, const CellBlock& block) {
    const auto nodes = to_host(exec, look_up_nodes(topology, numbering, block));
    all.insert(all.end(), nodes.begin(), nodes.end());
  };
  for (const Seam& seam : seams) {
    append(ones, seam.facets);
    append(others, seam.images);
  }
  std::vector<int> joined = lowest_joined(numbering.size, ones, others);
  std::vector<int> owners = to_host(exec, numbering.owners);
  int size = 0;
  for (int node = 0; node < numbering.size; ++node) {
    if (joined[node] == node) owners[size] = owners[node];
    joined[node] = joined[node] == node ? size++ : joined[joined[node]];
  }
  numbering.size = size;
  numbering.owners = to_device<int*>(exec, "tenon::mesh::owners", owners, size);
  const auto array = to_device<int*>(exec, "tenon::mesh::joined_nodes", joined, joined.size());
  const KernelView numbers = array;
  for (const Array<int**>& block : numbering.nodes) {
    const KernelView nodes = flat(block);
    launch_for(
        "tenon::mesh::join_seams", range(exec, nodes.size()),
        KOKKOS_LAMBDA(Index i) { nodes(i) = numbers(nodes(i)); });
  }
  fence(exec, "tenon::mesh::join_seams");
}

Coordinates node_positions(const Topology& topology, const NodeNumbers& numbering,
                           const Coordinates& coordinates) {
  const DefaultExec exec;
  auto array = allocate<double**>(exec, "tenon::mesh::coordinates", numbering.size, 3);
  const KernelView positions = array;
  const KernelView owners = numbering.owners;
  const auto& all_places = numbering.places;
  for (std::size_t b = 0; b < all_places.size(); ++b) {
    const CellBlock& block = topology.blocks[b];
    const auto basis = tabulate_geometry(block, numbering.layout.positions(block.type));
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
