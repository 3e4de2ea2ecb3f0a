// The last phase of a team: stage 6, from the fluxes or tensors in scratch to the output.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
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

/// A thread takes one node of one item, with all its components.
template <class V, bool HasSides>
TENON_INLINE void contract_fluxes(const FormTeam& team, const Portion& portion) {
  const Pass& pass = team.pass;
  const DofLayout& dofs = pass.test.dofs;
  team.share_across_items(dofs.nodes, [&](int k, int node) {
    const KernelView<double> own = team.scratch(k);
    const ItemFunctions<!Number<V>> tests(
        pass, pass.test, pass.sides[HasSides ? pass.test.side : 0].items, team.first + k, portion);
    const int function = tests.function(node);
    V sum = {};
    for (int part = 0; part < tests.parts(); ++part) {
      for (int q = 0; q < portion.points; ++q) {
        const auto flux = terms_of<V>([&](int a, int c) {
          return c == 0 || c < dofs.components.count ? own(team.block(q, part + c, 0) + a) : 0;
        });
        const Terms<double> test = pass.test.table(tests.first_row + q, function + part);
        integrate_flux(sum, test, flux);
      }
    }
    TENON_UNROLL
    for (int c = 0; c < components_of<V>; ++c) {
      if (c == 0 || c < dofs.components.count) {
        double& entry = team.element(k)(dofs.dof(node, c));
        accumulate(entry, tests.sign(node) * component(sum, c), portion.first_point == 0);
      }
    }
    team.require_finite(k, 0 * inner(sum, from_components<V>([](int /*c*/) { return 1.0; })));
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
                             const TileSide& columns,
                             const Tile<double, tile_side, tile_side>& tile, bool is_first) {
  const DofLayout& test = team.pass.test.dofs;
  const DofLayout& trial = team.pass.trial.dofs;
  const KernelView<double> element = team.element(k);
  TENON_UNROLL
  for (int i = 0; i < tile_side; ++i) {
    if (rows.node(i) >= test.nodes) break;
    const int row = test.dof(rows.node(i), rows.component) * trial.size();
    TENON_UNROLL
    for (int j = 0; j < tile_side; ++j) {
      if (columns.node(j) < trial.nodes)
        accumulate(element(row + trial.dof(columns.node(j), columns.component)), tile.sums[i][j],
                   is_first);
    }
  }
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

/// A thread takes one entry of several items' matrices, so it loads that entry's integrals once.
TENON_INLINE void contract_uniform(const FormTeam& team) {
  const Pass& pass = team.pass;
  const Joins& joins = pass.kernel.joins;
  team.write_entries([&](const LocalDof& test, const LocalDof& trial) {
    const int block = team.block(0, test.component, trial.component);
    const auto own = pass.integrals.subview(Kokkos::ALL, test.node, trial.node);
    Kokkos::Array<double, Joins::most_entries> integrals{};
    joins.each([&](int a, int b) { integrals[Joins::entry(a, b)] = own(Joins::entry(a, b)); });
    // A block's first entry takes in all of its tensor.
    const bool is_checked = test.node + trial.node == 0;
    return [&team, &joins, block, integrals, is_checked](int k) {
      const auto sum = integrate_uniform<double>(
          joins, [&](int entry) { return team.scratch(k)(block + entry); },
          [&](int entry) { return integrals[entry]; });
      if (is_checked) team.require_finite(k, sum);
      return sum;
    };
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
  team.write_entries([&](const LocalDof& test, const LocalDof& trial) {
    const int place = waiting_place(team, test.component, trial.component, test.node, trial.node);
    return [&team, place](int k) { return team.scratch(k)(place); };
  });
}

/// A thread takes one point of one plane, and then one column. Both are `index` of a trial
/// component.
template <int N>
TENON_INLINE void contract_layer(const FormTeam& team, const Portion& portion, int test,
                                 int layer) {
  constexpr int area = N * N;
  constexpr int pitch = plane_entries * area | 1;
  const Pass& pass = team.pass;
  const TeamPlan& plan = team.plan;
  const auto each_column = [&](const auto& body) {
    team.share(team.items * plan.by_task.size(), [&](int task) {
      const auto [k, rest] = plan.by_task(task);
      const auto [index, trial] = plan.by_trial(rest);
      body(k, team.scratch(k), trial, plan.planes + trial * N * pitch,
           static_cast<unsigned>(index));
    });
    team.sync();
  };
  each_column([&](int /*k*/, const KernelView<double>& own, int trial, int planes, unsigned index) {
    const int point = static_cast<int>(index % area);
    const int plane = static_cast<int>(index / area);
    sum_along_z<double>(
        pass.axes, pass.kernel.joins, layer, plane,
        [&](int q, int entry) { return own(team.block(q * area + point, test, trial) + entry); },
        [&](int entry, double sum) { own(planes + plane * pitch + entry * area + point) = sum; });
  });
  each_column([&](int k, const KernelView<double>& own, int trial, int planes, unsigned node) {
    const unsigned place = pass.axes.place_of(node);
    const int plane = planes + static_cast<int>(place / area) * pitch;
    const int corner = pass.test.dofs.dof(0, portion.first_test + test) * pass.trial.dofs.size() +
                       pass.trial.dofs.dof(static_cast<int>(node), portion.first_trial + trial);
    const int row_pitch = pass.test.dofs.node_stride() * pass.trial.dofs.size();
    const KernelView<double> column = tail(team.element(k), corner);
    const auto tests = pass.axes.node_at.part(layer * area, area);
    sum_in_plane<double, N, true>(
        pass.axes, static_cast<int>(place % N), static_cast<int>(place / N % N),
        [&](int point, int entry) { return own(plane + entry * area + point); },
        [&](int i, double sum) {
          column(tests(i) * row_pitch) = sum;
          if (i == 0) team.require_finite(k, sum);
        });
  });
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
