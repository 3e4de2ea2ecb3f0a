// One point of one item of a team: stages 2 and 3 from the gathered values in scratch, for any
// cell, facet and space.
#pragma once

#include <tenon/form/detail/gpu/team_piola.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// It is the `at` of inputs.hpp. Only if it `HasSides` may the pass have an outside, and only if it
/// `MayNudge` may the rule be one of samples.
template <bool HasSides, bool MayNudge, class Sources>
class TeamPoint : public PassPoint {
 public:
  const Sources& sources;
  /// The rule's weight times the ratio of measures. It is 0 where the Jacobian is.
  double weight;

  /// Reports a cell that is tangled.
  TENON_INLINE TeamPoint(const FormTeam& team, const Sources& all, int k, int point)
      : PassPoint{team.pass, team.first + k, team.pass.sides[0].items.cell(team.first + k), point},
        sources(all),
        weight(pass.kernel.contraction == Contraction::reference ? 1 : pass.rule(q).weight),
        own_(team.scratch(k)),
        inside_(locate(pass.sides[0])) {
    if (HasSides && pass.has_outside) outside_ = locate(pass.sides[1]);
    if (!pass.is_affine) check_orientation();
    weight *= inside_.geometry.ratio;
    if (pass.normals.empty()) {
      normal_ = inside_.geometry.normal();
    } else {
      normal_ =
          transpose(inside_.geometry.gradient) * pass.normals(pass.sides[0].items.variant(item));
      weight *= norm(normal_);
      normal_ = (1 / norm(normal_)) * normal_;
    }
  }

  TENON_INLINE const Mat3& test_axes() const { return side(pass.test.side).geometry.gradient; }
  TENON_INLINE const Mat3& trial_axes() const { return side(pass.trial.side).geometry.gradient; }

  TENON_INLINE Point point(Reads* reads) const {
    double size = diameter_of(pass.sides[0]);
    if (HasSides && pass.has_outside) size = min(size, diameter_of(pass.sides[1]));
    return point_at(inside_.geometry.frame.position, normal_, size, reads);
  }

  template <class V>
  TENON_INLINE Terms<V> field(int input) const {
    const Source& source = sources[input];
    const Basis& basis = source.basis;
    const Side& at = side(basis.side);
    if constexpr (!Number<V>) {
      if (!basis.is_nodal()) {
        const Cells& cells = pass.sides[HasSides ? basis.side : 0];
        const auto place = PiolaPoint::of(cells, own_, pass.dim, at.slope_row);
        const Terms<V> terms = piola_field(place, basis, source.first, cells.items.cell(item));
        return push_forward(at.geometry.gradient, terms);
      }
    }
    Terms<V> terms = at_row<V>(source, at.slope_row);
    if (MayNudge && at.row != at.slope_row) terms.value = at_row<V>(source, at.row).value;
    return push_forward(at.geometry.gradient, terms);
  }

 private:
  /// The point in the cell on one side.
  struct Side {
    /// Those of the tables, for values and for slopes. They differ where a sample was nudged.
    int row = 0;
    int slope_row = 0;
    Geometry<double> geometry = {};
  };

  TENON_INLINE const Side& side(int which) const {
    return HasSides && which == 1 ? outside_ : inside_;
  }

  template <class V>
  TENON_INLINE Terms<V> at_row(const Source& source, int row) const {
    return interpolate<V>(Gathered<V, double>(own_, source), source.basis.table, row);
  }

  TENON_INLINE Side locate(const Cells& cells) const {
    const int row = cells.items.variant(item) * pass.points + q;
    const Gathered<Vec3, double> values(own_, cells.coordinates);
    const Terms<Vec3> x = pass.has_modes ? interpolate_modes<Vec3, 8>(values, pass.rule(q).place)
                                         : at_row<Vec3>(cells.coordinates, row);
    return {row, row, {pass.dim, x}};
  }

  TENON_INLINE double diameter_of(const Cells& cells) const {
    const Gathered<Vec3, double> values(own_, cells.coordinates);
    if (!pass.has_modes) return diameter<double>(cells.vertices, values);
    const auto vertex = [&](int v) { return gather<Vec3>(cells.coordinates, cell, v); };
    Vec3 offsets[8];
    for (int v = 0; v < 8; ++v) offsets[v] = vertex(v) - vertex(0);
    return diameter<double>(8, [&](int v) { return offsets[v]; });
  }

  TENON_INLINE void check_orientation() {
    // A sample where the Jacobian is below this part of the centre's has no weight.
    constexpr double singular = 1e-6;
    const Source& coordinates = pass.sides[0].coordinates;
    const Gathered<Vec3, double> values(own_, coordinates);
    const Terms<Vec3> centre = pass.has_modes
                                   ? Terms<Vec3>{{{values(1), values(2), values(4)}}}
                                   : at_row<Vec3>(coordinates, coordinates.basis.table.rows - 1);
    const Vec3 central = Geometry<double>(pass.dim, centre).frame.orientation();
    const double alignment = inside_.geometry.alignment(central);
    if (!MayNudge || pass.nudged_rows == 0) {
      if (!(alignment > 0)) pass.faults.report(cell, CellFault::tangled);
    } else if (!(alignment > singular * dot(central, central))) {
      inside_.slope_row += pass.nudged_rows;
      const Vec3Of<Vec3> tangents = at_row<Vec3>(coordinates, inside_.slope_row).slope;
      inside_.geometry = {pass.dim, {tangents, inside_.geometry.frame.position}};
      weight = 0;
    }
  }

  KernelView<double> own_;
  Side inside_;
  Side outside_;
  Vec3 normal_;
};

}  // namespace tenon::detail
