// Cuts a mesh's dual graph with METIS, or a tiny mesh into runs of consecutive cells.
#include <metis.h>

#include <tenon/distributed/detail/partition.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon::detail {

std::vector<int> partition(const Mesh& mesh, int parts) {
  // With fewer, METIS can be left with nothing to cut, and says so on stdout.
  constexpr int least_cells_a_part = 16;
  auto cells = static_cast<idx_t>(mesh.num_cells());
  if (parts == 1 || cells < Index{least_cells_a_part} * parts) {
    std::vector<int> runs(cells);
    for (Index cell = 0; cell < cells; ++cell) runs[cell] = static_cast<int>(cell * parts / cells);
    return runs;
  }
  std::vector<idx_t> starts{0};
  std::vector<idx_t> vertices;
  for (const CellBlock& block : mesh.cells()) {
    const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
    for (auto cell = nodes.begin(); cell != nodes.end(); cell += block.width()) {
      vertices.insert(vertices.end(), cell, cell + num_vertices(block.type));
      starts.push_back(static_cast<idx_t>(vertices.size()));
    }
  }
  auto nodes = static_cast<idx_t>(mesh.coordinates().extent(0));
  idx_t in_a_facet = mesh.dim();
  idx_t count = parts;
  idx_t cut = 0;
  std::vector<idx_t> by_cell(cells);
  std::vector<idx_t> by_node(nodes);
  const int status = METIS_PartMeshDual(&cells, &nodes, starts.data(), vertices.data(), nullptr,
                                        nullptr, &in_a_facet, &count, nullptr, nullptr, &cut,
                                        by_cell.data(), by_node.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) fail(mesh.source(), ": METIS could not cut it into ", parts, " parts");
  return {by_cell.begin(), by_cell.end()};
}

}  // namespace tenon::detail
