// Decides which MPI rank owns each cell of a mesh.
#pragma once

#include <tenon/mesh/mesh.hpp>

namespace tenon::detail {

/// By cell, through all blocks: its part. METIS cuts as few facets as it can.
std::vector<int> partition(const Mesh& mesh, int parts);

}  // namespace tenon::detail
