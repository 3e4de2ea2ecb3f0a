#pragma once

#include <tenon/mesh/detail/part.hpp>
#include <tenon/space/space.hpp>

namespace tenon::detail {

/// By node: whether this rank is the lowest that owns a cell around it. On a mesh that is not
/// distributed, all are.
std::vector<bool> owned_nodes(const Space& space);

/// For one block of a part, by cell in the space's order: its rank.
std::vector<int> cell_owners(const Space& space, int block);

}  // namespace tenon::detail
