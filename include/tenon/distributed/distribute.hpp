// Meshes that are spread over ranks. Each rank gets a Mesh: the cells that it owns and, as ghosts,
// all others that share a vertex with them. The communicator must outlive it.
#pragma once

#include <mpi.h>

#include <functional>
#include <optional>
#include <tenon/mesh/mesh.hpp>

namespace tenon {

/// Calls `load` on rank 0 alone, partitions its mesh with METIS, and returns this rank's part. If
/// `load` throws, all ranks do.
Mesh distribute(MPI_Comm comm, const std::function<Mesh()>& load);

/// The same for a mesh that is spread already. `own` has this rank's cells and no ghosts, and
/// `node_numbers` the global number of each of its nodes. A rank with no cells gives neither.
Mesh add_ghosts(MPI_Comm comm, const std::optional<Mesh>& own,
                const std::vector<std::int64_t>& node_numbers);

/// Where a part lies in the whole mesh. Cells are in the order of `Point::cell()`.
struct Placement {
  /// By node: its global number.
  std::vector<std::int64_t> nodes;
  /// By cell: its place in the mesh that was loaded, or among the ranks' own cells, rank by rank.
  std::vector<std::int64_t> cells;
  /// By cell: its rank.
  std::vector<int> owners;
};

/// Throws an Error unless the mesh came from one of those two.
Placement placement(const Mesh& part);

}  // namespace tenon
