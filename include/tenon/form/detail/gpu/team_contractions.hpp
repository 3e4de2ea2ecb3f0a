// The last phase of a team: stage 6, from the fluxes or tensors in scratch to the output.
#pragma once

#include <tenon/form/detail/gpu/team.hpp>
#include <tenon/form/detail/gpu/weigh.hpp>
#include <tenon/form/detail/stages/axes.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/integrate.hpp>

namespace tenon::detail {

/// The side of a thread's Tile. A quadratic tetrahedron's block is four of them.
inline constexpr int tile_side = 5;

/// One item's functions in a Basis. Only a Piola map has parts and signs.
template <bool MayHaveParts>
struct ItemFunctions {
  const Basis& basis;
  int cell;
  int first_row;

  TENON_INLINE ItemFunctions(const Pass& pass, const Basis& own, const Items& items, int item,
                             const Portion& portion)
      : basis(own),
        cell(items.cell(item)),
        first_row(items.variant(item) * pass.points + portion.first_point) {}

  TENON_INLINE bool has_parts() const { return MayHaveParts && !basis.is_nodal(); }
  TENON_INLINE int parts() const { return has_parts() ? 3 : 1; }
  /// The table's function for a node's first part.
  TENON_INLINE int function(int node) const {
    return has_parts() ? 3 * column_of(basis.columns(cell, node)) : node;
  }
  TENON_INLINE double sign(int node) const {
    return has_parts() ? sign_of(basis.columns(cell, node)) : 1;
  }
};

/// Sums that share their loads from scratch take two test nodes: one, and that this much later.
TENON_INLINE int half_of(const DofLayout& dofs) { return divide_up(dofs.nodes, 2); }

/// A thread takes two nodes of one item, with all their components.
template <class V, bool HasSides>
TENON_INLINE void contract_fluxes(const FormTeam& team, const Portion& portion) {
  const Pass& pass = team.pass;
  const DofLayout& dofs = pass.test.dofs;
  team.share_across_items(half_of(dofs), [&](int k, int node) {
    const KernelView<double> own = team.scratch(k);
    const ItemFunctions<!Number<V>> tests(
        pass, pass.test, pass.sides[HasSides ? pass.test.side : 0].items, team.first + k, portion);
    const int nodes[] = {node, min(node + half_of(dofs), dofs.nodes - 1)};
    const int functions[] = {tests.function(nodes[0]), tests.function(nodes[1])};
    V sums[2] = {};
    for (int part = 0; part < tests.parts(); ++part) {
      for (int q = 0; q < portion.points; ++q) {
        const auto flux = terms_of<V>([&](int a, int c) {
          return c == 0 || c < dofs.components.count ? own(team.block(q, part + c, 0) + a) : 0;
        });
        TENON_UNROLL
        for (int i = 0; i < 2; ++i) {
          const Terms<double> test = pass.test.table(tests.first_row + q, functions[i] + part);
          integrate_flux(sums[i], test, flux);
        }
      }
    }
    TENON_UNROLL
    for (int e = 0; e < 2 * component_count<V>; ++e) {
      const int i = e % 2;
      const int c = e / 2;
      if (c >= dofs.components.count || node + i * half_of(dofs) >= dofs.nodes) continue;
      accumulate(team.elements()(k * dofs.size() + dofs.dof(nodes[i], c)),
                 tests.sign(nodes[i]) * component(sums[i], c), portion.first_point == 0);
    }
    team.require_finite(k, inner(sums[0], V{}));
  });
}

/// One side of a tile: every `step`th node from the first, so that adjacent threads write adjacent
/// entries. Past the last node it repeats that one, so there is no remainder loop.
struct TileSide {
  int step;
  int component;
  int first;
  int functions[tile_side];

  TENON_INLINE static int count(const DofLayout& dofs) {
    return divide_up(dofs.nodes, tile_side) * dofs.components.count;
  }

  template <class Functions>
  TENON_INLINE TileSide(const Functions& all, const Split::Parts& which)
      : step(divide_up(all.basis.dofs.nodes, tile_side)), component(which.fast), first(which.slow) {
    TENON_UNROLL
    for (int i = 0; i < tile_side; ++i)
      functions[i] = all.function(min(node(i), all.basis.dofs.nodes - 1));
  }

  TENON_INLINE int node(int i) const { return first + i * step; }
  template <class Functions>
  TENON_INLINE double sign(const Functions& all, int i) const {
    return all.sign(min(node(i), all.basis.dofs.nodes - 1));
  }
};

TENON_INLINE void write_tile(const FormTeam& team, int k, const TileSide& rows,
                             const TileSide& columns, Tile<double, tile_side, tile_side>& tile,
                             bool is_first) {
  const DofLayout& test = team.pass.test.dofs;
  const DofLayout& trial = team.pass.trial.dofs;
  const KernelView<double> out = team.elements();
  const int corner = k * team.element_size() + team.place_of({rows.first, rows.component},
                                                             {columns.first, columns.component});
  const int down = rows.step * test.node_stride() * trial.size();
  const int across = columns.step * trial.node_stride();
  const auto each_entry = [&](const auto& use) {
    TENON_UNROLL
    for (int e = 0; e < tile_side * tile_side; ++e) {
      const int i = e / tile_side;
      const int j = e % tile_side;
      if (rows.node(i) < test.nodes && columns.node(j) < trial.nodes)
        use(out(corner + i * down + j * across), tile.sums[i][j]);
    }
  };
  if (!is_first) each_entry([](const double& entry, double& sum) { sum += entry; });
  each_entry([](double& entry, const double& sum) { entry = sum; });
}

/// A thread takes one tile of one block.
template <bool MayHaveParts, bool HasSides>
TENON_INLINE void contract_tiles(const FormTeam& team, const Portion& portion) {
  const Pass& pass = team.pass;
  const TeamPlan& plan = team.plan;
  team.share(team.items * plan.by_task.size(), [&](int task) {
    const int k = plan.by_task(task).slow;
    const Split::Parts place = plan.by_column(plan.by_task(task).fast);
    const int item = team.first + k;
    const KernelView<double> own = team.scratch(k);
    const ItemFunctions<MayHaveParts> tests(
        pass, pass.test, pass.sides[HasSides ? pass.test.side : 0].items, item, portion);
    const ItemFunctions<MayHaveParts> trials(
        pass, pass.trial, pass.sides[HasSides ? pass.trial.side : 0].items, item, portion);
    const TileSide rows(tests, plan.test_dofs(place.slow));
    const TileSide columns(trials, plan.trial_dofs(place.fast));
    Tile<double, tile_side, tile_side> tile;
    TENON_NO_UNROLL
    for (int pair = 0; pair < tests.parts() * trials.parts(); ++pair) {
      const int test_part = trials.has_parts() ? pair / 3 : pair;
      const int trial_part = trials.has_parts() ? pair % 3 : 0;
      TENON_NO_UNROLL
      for (int q = 0; q < portion.points; ++q) {
        const int block = team.block(q, rows.component + test_part, columns.component + trial_part);
        tile.add_point(
            pass.kernel.joins, [&](int entry) { return own(block + entry); },
            [&](int i) -> const Terms<double>& {
              return pass.test.table(tests.first_row + q, rows.functions[i] + test_part);
            },
            [&](int j) {
              return pass.trial.table(trials.first_row + q, columns.functions[j] + trial_part);
            });
      }
    }
    team.require_finite(k, tile.sums[0][0]);
    if (tests.has_parts() || trials.has_parts()) {
      TENON_UNROLL
      for (int e = 0; e < tile_side * tile_side; ++e)
        tile.sums[e / tile_side][e % tile_side] *=
            rows.sign(tests, e / tile_side) * columns.sign(trials, e % tile_side);
    }
    write_tile(team, k, rows, columns, tile, portion.first_point == 0);
  });
}

/// A thread takes two entries of one block, in several items' matrices. So it loads their integrals
/// once, and each tensor once for both.
TENON_INLINE void contract_uniform(const FormTeam& team) {
  const Pass& pass = team.pass;
  const Joins& joins = pass.kernel.joins;
  const KernelView<double> out = team.elements();
  team.share_entries([&](int first_k, const LocalDof& test, const LocalDof& trial) {
    const bool has_second = test.node + half_of(pass.test.dofs) < pass.test.dofs.nodes;
    const LocalDof tests[] = {
        test, {has_second ? test.node + half_of(pass.test.dofs) : test.node, test.component}};
    const int places[] = {team.place_of(tests[0], trial), team.place_of(tests[1], trial)};
    const int block = team.block(0, test.component, trial.component);
    double integrals[2][Joins::most_entries] = {};
    joins.each([&](int a, int b) {
      TENON_UNROLL
      for (int i = 0; i < 2; ++i)
        integrals[i][Joins::entry(a, b)] =
            pass.integrals(Joins::entry(a, b), tests[i].node, trial.node);
    });
    TENON_NO_UNROLL
    for (int k = first_k; k < team.items; k += team.plan.sharers) {
      double sums[2];
      integrate_uniform(
          joins, [&](int entry) { return team.scratch(k)(block + entry); },
          [&](int i, int entry) { return integrals[i][entry]; }, sums);
      out(k * team.element_size() + places[0]) = sums[0];
      out(k * team.element_size() + places[1]) = sums[1];
      team.require_finite(k, sums[0]);
    }
  });
}

/// Where a block of a trilinear hexahedron waits to be written: in the place of its own tensors.
TENON_INLINE int waiting_place(const FormTeam& team, int test, int trial, int i, int j) {
  return team.block(i, test, trial) + team.pass.kernel.joins.first_entry() + j;
}

TENON_INLINE void contract_trilinear_block(const FormTeam& team, int k, int test, int trial) {
  const KernelView<double> own = team.scratch(k);
  ModeMatrix<double, 8> matrix;
  matrix.add_gauss_points(team.pass.kernel.joins, [&](int q, int entry) {
    return own(team.block(q, test, trial) + entry);
  });
  matrix.finish([&](int i, int j, double value) {
    own(waiting_place(team, test, trial, i, j)) = value;
    if (i + j == 0) team.require_finite(k, value);
  });
}

/// Writes the blocks that wait in scratch.
TENON_INLINE void write_blocks(const FormTeam& team) {
  team.sync();
  const KernelView<double> out = team.elements();
  const int step = team.plan.sharers;
  team.share_entries([&](int k, const LocalDof& test, const LocalDof& trial) {
    const int from = waiting_place(team, test.component, trial.component, test.node, trial.node);
    const int to = team.place_of(test, trial);
    const auto copy = [&]<int Count>(std::integral_constant<int, Count>) {
      TENON_NO_UNROLL
      for (; k + (Count - 1) * step < team.items; k += Count * step) {
        double values[Count];
        TENON_UNROLL
        for (int i = 0; i < Count; ++i) values[i] = team.scratch(k + i * step)(from);
        TENON_UNROLL
        for (int i = 0; i < Count; ++i) out((k + i * step) * team.element_size() + to) = values[i];
      }
    };
    copy(std::integral_constant<int, 4>());
    copy(std::integral_constant<int, 1>());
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
        pass.axes, pass.kernel.joins, layer, 0,
        [&](int q, int entry) {
          return scratch(team.block(q * area + point, test, own.fast) + entry);
        },
        [&](int plane, int entry, double sum) {
          scratch(plan.planes + (own.fast * N + plane) * pitch + entry * area + point) = sum;
        });
  });
  team.sync();
  team.share(team.items * plan.by_task.size(), [&](int task) {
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

template <class AnyPointwise>
TENON_INLINE void contract_tensors(const FormTeam& team, const Portion& portion) {
  const Contraction contraction = team.pass.kernel.contraction;
  if (contraction == Contraction::tables)
    return contract_tiles<has_vectors<AnyPointwise>, AnyPointwise::has_sides>(team, portion);
  if constexpr (AnyPointwise::may_be_plain) {
    if (contraction == Contraction::none) return write_tensors(team, portion);
    if (contraction == Contraction::reference) return contract_uniform(team);
    if (contraction == Contraction::axes) return contract_axes(team, portion);
    team.share_across_items(team.plan.tests * team.plan.trials, [&](int k, int block) {
      contract_trilinear_block(team, k, team.plan.by_trial(block).slow,
                               team.plan.by_trial(block).fast);
    });
    write_blocks(team);
  }
}

}  // namespace tenon::detail
