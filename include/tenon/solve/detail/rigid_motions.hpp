// The motions that a matrix is likely to resist little or not at all. They are the near null space
// of multigrid, and where a body's free motions are looked for.
#pragma once

#include <tenon/solve/detail/system.hpp>

namespace tenon::detail {

struct Motion {
  /// On all dofs, the tied and the fixed ones too.
  Vector values;
  /// What it means for a piece that this motion is free, as the end of a sentence.
  std::string freedom;
  /// What the matrix gives for it if it is free. Empty for 0.
  Vector force = {};
};

/// For each field, a shift of each component and then, if its dofs have places, the turns. Those
/// are about the origin, or else about the first node. Vectors that are `given` replace all that.
std::vector<Motion> rigid_motions(const System& system, const std::vector<Vector>& given,
                                  bool about_origin);

/// The shifts, and the turns of a body that is displaced by `u`. A residual that does not depend on
/// how the body is turned just turns along, which gives each turn its force. Empty if no field has
/// turns, and under ties.
std::vector<Motion> displaced_motions(const System& system, const Vector& u,
                                      const Vector& residual);

/// The entries of a vector on all dofs that belong to the system's own.
Vector without_tied(const System& system, const Vector& all);

/// By dof: the integral of its basis function, so that a sum with these weights is a field's
/// integral. It is 1 where the dofs have no such meaning.
Vector dof_volumes(const System& system);

}  // namespace tenon::detail
