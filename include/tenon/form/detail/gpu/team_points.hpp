// The first phases of a team. It gathers its items' values into scratch. Then a thread takes one
// point of one item through stages 2 to 5, and leaves the flux or the tensor in scratch.
#pragma once

#include <tenon/form/detail/gpu/team_point.hpp>
#include <tenon/form/detail/gpu/weigh.hpp>

namespace tenon::detail {

/// A thread takes four nodes of one item, so that their loads are in flight together.
template <class T>
TENON_INLINE void gather_source(const FormTeam& team, const Source& source, const Items& items,
                                bool is_field) {
  constexpr int run = 4;
  const auto gather_run = [&](int k, int j) {
    const int cell = items.cell(team.first + k);
    const T first = gather<T>(source, cell, 0);
    T own[run];
    for (int i = 0; i < run; ++i)
      own[i] = gather<T>(source, cell, min(j * run + i, source.size() - 1));
    for (int i = 0; i < run; ++i) {
      const int node = j * run + i;
      if (node < source.size())
        Gathered<T, double>(team.scratch(k), source)
            .set(node, node > 0 && source.basis.is_nodal() ? own[i] - first : own[i]);
    }
  };
  team.share_across_items(divide_up(source.size(), run), gather_run, is_field);
}

/// A thread takes one coordinate of one trilinear hexahedron.
TENON_INLINE void gather_modes(const FormTeam& team, const Cells& cells) {
  const Source& source = cells.coordinates;
  team.share_across_items(3, [&](int k, int c) {
    const int cell = cells.items.cell(team.first + k);
    double modes[8];
    for (int v = 0; v < 8; ++v) modes[v] = source.values(3 * source.nodes(cell, v) + c);
    for (int v = 1; v < 8; ++v) modes[v] -= modes[0];
    to_modes(modes);
    for (int m = 0; m < 8; ++m) Gathered<Vec3, double>(team.scratch(k), source)(m, c) = modes[m];
  });
}

template <bool HasSides, class Sources>
TENON_INLINE void gather_items(const FormTeam& team, const Sources& sources) {
  const Pass& pass = team.pass;
  const auto gather_cells = [&](const Cells& own) {
    gather_source<Vec3>(team, own.coordinates, own.items, false);
  };
  pass.has_modes ? gather_modes(team, pass.sides[0]) : gather_cells(pass.sides[0]);
  if (HasSides && pass.has_outside) gather_cells(pass.sides[1]);
  TENON_UNROLL
  for (int k = 0; k < static_cast<int>(sources.size()); ++k) {
    const Items& items = pass.sides[HasSides ? sources[k].basis.side : 0].items;
    sources[k].width == 1 ? gather_source<double>(team, sources[k], items, true)
                          : gather_source<Vec3>(team, sources[k], items, true);
  }
}

/// The output has each entry of the value, and then the weight.
TENON_INLINE void write_value(const PassPoint& at, const Mat3& value, double weight) {
  const KernelView<double, 3>& out = at.pass.out;
  if (out.empty()) return;
  const Index width = out.extent(2) - 1;
  double spoilt = 0;  // It stays 0 if all entries are finite.
  for (int e = 0; e < 9; ++e) {
    if (e < width) spoilt += 0 * (out(at.item, at.q, e) = value[e / 3][e % 3]);
  }
  out(at.item, at.q, width) = weight;
  if (weight != 0 && !isfinite(spoilt)) at.pass.faults.report(at.cell, CellFault::not_finite);
}

template <class Sum, class Sources>
TENON_INLINE void evaluate_points(const FormTeam& team, const Sources& sources, const Sum& form,
                                  const Portion& portion) {
  using V = typename Sum::TestValue;
  constexpr int rank = Sum::rank;
  team.share_across_items(portion.points, [&](int k, int point) {
    const int q = portion.first_point + point;
    const TeamPoint<Sum::has_sides, rank == 0, Sources> at(team, sources, k, q);
    const TermRange term_range = rank == 2 ? team.pass.kernel.term_range : TermRange();
    // It stores the entries of one trial term `b` of the blocks, or those of a flux.
    const auto store = [&](int trial, int b, const Terms<V>& column, bool is_first) {
      if (Number<typename Sum::TrialValue> && !term_range.has_trial(b)) return;
      const int first = team.block(point, -portion.first_test, trial - portion.first_trial);
      term_range.each_test([&](int a) {
        const int entry = first + (rank == 1 ? a : TermRange::entry(a, b));
        for (int c = 0; c < component_count<V>; ++c) {
          const int place = entry + c * team.plan.trials * team.plan.block_pitch;
          if (Number<V> || (c >= portion.first_test && c < portion.first_test + team.plan.tests))
            accumulate(team.scratch(k)(place), component(column[a], c), is_first);
        }
      });
    };
    Reads reads = 0;
    if constexpr (rank == 0) write_value(at, weighted_flux(form, at, 1, reads).slope, at.weight);
    if constexpr (rank == 1) store(0, 0, weighted_flux(form, at, at.weight, reads), true);
    if constexpr (rank == 2)
      weighted_tensor(form, at, at.weight, portion.first_trial, team.plan.trials, reads, store);
    team.pass.note(at.cell, reads);
  });
}

}  // namespace tenon::detail
