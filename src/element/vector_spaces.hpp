// The polynomials of the Nédélec and Raviart-Thomas elements.
#pragma once

#include <tenon/element/detail/vector_basis.hpp>

namespace tenon::detail {

/// A basis of the element's functions.
std::vector<std::vector<VectorBasis::Monomial>> spanning_polynomials(const Element& element,
                                                                     CellType type);

/// What an entity's moments multiply a function by, in the entity's coordinates. The components are
/// along its axes, but a Raviart-Thomas facet has one: the normal.
std::vector<VectorBasis::Monomial> moment_weights(const Element& element, CellType entity,
                                                  int cell_dim);

}  // namespace tenon::detail
