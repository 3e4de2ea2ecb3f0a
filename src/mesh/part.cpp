// Finds which cells and facets a rank owns, through a table of the cells around each node.
#include <numeric>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/parallel/detail/arrays.hpp>

namespace tenon::detail {
namespace {

std::vector<std::pair<int, std::vector<int>>> nodes_on_host(const Mesh& mesh) {
  std::vector<std::pair<int, std::vector<int>>> blocks;
  for (const CellBlock& block : mesh.cells())
    blocks.emplace_back(block.width(), to_host(DefaultExec(), block.nodes));
  return blocks;
}

}  // namespace

void require_whole(const Mesh& mesh, const char* what) {
  if (mesh.part() != nullptr) fail(mesh.source(), ": ", what, " before it is distributed");
}

std::vector<CellBlock> owned_elements(const Mesh& mesh, const std::vector<CellBlock>& blocks) {
  const Part* const part = mesh.part();
  if (part == nullptr) return blocks;
  const Incidence incidence(mesh);
  std::vector<CellBlock> owned;
  for (const CellBlock& block : blocks) {
    const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
    std::vector<int> members;
    for (int e = 0; e < block.size(); ++e) {
      const std::vector<int> cells = incidence.cells_with(
          std::span(nodes).subspan(Index{e} * block.width(), num_vertices(block.type)));
      int owner = cells.empty() ? part->ranks.rank : part->ranks.size;
      for (const int cell : cells) owner = std::min(owner, part->owners[cell]);
      if (owner == part->ranks.rank) members.push_back(e);
    }
    owned.push_back(select(
        block, to_device<int*>(DefaultExec(), "tenon::mesh::owned", members, members.size())));
  }
  return owned;
}

Incidence::Incidence(std::size_t num_nodes,
                     const std::vector<std::pair<int, std::vector<int>>>& blocks)
    : starts_(num_nodes + 2) {
  // Each start is counted two places late, so that filling leaves it in its own.
  for (const auto& block : blocks) {
    for (const int node : block.second) ++starts_[node + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  cells_.resize(starts_.back());
  int first = 0;
  for (const auto& [width, nodes] : blocks) {
    for (int k = 0; k < std::ssize(nodes); ++k) cells_[starts_[nodes[k] + 1]++] = first + k / width;
    first += static_cast<int>(nodes.size()) / width;
  }
}

Incidence::Incidence(const Mesh& mesh)
    : Incidence(mesh.coordinates().extent(0), nodes_on_host(mesh)) {}

std::span<const int> Incidence::cells_at(int node) const {
  return std::span(cells_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
}

std::vector<int> Incidence::cells_with(std::span<const int> nodes) const {
  const auto fewest = cells_at(*std::min_element(nodes.begin(), nodes.end(), [&](int a, int b) {
    return cells_at(a).size() < cells_at(b).size();
  }));
  std::vector<int> cells;
  std::unique_copy(fewest.begin(), fewest.end(), std::back_inserter(cells));
  for (const int node : nodes) {
    const auto there = cells_at(node);
    std::erase_if(cells,
                  [&](int cell) { return !std::binary_search(there.begin(), there.end(), cell); });
  }
  return cells;
}

}  // namespace tenon::detail

namespace tenon {

Ranks Mesh::ranks() const { return part() != nullptr ? part()->ranks : Ranks(); }

std::int64_t Mesh::num_owned_cells() const {
  if (part() == nullptr) return num_cells();
  return std::count(part()->owners.begin(), part()->owners.end(), part()->ranks.rank);
}

}  // namespace tenon
