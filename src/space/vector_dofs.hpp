// The dofs of Nédélec and Raviart-Thomas spaces.
#pragma once

#include <tenon/space/space.hpp>

namespace tenon::detail {

/// Each dof is a node of its edge, face or cell.
NodeLayout shared_entities(const Element& element, int cell_dim);

/// Gives each edge and face the order in which its vertices' numbers are lowest. A flux is out of
/// the cell that owns its facet.
std::vector<VectorBlock> orient_cells(const Space& space);

}  // namespace tenon::detail
