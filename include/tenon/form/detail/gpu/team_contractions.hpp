// The last phase of a team: stage 6, from the fluxes or tensors in scratch to the output.
#pragma once

#include <tenon/form/detail/gpu/team.hpp>
#include <tenon/form/detail/stages/axes.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/integrate.hpp>

namespace tenon::detail {

/// The side of a thread's Tile. A quadratic tetrahedron's block is four of them.
inline constexpr int tile_side = 5;

/// `Count` functions of one item, for one thread: every `step`th node from the first, so that
/// adjacent threads write adjacent entries. Past the last node it repeats that one, so there is no
/// remainder loop. Only a Piola map has parts and signs.
template <int Count, bool MayHaveParts, bool HasSides>
struct ItemFunctions {
  const Basis& basis;
  int first;
  int step = divide_up(basis.dofs.nodes, Count);
  int cell;
  int first_row;
  int functions[Count];

  TENON_INLINE ItemFunctions(const FormTeam& team, const Portion& portion, const Basis& own, int k,
                             int first_node)
      : basis(own), first(first_node) {
    const Items& items = team.pass.sides[HasSides ? basis.side : 0].items;
    cell = items.cell(team.first + k);
    first_row = items.variant(team.first + k) * team.pass.points + portion.first_point;
    TENON_UNROLL
    for (int i = 0; i < Count; ++i)
      functions[i] = parts() > 1 ? 3 * column_of(basis.columns(cell, node(i))) : node(i);
  }

  TENON_INLINE int parts() const { return MayHaveParts && !basis.is_nodal() ? 3 : 1; }
  TENON_INLINE bool has(int i) const { return first + i * step < basis.dofs.nodes; }
  TENON_INLINE int node(int i) const { return min(first + i * step, basis.dofs.nodes - 1); }
  TENON_INLINE double sign(int i) const {
    return parts() > 1 ? sign_of(basis.columns(cell, node(i))) : 1;
  }
  TENON_INLINE const Terms<double>& operator()(int point, int i, int part) const {
    return basis.table(first_row + point, functions[i] + part);
  }
};

/// A thread takes two nodes of one item, with all their components, so they share their loads.
template <class V, bool HasSides>
TENON_INLINE void contract_fluxes(const FormTeam& team, const Portion& portion) {
  const DofLayout& dofs = team.pass.test.dofs;
  team.share_across_items(divide_up(dofs.nodes, 2), [&](int k, int node) {
    const KernelView<double> own = team.scratch(k);
    const ItemFunctions<2, !Number<V>, HasSides> tests(team, portion, team.pass.test, k, node);
    V sums[2] = {};
    for (int part = 0; part < tests.parts(); ++part) {
      for (int q = 0; q < portion.points; ++q) {
        const auto flux = terms_of<V>([&](int a, int c) {
          return c == 0 || c < dofs.components.count ? own(team.block(q, part + c, 0) + a) : 0;
        });
        for (int i = 0; i < 2; ++i) integrate_flux(sums[i], Terms(tests(q, i, part)), flux);
      }
    }
    TENON_UNROLL
    for (int e = 0; e < 2 * component_count<V>; ++e) {
      if (e / 2 >= dofs.components.count || !tests.has(e % 2)) continue;
      accumulate(team.elements()(k * dofs.size() + dofs.dof(tests.node(e % 2), e / 2)),
                 tests.sign(e % 2) * component(sums[e % 2], e / 2), portion.first_point == 0);
    }
    team.require_finite(k, inner(sums[0], V{}));
  });
}

/// A thread takes one tile of one block.
template <bool MayHaveParts, bool HasSides>
TENON_INLINE void contract_tiles(const FormTeam& team, const Portion& portion) {
  using Functions = ItemFunctions<tile_side, MayHaveParts, HasSides>;
  const Pass& pass = team.pass;
  team.share_entries(team.items, [&](int k, const LocalDof& test, const LocalDof& trial) {
    const KernelView<double> own = team.scratch(k);
    const Functions rows(team, portion, pass.test, k, test.node);
    const Functions columns(team, portion, pass.trial, k, trial.node);
    Tile<double, tile_side, tile_side> tile;
    TENON_NO_UNROLL
    for (int pair = 0; pair < rows.parts() * columns.parts(); ++pair) {
      const int test_part = columns.parts() > 1 ? pair / 3 : pair;
      const int trial_part = columns.parts() > 1 ? pair % 3 : 0;
      TENON_NO_UNROLL
      for (int q = 0; q < portion.points; ++q) {
        const int block = team.block(q, test.component + test_part, trial.component + trial_part);
        tile.add_point(
            pass.kernel.term_range, [&](int entry) { return own(block + entry); },
            [&](int i) -> const Terms<double>& { return rows(q, i, test_part); },
            [&](int j) { return columns(q, j, trial_part); });
      }
    }
    team.require_finite(k, tile.sums[0][0]);
    if (rows.parts() * columns.parts() > 1)
      tile.each([&](int i, int j, double& sum) { sum *= rows.sign(i) * columns.sign(j); });
    const int corner = k * team.element_size() + team.place_of(test, trial);
    const int down = rows.step * pass.test.dofs.node_stride() * pass.trial.dofs.size();
    const int across = columns.step * pass.trial.dofs.node_stride();
    const auto each_entry = [&, out = team.elements()](const auto& use) {
      tile.each([&](int i, int j, double& sum) {
        if (rows.has(i) && columns.has(j)) use(out(corner + i * down + j * across), sum);
      });
    };
    if (portion.first_point > 0) each_entry([](const double& entry, double& sum) { sum += entry; });
    each_entry([](double& entry, const double& sum) { entry = sum; });
  });
}

/// The rows for a thread of Contraction::reference: as many as its registers have integrals for.
TENON_INLINE int uniform_rows(const TermRange& term_range) {
  return term_range.has_trial(value_term) ? 2 : 5;
}

/// A thread takes some rows of one column of a block, in several items' matrices. So it loads their
/// integrals once, and each tensor once for all.
template <int Rows>
TENON_INLINE void contract_uniform(const FormTeam& team, const TermRange& term_range) {
  const KernelView<double> out = team.elements();
  const int step = team.plan.sharers;
  const int nodes = team.pass.test.dofs.nodes;
  team.share_entries(step, [&](int k, const LocalDof& test, const LocalDof& trial) {
    const int block = team.block(0, test.component, trial.component);
    int places[Rows];
    double integrals[Rows][TermRange::most_entries] = {};
    repeat<Rows>([&](int i) {
      const int node = test.node + i * divide_up(nodes, Rows);
      places[i] = node < nodes ? team.place_of({node, test.component}, trial) : -1;
      term_range.each([&](int a, int b) {
        const int e = TermRange::entry(a, b);
        integrals[i][e] = team.pass.integrals(e, min(node, nodes - 1), trial.node);
      });
    });
    const auto tensor = [&](int entry) { return team.scratch(k)(block + entry); };
    const auto integral = [&](int i, int entry) { return integrals[i][entry]; };
    TENON_NO_UNROLL
    for (; k < team.items; k += step) {
      double sums[Rows];
      integrate_uniform(term_range, tensor, integral, sums);
      for (int i = 0; i < Rows; ++i) {
        if (places[i] >= 0) out(k * team.element_size() + places[i]) = sums[i];
      }
      team.require_finite(k, sums[0]);
    }
  });
}

/// Where a block of a trilinear hexahedron waits to be written: in the place of its own tensors.
TENON_INLINE int waiting_place(const FormTeam& team, int test, int trial, int i, int j) {
  return team.block(i, test, trial) + team.pass.kernel.term_range.first_entry() + j;
}

template <int N>
TENON_INLINE void leave_block(const FormTeam& team, int k, int test, int trial,
                              ModeMatrix<double, N>& matrix) {
  const KernelView<double> own = team.scratch(k);
  matrix.finish([&](int i, int j, double value) {
    own(waiting_place(team, test, trial, i, j)) = value;
    if (i + j == 0) team.require_finite(k, value);
  });
}

TENON_INLINE void contract_trilinear(const FormTeam& team, int k, int test, int trial) {
  ModeMatrix<double, 8> matrix;
  matrix.add_gauss_points(team.pass.kernel.term_range, [&](int q, int entry) {
    return team.scratch(k)(team.block(q, test, trial) + entry);
  });
  leave_block(team, k, test, trial, matrix);
}

/// Writes the blocks that wait in scratch.
TENON_INLINE void write_blocks(const FormTeam& team) {
  team.sync();
  const KernelView<double> out = team.elements();
  const int step = team.plan.sharers;
  team.share_entries(step, [&](int k, const LocalDof& test, const LocalDof& trial) {
    const int from = waiting_place(team, test.component, trial.component, test.node, trial.node);
    const int to = team.place_of(test, trial);
    TENON_NO_UNROLL
    for (; k + 3 * step < team.items; k += 4 * step) {
      double values[4];  // Their loads are in flight together.
      for (int i = 0; i < 4; ++i) values[i] = team.scratch(k + i * step)(from);
      for (int i = 0; i < 4; ++i) out((k + i * step) * team.element_size() + to) = values[i];
    }
    TENON_NO_UNROLL
    for (; k < team.items; k += step) out(k * team.element_size() + to) = team.scratch(k)(from);
  });
}

/// A thread takes one point of the planes of one trial component, and then one column.
template <int N>
TENON_INLINE void contract_layer(const FormTeam& team, const Portion& portion, int test,
                                 int layer) {
  constexpr int area = N * N;
  constexpr int pitch = plane_entries * area | 1;
  const Pass& pass = team.pass;
  const TeamPlan& plan = team.plan;
  team.share(team.items * plan.trials * area, [&](unsigned task) {
    const auto point = static_cast<int>(task % area);
    const Split::Parts own = plan.by_trial(static_cast<int>(task / area));
    const KernelView<double> scratch = team.scratch(own.slow);
    sum_along_z<double, N>(
        pass.axes, pass.kernel.term_range, layer, 0,
        [&](int q, int entry) {
          return scratch(team.block(q * area + point, test, own.fast) + entry);
        },
        [&](int plane, int entry, double sum) {
          scratch(plan.planes + (own.fast * N + plane) * pitch + entry * area + point) = sum;
        });
  });
  team.sync();
  team.share(team.items * plan.by_task.size, [&](int task) {
    const int k = plan.by_task(task).slow;
    const auto [node, trial] = plan.by_trial(plan.by_task(task).fast);
    const unsigned place = pass.axes.place_of(node);
    const int plane = plan.planes + (trial * N + static_cast<int>(place / area)) * pitch;
    double sums[N][N];
    sum_in_plane<true>(
        pass.axes, static_cast<int>(place % N), static_cast<int>(place / N % N),
        [&](int point, int entry) { return team.scratch(k)(plane + entry * area + point); }, sums);
    // All loads come before the first store, which a compiler would take to change them.
    int rows[area];
    TENON_UNROLL
    for (int i = 0; i < area; ++i) rows[i] = pass.axes.node_at.part(layer * area, area)(i);
    const int corner = k * team.element_size() + team.place_of({0, portion.first_test + test},
                                                               {node, portion.first_trial + trial});
    const int row_pitch = pass.test.dofs.node_stride() * pass.trial.dofs.size();
    TENON_UNROLL
    for (int i = 0; i < area; ++i)
      team.elements()(corner + rows[i] * row_pitch) = sums[i / N][i % N];
    team.require_finite(k, sums[0][0]);
  });
  team.sync();
}

template <int N = 3>
TENON_INLINE void contract_axes(const FormTeam& team, const Portion& portion) {
  const Axes& axes = team.pass.axes;
  if constexpr (N < Axes::most_nodes) {
    if (axes.basis.extent(2) > N) return contract_axes<N + 1>(team, portion);
  }
  TENON_NO_UNROLL
  for (int test = 0; test < team.plan.tests; ++test) {
    TENON_NO_UNROLL
    for (int layer = 0; layer < axes.along_z.extent(2); ++layer)
      contract_layer<N>(team, portion, test, layer);
  }
}

/// The output has each point's blocks in turn.
TENON_INLINE void write_tensors(const FormTeam& team, const Portion& portion) {
  const auto entries = static_cast<unsigned>(team.pass.out.extent(2));
  team.share(team.items * portion.points * static_cast<int>(entries), [&](unsigned task) {
    const int k = static_cast<int>(task / entries / portion.points);
    const int q = static_cast<int>(task / entries % portion.points);
    const double value = team.scratch(k)(team.block(q, 0, 0) + task % entries);
    team.pass.out(team.first + k, portion.first_point + q, task % entries) = value;
    team.require_finite(k, value);
  });
}

template <class Sum>
TENON_INLINE void contract_tensors(const FormTeam& team, const Portion& portion) {
  const Contraction how = team.pass.kernel.contraction;
  [[maybe_unused]] const TermRange& term_range = team.pass.kernel.term_range;
  if (how == Contraction::tables)
    return contract_tiles<has_vectors<Sum>, Sum::has_sides>(team, portion);
  if constexpr (Sum::may_be_plain) {
    if (how == Contraction::none) return write_tensors(team, portion);
    if (how == Contraction::reference && uniform_rows(term_range) == 5)
      return contract_uniform<5>(team, {0, value_term, value_term});
    if (how == Contraction::reference) return contract_uniform<2>(team, term_range);
    if (how == Contraction::axes) return contract_axes(team, portion);
    team.share_across_items(team.plan.tests * team.plan.trials, [&](int k, int block) {
      contract_trilinear(team, k, team.plan.by_trial(block).slow, team.plan.by_trial(block).fast);
    });
    write_blocks(team);
  }
}

}  // namespace tenon::detail
