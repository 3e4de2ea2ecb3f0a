// The rank that owns each cell of a space on a distributed mesh.
#pragma once

#include <tenon/mesh/detail/part.hpp>
#include <tenon/space/space.hpp>

namespace tenon::detail {

/// For one block of a part, by cell in the space's order: its rank.
std::vector<int> cell_owners(const Space& space, int block);

}  // namespace tenon::detail
