// Forces and sources that act at single points.
#pragma once

#include <tenon/space/field.hpp>

namespace tenon {

struct PointLoad {
  Vec3 point;
  /// A scalar's source is its first entry.
  Vec3 force;
};

/// Adds force · v(point) to `b`, for each load and each basis function v of a Lagrange or
/// discontinuous space. A point need not be a node, and is found as a probe is. It waits.
void add_point_loads(const Vector& b, const Space& space, const std::vector<PointLoad>& loads);

/// Loads whose forces add up to `total`, spread evenly over a group of points or of edges. For a
/// node set they cover the widest kind of element that has all its nodes. It needs a whole mesh.
std::vector<PointLoad> spread_force(const Mesh& mesh, const Group& group, const Vec3& total);

}  // namespace tenon
