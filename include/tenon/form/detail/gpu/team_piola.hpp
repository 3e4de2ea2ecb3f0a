// Piola maps in a team. They are compiled once for all kernels, and work out their own geometry.
#pragma once

#include <tenon/form/detail/gpu/team.hpp>
#include <tenon/form/detail/stages/piola.hpp>

namespace tenon::detail {

/// One row of the rule, in one item whose gathered values are `own`.
struct PiolaPoint {
  KernelView<double> own;
  Gathered<Vec3, double> coordinates;
  BasisTable shape;
  BasisTable bending;
  int dim;
  int row;

  TENON_INLINE PiolaPoint(const Cells& cells, const KernelView<double>& gathered, int dimension,
                          int at)
      : own(gathered),
        coordinates(gathered, cells.coordinates),
        shape(cells.coordinates.basis.table),
        bending(cells.bending),
        dim(dimension),
        row(at) {}
};

TENON_OUT_OF_LINE PiolaMap piola_map(PiolaPoint at, Mapping mapping) {
  const int nodes = at.shape.functions;
  return {mapping,
          {at.dim, interpolate<Vec3>(at.coordinates, at.shape, nodes, at.row)},
          at.bending.rows > 0,
          [&](int axis) {
            return interpolate<Vec3>(at.coordinates, at.bending, nodes, 3 * at.row + axis).slope;
          }};
}

/// The components of a field whose dofs start at `first`, with their reference derivatives.
TENON_OUT_OF_LINE Terms<Vec3> piola_field(PiolaPoint at, Basis basis, int first, int cell) {
  return piola_map(at, basis.mapping)
      .push(interpolate_parts(at.own.part(first, basis.dofs.nodes), basis, cell, at.row));
}

/// Where the vectors of one function lie among a point's blocks. The other function, if there is
/// one, has a vector for each of its terms.
struct PiolaVectors {
  int first;
  int component_pitch;
  int other_components;
  int other_pitch;
  bool is_trial;

  TENON_INLINE int count() const {
    return other_components == 0 ? 1 : other_components * basis_terms;
  }
  TENON_INLINE int place(int vector, int term, int c) const {
    const int other = vector % basis_terms;
    const int entry = other_components == 0 ? term
                      : is_trial            ? Joins::entry(other, term)
                                            : Joins::entry(term, other);
    return first + c * component_pitch + vector / basis_terms * other_pitch + entry;
  }
};

/// From components to parts, in place.
TENON_OUT_OF_LINE void pull_parts(PiolaPoint at, Mapping mapping, PiolaVectors vectors) {
  const PiolaMap map = piola_map(at, mapping);
  TENON_NO_UNROLL
  for (int v = 0; v < vectors.count(); ++v) {
    const Terms<Vec3> parts =
        map.pull(terms_of<Vec3>([&](int a, int c) { return at.own(vectors.place(v, a, c)); }));
    TENON_UNROLL
    for (int e = 0; e < 3 * basis_terms; ++e)
      at.own(vectors.place(v, e / 3, e % 3)) = parts[e / 3][e % 3];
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
    const auto pull = [&](const Basis& basis, const PiolaVectors& vectors) {
      const Cells& cells = pass.sides[HasSides ? basis.side : 0];
      const int row =
          cells.items.variant(team.first + k) * pass.points + portion.first_point + point;
      if (!basis.is_nodal())
        pull_parts({cells, team.scratch(k), pass.dim, row}, basis.mapping, vectors);
    };
    const int first = team.block(point, 0, 0);
    const int test_pitch = plan.trials * plan.block_pitch;
    pull(pass.test, {first, test_pitch, Rank == 2 ? plan.trials : 0, plan.block_pitch, false});
    if (Rank == 2) pull(pass.trial, {first, plan.block_pitch, plan.tests, test_pitch, true});
  });
}

}  // namespace tenon::detail
