// Linear tetrahedra and trilinear hexahedra on a GPU. A thread takes one cell through all stages,
// with its modes in registers, and leaves the element in scratch for the team to write.
#pragma once

#include <tenon/form/detail/gpu/team_contractions.hpp>
#include <tenon/form/detail/gpu/weigh.hpp>
#include <tenon/form/detail/stages/geometry.hpp>
#include <tenon/form/detail/stages/interpolate.hpp>

namespace tenon::detail {

/// A cell of `N` vertices. After `move_to` it is the `at` of inputs.hpp. A compiler drops what the
/// integrand does not read.
template <int N, int Inputs, class Sources>
class ThreadCell : public PassPoint {
 public:
  const Sources& sources;
  Geometry<double> geometry;

  TENON_INLINE ThreadCell(const Pass& own, const Sources& all, int which)
      : PassPoint{own, which, own.sides[0].items.cell(which), 0}, sources(all) {
    const int count = 1 + min(int{Inputs}, static_cast<int>(sources.size()));
    const auto source = [&](int k) -> const Source& {
      return k == 0 ? pass.sides[0].coordinates : sources[k - 1];
    };
    // All loads of nodes come before any load that waits for one. A field of order 0 has its one
    // node at every vertex.
    int nodes[1 + Inputs][N] = {};
    TENON_UNROLL
    for (int k = 0; k < count; ++k) {
      for (int v = 0; v < N && source(k).size() > 0; ++v)
        nodes[k][v] = source(k).nodes(cell, source(k).size() > 1 ? v : 0);
    }
    TENON_UNROLL
    for (int k = 0; k < count; ++k) {
      for (int v = 0; v < N && source(k).size() > 0; ++v)
        modes_[k][v] =
            vec_of([&](int c) { return source(k).has(c) ? source(k).value(nodes[k][v], c) : 0; });
    }
    TENON_UNROLL
    for (int k = 0; k < count; ++k) {
      for (int v = 1; v < N; ++v) modes_[k][v] -= modes_[k][0];
      if (k == 0) size_ = diameter<double>(N, [&](int v) { return modes_[0][v]; });
      to_modes(modes_[k]);
    }
    geometry = {3, terms<Vec3>(0)};
    central_ = geometry.frame.orientation();
  }

  /// Reports a cell that is tangled.
  TENON_INLINE void move_to(int point) {
    q = point;
    place_ = pass.rule(q).place;
    geometry = {3, terms<Vec3>(0)};
    if (N == 8 && !(geometry.alignment(central_) > 0)) pass.faults.report(cell, CellFault::tangled);
  }

  TENON_INLINE const Mat3& test_axes() const { return geometry.gradient; }
  TENON_INLINE const Mat3& trial_axes() const { return geometry.gradient; }
  TENON_INLINE Point point(Reads* reads) const {
    return point_at(geometry.frame.position, {}, size_, reads);
  }
  template <class V>
  TENON_INLINE Terms<V> field(int input) const {
    return push_forward(geometry.gradient, terms<V>(1 + input));
  }

 private:
  template <class V>
  TENON_INLINE Terms<V> terms(int k) const {
    const auto& own = modes_[k];
    const auto mode = [&](int m) { return from_components<V>([&](int c) { return own[m][c]; }); };
    return interpolate_modes<V, N>(mode, place_);
  }

  /// Those of the position, and then those of each input.
  Vec3 modes_[1 + Inputs][N];
  double size_;
  Vec3 central_;
  Vec3 place_;
};

/// Calls `evaluate(reads)` and then `add(point, joins)` at each point. On a tetrahedron, an
/// integrand that has read nothing that varies is not evaluated again. What it reads is mostly a
/// constant, so the terms that it lacks take no registers.
template <int N, class Cell, class Evaluate, class Add>
TENON_INLINE void each_point(Cell& at, const Evaluate& evaluate, const Add& add) {
  Reads all = 0;
  int q = 0;
  TENON_NO_UNROLL
  do {
    Reads reads = 0;
    at.move_to(q);
    evaluate(reads);
    all |= reads;
    TENON_NO_UNROLL
    do {
      add(at.pass.rule(q), TermRange::of(reads));
    } while (++q < at.pass.points && N == 4 && (reads & Read::place) == 0);
  } while (q < at.pass.points);
  at.pass.note(at.cell, all);
}

template <int N, class Cell, class Sum>
TENON_INLINE void cell_vector(const FormTeam& team, int k, Cell& at, const Sum& form) {
  using V = typename Sum::TestValue;
  Terms<V> flux;
  V sums[N] = {};
  each_point<N>(
      at, [&](Reads& reads) { flux = weighted_flux(form, at, at.geometry.ratio, reads); },
      [&](const RulePoint& point, const TermRange& read) {
        integrate_modes(sums, flux, point, read);
      });
  to_vertices(sums);
  TENON_UNROLL
  for (int c = 0; c < component_count<V>; ++c) {
    if (c > 0 && c >= team.plan.tests) break;
    team.require_finite(k, component(sums[0], c));
    for (int v = 0; v < N; ++v)
      team.scratch(k)(waiting_place(team, c, 0, v, 0)) = component(sums[v], c);
  }
}

template <int N, class Cell, class Sum>
TENON_INLINE void cell_matrix(const FormTeam& team, int k, Cell& at, const Sum& form) {
  double tensor[TermRange::most_entries] = {};
  const auto store = [&](int /*trial*/, int b, const Terms<double>& column, bool is_first) {
    for (int a = 0; a < basis_terms; ++a)
      accumulate(tensor[TermRange::entry(a, b)], column[a], is_first);
  };
  const auto evaluate = [&](Reads& reads) {
    const double weight = N == 8 ? at.pass.rule(at.q).weight : 1;
    weighted_tensor(form, at, weight * at.geometry.ratio, 0, 1, reads, store);
  };
  const auto entry = [&](int which) { return tensor[which]; };
  if constexpr (N == 4) {
    ModeMatrix<double, N> matrix;
    each_point<N>(at, evaluate, [&](const RulePoint& point, const TermRange& read) {
      matrix.add_point(read, entry, point);
    });
    leave_block(team, k, 0, 0, matrix);
  } else {
    // A hexahedron's tensors wait in scratch, since they and its modes would not fit in registers.
    each_point<N>(at, evaluate, [&](const RulePoint& /*point*/, const TermRange& /*read*/) {
      at.pass.kernel.term_range.each([&](int a, int b) {
        team.scratch(k)(team.block(at.q, 0, 0) + TermRange::entry(a, b)) =
            entry(TermRange::entry(a, b));
      });
    });
    contract_trilinear(team, k, 0, 0);
  }
}

}  // namespace tenon::detail
