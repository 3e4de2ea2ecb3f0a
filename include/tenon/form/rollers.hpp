// Supports that hold a body along the normal of its side, and let it slide.
#pragma once

#include <map>
#include <tenon/space/dirichlet.hpp>
#include <tenon/sparse/linear_constraints.hpp>

namespace tenon {

/// By node: an outward normal, of any length, for each smooth side of the groups that it lies on.
/// These are the directions along which `rollers` holds it.
std::map<int, std::vector<Vec3>> node_normals(const Space& space,
                                              const std::vector<std::string>& groups);

/// The ties that make u·n = 0 at the nodes of some groups of facets. They leave alone what `fixed`
/// has fixed so far, and go to a solver together with it.
///
/// A node takes the mean normal of its facets. Where those meet at more than 40 degrees, it is held
/// along each of them.
LinearConstraints rollers(const Dirichlet& fixed, const std::vector<std::string>& groups);

}  // namespace tenon
