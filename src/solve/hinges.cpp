// Finds where two parts of a solid meet only at a node or along an edge, and so can turn.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/neighbours.hpp>
#include <tenon/solve/detail/refinement.hpp>

namespace tenon::detail {
namespace {

/// By cell, through all blocks: the lowest cell that a path through facets reaches.
std::vector<int> bodies_of(const Space& space) {
  const Mesh& mesh = space.mesh();
  const auto array = find_neighbours(space.topology(), mesh.seams(), mesh.source());
  const std::vector<Neighbour> neighbours = to_host(DefaultExec(), array);
  const auto& blocks = space.restriction().shapes();
  std::vector<int> ones;
  std::vector<int> others;
  for (std::size_t k = 0; k < neighbours.size(); ++k) {
    if (neighbours[k].block < 0) continue;
    ones.push_back(static_cast<int>(k / array.extent(1)));
    others.push_back(blocks[neighbours[k].block].first_element + neighbours[k].cell);
  }
  return lowest_joined(static_cast<int>(mesh.num_cells()), ones, others);
}

}  // namespace

std::string describe_hinge(const Space& space) {
  if (space.element().family != Family::lagrange || space.element().components.count < 2) return "";
  const std::vector<int> bodies = bodies_of(space);
  auto body = bodies.begin();
  std::vector<int> body_at(space.mesh().coordinates().extent(0), -1);
  for (const CellBlock& block : space.cells()) {
    const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
    for (Index cell = 0; cell < block.size(); ++cell, ++body) {
      for (int v = 0; v < num_vertices(block.type); ++v) {
        const int node = nodes[cell * block.width() + v];
        const int other = std::exchange(body_at[node], *body);
        if (other < 0 || other == *body) continue;
        return concatenate("two parts of ", space.mesh().source(),
                           " share only a node or an edge, at ",
                           describe_position(space.mesh().coordinates(), node),
                           ", which is a hinge; join them by a facet, or support both");
      }
    }
  }
  return "";
}

}  // namespace tenon::detail
