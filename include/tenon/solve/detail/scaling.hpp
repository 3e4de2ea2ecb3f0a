// The units of a system's rows and unknowns, as far as its matrix shows them.
#pragma once

#include <tenon/solve/detail/system.hpp>

namespace tenon::detail {

/// With each row times `rows` and each column times `unknowns`, the matrix has 1 or −1 on its
/// diagonal, and no entry far larger than that unless its physics has one. All vectors are 0 at the
/// fixed dofs, and at a row that has nothing on its diagonal and no neighbour that has.
struct Scaling {
  /// The diagonal's magnitudes. For a 0, as in a saddle point, it has that of the Schur complement.
  Vector diagonal;
  Vector unknowns;
  Vector rows;
  /// 1 at the free dofs whose diagonal is not positive, such as a saddle point's pressures, and
  /// else 0.
  Vector multipliers;
  bool has_multipliers = false;
  bool has_zero_diagonal = false;
  bool is_symmetric = false;
  /// Whether rows and unknowns have such different units that the diagonal alone does not scale it.
  bool needs_balancing = false;

  explicit Scaling(const System& system);
};

}  // namespace tenon::detail
