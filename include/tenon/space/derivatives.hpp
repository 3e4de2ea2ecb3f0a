// The matrices that take the dofs of a function to those of its derivative.
//
// Both spaces are on one mesh, and have no components. They have the same order, but a
// discontinuous one has one less. Rows are sorted, and hold no zeros.
#pragma once

#include <tenon/space/space.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

/// From Lagrange to Nédélec.
Matrix discrete_gradient(const Space& from, const Space& to);

/// In 3D, from Nédélec to Raviart-Thomas. In 2D, from Nédélec to discontinuous, or from Lagrange to
/// Raviart-Thomas. There it is about z or, on a surface, about each cell's normal.
Matrix discrete_curl(const Space& from, const Space& to);

/// From Raviart-Thomas to discontinuous. Where a cell is not affine, it gives the values at the
/// nodes.
Matrix discrete_divergence(const Space& from, const Space& to);

}  // namespace tenon
