// One point of one item of a team: stages 2 and 3 from the gathered values in scratch, for any
// cell, facet and space.
#pragma once

#include <tenon/form/detail/gpu/team_piola.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// A point in the cell on one side.
struct SidePoint {
  int cell = 0;
  /// Those of the tables, for values and for slopes. They differ where a sample was nudged.
  int row = 0;
  int slope_row = 0;
  Geometry<double> geometry = {};
};

/// The position's terms at one row of the geometry's basis.
TENON_INLINE Terms<Vec3> position_at(const Source& coordinates, const KernelView<double>& own,
                                     int row) {
  return interpolate<Vec3>(Gathered<Vec3, double>(own, coordinates), coordinates.basis.table,
                           coordinates.size(), row);
}

/// The same at a place on a trilinear hexahedron, whose coordinates were gathered as modes.
TENON_INLINE Terms<Vec3> position_at(const Source& coordinates, const KernelView<double>& own,
                                     const Vec3& place) {
  return interpolate_modes<Vec3, 8>(Gathered<Vec3, double>(own, coordinates), place);
}

TENON_INLINE SidePoint locate_point(const Pass& pass, const Cells& cells,
                                    const KernelView<double>& own, int item, int q) {
  const int row = cells.items.variant(item) * pass.points + q;
  return {cells.items.cell(item),
          row,
          row,
          {pass.dim, pass.has_modes ? position_at(cells.coordinates, own, pass.rule(q).place)
                                    : position_at(cells.coordinates, own, row)}};
}

/// It is the `at` of inputs.hpp. Only if it `HasSides` may the pass have an outside, and only if it
/// `MayNudge` may the rule be one of samples.
template <bool HasSides, bool MayNudge, class Sources>
class TeamPoint {
 public:
  /// Reports a cell that is tangled.
  TENON_INLINE TeamPoint(const FormTeam& team, const Sources& sources, int k, int q)
      : pass_(team.pass),
        sources_(sources),
        own_(team.scratch(k)),
        item_(team.first + k),
        q_(q),
        inside_(locate_point(pass_, pass_.sides[0], own_, item_, q)),
        weight_(pass_.kernel.contraction == Contraction::reference ? 1 : pass_.rule(q).weight) {
    if (HasSides && pass_.has_outside)
      outside_ = locate_point(pass_, pass_.sides[1], own_, item_, q);
    if (!pass_.is_affine) check_orientation();
    weight_ *= inside_.geometry.ratio;
    if (pass_.normals.empty()) {
      normal_ = inside_.geometry.normal();
    } else {
      normal_ =
          transpose(inside_.geometry.gradient) * pass_.normals(pass_.sides[0].items.variant(item_));
      weight_ *= norm(normal_);
      normal_ = (1 / norm(normal_)) * normal_;
    }
  }

  /// The rule's weight times the ratio of measures. It is 0 where the Jacobian is.
  TENON_INLINE double weight() const { return weight_; }
  TENON_INLINE int cell() const { return inside_.cell; }
  TENON_INLINE const Mat3& test_axes() const { return side(pass_.test.side).geometry.gradient; }
  TENON_INLINE const Mat3& trial_axes() const { return side(pass_.trial.side).geometry.gradient; }

  TENON_INLINE Point point(Reads* reads) const {
    double size = diameter_of(pass_.sides[0]);
    if (HasSides && pass_.has_outside) size = min(size, diameter_of(pass_.sides[1]));
    return {inside_.geometry.frame.position, normal_, size, pass_.labels.group_of(cell()),
            pass_.labels.index_of(cell()),   reads};
  }

  template <class V>
  TENON_INLINE Terms<V> field(int input) const {
    const Source& source = sources_[input];
    const Basis& basis = source.basis;
    const SidePoint& at = side(basis.side);
    if constexpr (!Number<V>) {
      if (!basis.is_nodal()) {
        const PiolaPoint place(pass_.sides[HasSides ? basis.side : 0], own_, pass_.dim,
                               at.slope_row);
        return push_forward(at.geometry.gradient, piola_field(place, basis, source.first, at.cell));
      }
    }
    const Gathered<V, double> values(own_, source);
    Terms<V> terms = interpolate<V>(values, basis.table, source.size(), at.slope_row);
    if (MayNudge && at.row != at.slope_row)
      terms.value = interpolate<V>(values, basis.table, source.size(), at.row).value;
    return push_forward(at.geometry.gradient, terms);
  }

  TENON_INLINE Witness witness(int input, Reads* reads) const {
    return sources_[input].witness(reads);
  }
  TENON_INLINE double host_value(int input) const {
    return sources_[input].values(Index{item_} * pass_.points + q_);
  }
  TENON_INLINE Index datum() const {
    return pass_.labels.first_datum + Index{cell()} * pass_.points + q_;
  }
  TENON_INLINE FunctionSides sides() const {
    return {pass_.test.side, pass_.trial.side, pass_.test.components()};
  }

 private:
  TENON_INLINE const SidePoint& side(int which) const {
    return HasSides && which == 1 ? outside_ : inside_;
  }

  TENON_INLINE double diameter_of(const Cells& cells) const {
    const Gathered<Vec3, double> values(own_, cells.coordinates);
    const auto corner = [&](int v) {
      const auto mode = [&](int m) { return m == 0 ? Vec3{} : values(m); };
      return interpolate_modes<Vec3, 8>(mode, vec_of([&](int k) { return (v >> k & 1) - 0.5; }))
          .value;
    };
    if (!pass_.has_modes) return diameter<double>(cells.vertices, values);
    Vec3 offsets[8];
    TENON_UNROLL
    for (int v = 0; v < 8; ++v) offsets[v] = corner(v) - corner(0);
    return diameter<double>(8, [&](int v) { return offsets[v]; });
  }

  TENON_INLINE void check_orientation() {
    // A sample where the Jacobian is below this part of the centre's has no weight.
    constexpr double singular = 1e-6;
    const Source& coordinates = pass_.sides[0].coordinates;
    const Gathered<Vec3, double> values(own_, coordinates);
    const Terms<Vec3> centre =
        pass_.has_modes ? Terms<Vec3>{{{values(1), values(2), values(4)}}}
                        : position_at(coordinates, own_, coordinates.basis.table.rows - 1);
    const Vec3 central = Geometry<double>(pass_.dim, centre).frame.orientation();
    const double alignment = inside_.geometry.alignment(central);
    if (!MayNudge || pass_.nudged_rows == 0) {
      if (!(alignment > 0)) pass_.faults.report(cell(), CellFault::tangled);
    } else if (!(alignment > singular * dot(central, central))) {
      inside_.slope_row += pass_.nudged_rows;
      const Vec3Of<Vec3> tangents = position_at(coordinates, own_, inside_.slope_row).slope;
      inside_.geometry = {pass_.dim, {tangents, inside_.geometry.frame.position}};
      weight_ = 0;
    }
  }

  const Pass& pass_;
  const Sources& sources_;
  KernelView<double> own_;
  int item_;
  int q_;
  SidePoint inside_;
  SidePoint outside_;
  Vec3 normal_;
  double weight_;
};

}  // namespace tenon::detail
