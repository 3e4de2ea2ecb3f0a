// From a Mesh to a MeshSlice, and from a MeshSlice to a rank's part.
#pragma once

#include "slice.hpp"

namespace tenon::detail {

struct MpiPart : Part {
  MPI_Comm comm = MPI_COMM_NULL;
  /// Global numbers by node, and places in the whole mesh by cell.
  Words nodes;
  Words cells;
  /// By rank: the owned cells that are its ghosts, and the ghosts that it owns. Both are in the
  /// order of their places.
  std::map<int, std::vector<int>> lent;
  std::map<int, std::vector<int>> borrowed;
};

/// The name of the whole mesh, and its groups without their members.
struct GroupCatalogue {
  std::string source;
  std::vector<GroupData> groups;

  /// That of the meshes of all ranks.
  GroupCatalogue(const Ranks& ranks, const std::optional<Mesh>& own);

  /// The place of the group with the same name, number and dimension.
  int find(const std::string& name, int number, int dim) const;
};

/// The cells' places count from `first_cell`.
MeshSlice slice_of(const Mesh& mesh, const GroupCatalogue& outline, const Words& node_numbers,
                   std::int64_t first_cell, const std::vector<int>& owners);

/// `lent` has the places of the cells that were sent to each rank.
Mesh part_from(MPI_Comm comm, const MeshSlice& slice, const GroupCatalogue& outline,
               const Messages& lent);

}  // namespace tenon::detail
