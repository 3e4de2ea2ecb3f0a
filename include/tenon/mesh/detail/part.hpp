// A mesh as one rank's part of a larger one: the cells that it owns, and as *ghosts* all others
// that share a vertex with them.
#pragma once

#include <span>
#include <tenon/mesh/mesh.hpp>
#include <tenon/parallel/ranks.hpp>

namespace tenon::detail {

struct Part {
  Ranks ranks;
  /// By cell, through all blocks: its rank.
  std::vector<int> owners;
  /// The same on the device.
  Indices device_owners;
  /// By node: 1 if it is in an owned cell, or a seam joins it to one. All its cells are then here.
  Indices is_surrounded;
};

/// Throws an Error, which says to do `what` first, if the mesh is a part.
void require_whole(const Mesh& mesh, const char* what);

/// Those of some elements that this rank counts: it is the lowest that owns a cell around them.
std::vector<CellBlock> owned_elements(const Mesh& mesh, const std::vector<CellBlock>& blocks);

/// Which cells have which nodes, on the host.
class Incidence {
 public:
  /// `blocks` are (width, the nodes of each cell in turn). Cells are counted through all of them.
  Incidence(std::size_t num_nodes, const std::vector<std::pair<int, std::vector<int>>>& blocks);
  explicit Incidence(const Mesh& mesh);

  /// Both ascend.
  std::span<const int> cells_at(int node) const;
  std::vector<int> cells_with(std::span<const int> nodes) const;

 private:
  std::vector<std::size_t> starts_;
  std::vector<int> cells_;
};

}  // namespace tenon::detail
