#include <tenon/space/detail/owned_nodes.hpp>

namespace tenon::detail {

std::vector<int> cell_owners(const Space& space, int block) {
  const int first = data_of(space.restriction()).blocks[block].first_element;
  std::vector<int> owners = to_host(DefaultExec(), data_of(space).cell_order[block]);
  for (int& cell : owners) cell = data_of(space.mesh()).part->owners[first + cell];
  return owners;
}

std::vector<bool> owned_nodes(const Space& space) {
  std::vector<bool> owned(space.num_nodes(), true);
  const Part* const part = data_of(space.mesh()).part.get();
  if (part == nullptr) return owned;
  std::vector<int> lowest(owned.size(), part->ranks.size);
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    const std::vector<int> owners = cell_owners(space, b);
    const std::vector<int> nodes = to_host(DefaultExec(), data_of(space).numbering.nodes[b]);
    const std::size_t width = data_of(space).numbering.nodes[b].extent(1);
    for (std::size_t k = 0; k < nodes.size(); ++k)
      lowest[nodes[k]] = std::min(lowest[nodes[k]], owners[k / width]);
  }
  for (std::size_t node = 0; node < owned.size(); ++node)
    owned[node] = lowest[node] == part->ranks.rank;
  return owned;
}

}  // namespace tenon::detail
