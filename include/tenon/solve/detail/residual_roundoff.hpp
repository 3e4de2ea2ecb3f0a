// Tells whether a nonlinear residual is only rounding, by evaluating it near a step's start.
#pragma once

#include <tenon/solve/detail/line_search.hpp>

namespace tenon::detail {

/// Whether the residual follows its Jacobian over `long_move` times the step, but not over a small
/// part of it. Curvature would spoil the long move, and rounding spoils the short one. The point
/// ends as it was.
bool is_roundoff(const NewtonPoint& point, const NewtonStep& step, double long_move);

/// Moves the point to the step's start, but to 0 where `parts` is above the worst error. Returns
/// whether the residual there is about as small as `merit`.
bool moves_to_zero(const NewtonPoint& point, const NewtonStep& step, const Vector& parts,
                   double merit);

}  // namespace tenon::detail
