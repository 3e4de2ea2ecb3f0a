// Solves a system that is too sensitive to its matrix's rounding, such as a very slender beam's.
//
// Most rows of a finite-element matrix give no force for a shift of the whole body. Rounding leaves
// one, which is what spoils such a solution: a beam's tip shifts far more than it strains. A
// residual that is computed from the differences between neighbours has no such force.
#pragma once

#include <tenon/solve/detail/refinement.hpp>

namespace tenon::detail {

/// Whether the system is a Matrix on one space whose dofs are values at points.
bool may_have_exact_shifts(const System& system);

/// Corrects `u` by that residual until it settles. Returns nothing, and leaves `u` spoiled, unless
/// what is then left of rounding could change it by less than `worst_error`.
std::optional<SolveResult> solve_with_exact_shifts(const System& system, Refinement& refinement,
                                                   const Vector& b, const Vector& u,
                                                   const SolveOptions& options);

}  // namespace tenon::detail
