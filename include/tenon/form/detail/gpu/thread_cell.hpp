// Linear tetrahedra and trilinear hexahedra on a GPU. A thread takes one cell through all stages,
// with its modes in registers, and leaves the element in scratch for the team to write.
#pragma once

#include <tenon/form/detail/gpu/team_contractions.hpp>
#include <tenon/form/detail/stages/geometry.hpp>
#include <tenon/form/detail/stages/interpolate.hpp>

namespace tenon::detail {

/// A cell of `N` vertices. After `move_to` it is the `at` of inputs.hpp. A compiler drops what the
/// integrand does not read.
template <int N, int Inputs, class Sources>
class ThreadCell {
 public:
  TENON_INLINE ThreadCell(const Pass& pass, const Sources& sources, int item)
      : pass_(pass), sources_(sources), cell_(pass.sides[0].items.cell(item)) {
    // All loads of nodes come before any load that waits for one.
    const int inputs = min(int{Inputs}, static_cast<int>(sources.size()));
    int corners[N];
    int nodes[Inputs + 1][N] = {};
    load_nodes(pass.sides[0].coordinates, corners);
    TENON_UNROLL
    for (int k = 0; k < inputs; ++k) load_nodes(sources[k], nodes[k]);
    load_values(pass.sides[0].coordinates, corners, shape_);
    TENON_UNROLL
    for (int k = 0; k < inputs; ++k) load_values(sources[k], nodes[k], fields_[k]);
    TENON_UNROLL
    for (int v = 1; v < N; ++v) shape_[v] -= shape_[0];
    size_ = diameter<double>(N, [&](int v) { return shape_[v]; });
    to_modes(shape_);
    TENON_UNROLL
    for (int k = 0; k < inputs; ++k) {
      TENON_UNROLL
      for (int v = 1; v < N; ++v) fields_[k][v] -= fields_[k][0];
      to_modes(fields_[k]);
    }
    locate({});
    central_ = geometry_.frame.orientation();
  }

  /// Reports a cell that is tangled.
  TENON_INLINE void move_to(int q, const Vec3& place) {
    q_ = q;
    locate(place);
    if (N == 8 && !(geometry_.alignment(central_) > 0))
      pass_.faults.report(cell_, CellFault::tangled);
  }

  TENON_INLINE int cell() const { return cell_; }
  TENON_INLINE double ratio() const { return geometry_.ratio; }
  TENON_INLINE const Mat3& test_axes() const { return geometry_.gradient; }
  TENON_INLINE const Mat3& trial_axes() const { return geometry_.gradient; }

  TENON_INLINE Point point(Reads* reads) const {
    return {geometry_.frame.position,     {},   size_, pass_.labels.group_of(cell_),
            pass_.labels.index_of(cell_), reads};
  }
  template <class V>
  TENON_INLINE Terms<V> field(int input) const {
    const auto mode = [&](int m) {
      return from_components<V>([&](int c) { return fields_[input][m][c]; });
    };
    return push_forward(geometry_.gradient, interpolate_modes<V, N>(mode, place_));
  }
  TENON_INLINE Witness witness(int input, Reads* reads) const {
    return sources_[input].witness(reads);
  }
  /// Only an empty function of the host comes here.
  TENON_INLINE double host_value(int /*input*/) const { return 0; }
  TENON_INLINE Index datum() const {
    return pass_.labels.first_datum + Index{cell_} * pass_.points + q_;
  }
  TENON_INLINE FunctionSides sides() const { return {0, 0, pass_.test.components()}; }

 private:
  /// A field of order 0 has its one node at every vertex.
  TENON_INLINE void load_nodes(const Source& source, int (&nodes)[N]) const {
    TENON_UNROLL
    for (int v = 0; v < N; ++v)
      nodes[v] = source.size() > 0 ? source.nodes(cell_, source.size() > 1 ? v : 0) : 0;
  }
  TENON_INLINE void load_values(const Source& source, const int (&nodes)[N],
                                Vec3 (&values)[N]) const {
    if (source.size() == 0) return;
    TENON_UNROLL
    for (int v = 0; v < N; ++v)
      values[v] = gather_at<Vec3>(source, cell_, [&](int /*cell*/) { return nodes[v]; });
  }

  TENON_INLINE void locate(const Vec3& place) {
    place_ = place;
    geometry_ = {3, interpolate_modes<Vec3, N>([&](int m) { return shape_[m]; }, place)};
  }

  const Pass& pass_;
  const Sources& sources_;
  int cell_;
  int q_ = 0;
  double size_;
  Vec3 shape_[N];
  Vec3 fields_[Inputs > 0 ? Inputs : 1][N];
  Vec3 central_;
  Vec3 place_;
  Geometry<double> geometry_;
};

/// Calls `evaluate(q, point, reads)` and then `add(point, joins)` at each point. On a tetrahedron,
/// an integrand that has read nothing that varies is not evaluated again. What it reads is mostly a
/// constant, so the terms that it lacks take no registers.
template <int N, class Cell, class Evaluate, class Add>
TENON_INLINE void each_point(const Pass& pass, Cell& cell, const Evaluate& evaluate,
                             const Add& add) {
  Reads all = 0;
  int q = 0;
  TENON_NO_UNROLL
  do {
    Reads reads = 0;
    cell.move_to(q, pass.rule(q).place);
    evaluate(q, pass.rule(q), reads);
    all |= reads;
    TENON_NO_UNROLL
    do {
      add(pass.rule(q), Joins::of(reads));
    } while (++q < pass.points && N == 4 && (reads & Read::place) == 0);
  } while (q < pass.points);
  pass.note(cell.cell(), all);
}

template <int N, class Cell, class AnyPointwise>
TENON_INLINE void cell_vector(const FormTeam& team, int k, Cell& cell, const AnyPointwise& form) {
  using V = typename AnyPointwise::TestValue;
  Terms<V> flux;
  V sums[N] = {};
  each_point<N>(
      team.pass, cell,
      [&](int /*q*/, const RulePoint& /*point*/, Reads& reads) {
        flux = weighted_flux(form, cell, cell.ratio(), reads);
      },
      [&](const RulePoint& point, const Joins& read) { integrate_modes(sums, flux, point, read); });
  to_vertices(sums);
  TENON_UNROLL
  for (int c = 0; c < component_count<V>; ++c) {
    if (c > 0 && c >= team.plan.tests) break;
    team.require_finite(k, component(sums[0], c));
    TENON_UNROLL
    for (int v = 0; v < N; ++v)
      team.scratch(k)(waiting_place(team, c, 0, v, 0)) = component(sums[v], c);
  }
}

template <int N, class Cell, class AnyPointwise>
TENON_INLINE void cell_matrix(const FormTeam& team, int k, Cell& cell, const AnyPointwise& form) {
  const Joins& joins = team.pass.kernel.joins;
  const KernelView<double> own = team.scratch(k);
  double tensor[Joins::most_entries] = {};
  const auto evaluate = [&](int q, const RulePoint& point, Reads& reads) {
    weighted_tensor(form, cell, N == 8 ? point.weight * cell.ratio() : cell.ratio(), joins, 0, 1,
                    reads, [&](int /*trial*/, int b, const Terms<double>& column, bool is_first) {
                      TENON_UNROLL
                      for (int a = 0; a < basis_terms; ++a)
                        accumulate(tensor[Joins::entry(a, b)], column[a], is_first);
                    });
    // A hexahedron's tensors wait in scratch, since they and its modes would not fit in registers.
    if constexpr (N == 8)
      joins.each([&](int a, int b) {
        own(team.block(q, 0, 0) + Joins::entry(a, b)) = tensor[Joins::entry(a, b)];
      });
  };
  if constexpr (N == 8) {
    each_point<N>(team.pass, cell, evaluate,
                  [](const RulePoint& /*point*/, const Joins& /*read*/) {});
    contract_trilinear_block(team, k, 0, 0);
  } else {
    ModeMatrix<double, N> matrix;
    each_point<N>(team.pass, cell, evaluate, [&](const RulePoint& point, const Joins& read) {
      matrix.add_point(
          read, [&](int entry) { return tensor[entry]; }, point);
    });
    matrix.finish([&](int i, int j, double value) {
      own(waiting_place(team, 0, 0, i, j)) = value;
      if (i + j == 0) team.require_finite(k, value);
    });
  }
}

}  // namespace tenon::detail
