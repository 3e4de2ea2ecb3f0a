// Piola maps in a team. They are compiled once for all kernels, and work out their own geometry.
#pragma once

#include <tenon/form/detail/gpu/team.hpp>
#include <tenon/form/detail/stages/piola.hpp>

namespace tenon::detail {

/// One row of the rule, in one item whose gathered values are `own`.
struct PiolaPoint {
  KernelView<double> own;
  Gathered<Vec3, double> nodes;
  BasisTable shape;
  BasisTable hessians;
  int dim;
  int row;

  TENON_INLINE static PiolaPoint of(const Cells& cells, KernelView<double> own, int dim, int row) {
    return {own, {own, cells.coordinates}, cells.coordinates.basis.table, cells.hessians, dim, row};
  }
};

TENON_OUT_OF_LINE PiolaMap piola_map(PiolaPoint at, Family family) {
  return {family,
          {at.dim, interpolate<Vec3>(at.nodes, at.shape, at.row)},
          at.hessians.rows > 0,
          [&](int a) { return interpolate<Vec3>(at.nodes, at.hessians, 3 * at.row + a).slope; }};
}

/// The components of a field whose dofs start at `first`, with their reference derivatives.
TENON_OUT_OF_LINE Terms<Vec3> piola_field(PiolaPoint at, Basis basis, int first, int cell) {
  return piola_map(at, basis.family)
      .push(interpolate_parts(at.own.part(first, basis.dofs.nodes), basis, cell, at.row));
}

/// From one function's components to its parts, in place. They lie `pitch` apart, from `first` on.
/// In a tensor, there is such a vector for each term of the other function.
TENON_OUT_OF_LINE void pull_parts(PiolaPoint at, Family family, int first, int pitch, int others,
                                  int other_pitch, bool is_trial) {
  const PiolaMap map = piola_map(at, family);
  TENON_NO_UNROLL
  for (int other = 0; other < max(others * basis_terms, 1); ++other) {
    const auto entry = [&](int a, int c) -> double& {
      const int b = other % basis_terms;
      const int place = others == 0 ? a
                        : is_trial  ? TermRange::entry(b, a)
                                    : TermRange::entry(a, b);
      return at.own(first + c * pitch + other / basis_terms * other_pitch + place);
    };
    const Terms<Vec3> parts = map.pull(terms_of<Vec3>(entry));
    for (int e = 0; e < 3 * basis_terms; ++e) entry(e / 3, e % 3) = parts[e / 3][e % 3];
  }
}

/// The rest of stage 5, if a function has a Piola map. Each thread takes the points that it
/// evaluated, so there is no need to wait.
template <bool HasSides, int Rank>
TENON_INLINE void pull_piola(const FormTeam& team, const Portion& portion) {
  const Pass& pass = team.pass;
  const TeamPlan& plan = team.plan;
  if (pass.test.is_nodal() && pass.trial.is_nodal()) return;
  team.share_across_items(portion.points, [&](int k, int point) {
    const auto pull = [&](const Basis& basis, auto... layout) {
      const Cells& cells = pass.sides[HasSides ? basis.side : 0];
      const int row =
          cells.items.variant(team.first + k) * pass.points + portion.first_point + point;
      const auto at = PiolaPoint::of(cells, team.scratch(k), pass.dim, row);
      if (!basis.is_nodal()) pull_parts(at, basis.family, team.block(point, 0, 0), layout...);
    };
    const int test_pitch = plan.trials * plan.block_pitch;
    pull(pass.test, test_pitch, Rank == 2 ? plan.trials : 0, plan.block_pitch, false);
    if (Rank == 2) pull(pass.trial, plan.block_pitch, plan.tests, test_pitch, true);
  });
}

}  // namespace tenon::detail
