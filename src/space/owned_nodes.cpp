// Gives each node of a distributed space to the lowest rank that owns a cell around it.
#include <tenon/space/detail/owned_nodes.hpp>

namespace tenon {

std::vector<int> detail::cell_owners(const Space& space, int block) {
  const int first = space.restriction().shapes()[block].first_element;
  std::vector<int> owners = to_host(DefaultExec(), space.cell_order()[block]);
  for (int& cell : owners) cell = space.mesh().part()->owners[first + cell];
  return owners;
}

std::vector<bool> Space::owned_nodes() const {
  std::vector<bool> owned(num_nodes(), true);
  const detail::Part* const part = mesh_.part();
  if (part == nullptr) return owned;
  std::vector<int> lowest(owned.size(), part->ranks.size);
  for (int b = 0; b < std::ssize(cells()); ++b) {
    const std::vector<int> owners = detail::cell_owners(*this, b);
    const std::vector<int> nodes = detail::to_host(DefaultExec(), numbering().nodes[b]);
    const std::size_t width = numbering().nodes[b].extent(1);
    for (std::size_t k = 0; k < nodes.size(); ++k)
      lowest[nodes[k]] = std::min(lowest[nodes[k]], owners[k / width]);
  }
  for (std::size_t node = 0; node < owned.size(); ++node)
    owned[node] = lowest[node] == part->ranks.rank;
  return owned;
}

}  // namespace tenon
