// Keeps free what should be. A pin turns in its hole, but a mesh's normals are a little off, so as
// they are they would hold the turn, very weakly, and any load would turn it far.
#pragma once

#include <tenon/algebra/tensor.hpp>
#include <vector>

namespace tenon::detail {

/// A point that cannot move along a direction of length 1.
struct Contact {
  Vec3 x;
  Vec3 normal;
};

/// For one body: finds the rigid motions that the `fixed` contacts allow, and that the `rolling`
/// ones hold by no more than the `error` of their normals. It turns those normals so that they do
/// not hold them at all, and returns by about how much.
double free_slips(std::vector<Contact>& rolling, const std::vector<Contact>& fixed, int dim,
                  double error);

}  // namespace tenon::detail
