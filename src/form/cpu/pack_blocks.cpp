#include "pack_blocks.hpp"

#include <tenon/form/detail/stages/axes.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/integrate.hpp>

namespace tenon::detail {
namespace {

// Each takes a copy of the block, which no store can change.

TENON_INLINE void add_entry(const PackBlock& block, int i, int j, const Wide& value) {
  block.out(i, j) = block.first_point == 0 ? value : block.out(i, j) + value;
}

/// With 512-bit registers, a tile has room for two columns.
template <int Rows, int Columns = register_doubles == pack_width ? 2 : 1>
TENON_INLINE_CALLS void by_tiles(const Pass& pass, const Joins joins, const PackBlock block) {
  const BasisTable tests = pass.test.table;
  const BasisTable trials = pass.trial.table;
  const int rows = pass.test.dofs.nodes;
  const int columns = pass.trial.dofs.nodes;
  for (int first_row = 0; first_row < rows; first_row += Rows) {
    for (int first_column = 0; first_column < columns; first_column += Columns) {
      Tile<Wide, Rows, Columns> tile;
      for (int q = 0; q < block.tensors.extent(0); ++q) {
        const int row = block.first_point + q;
        tile.add_point(
            joins, [&](int entry) -> const Wide& { return block.tensors(q, entry); },
            [&](int i) -> const Terms<double>& { return tests(row, min(first_row + i, rows - 1)); },
            [&](int j) { return trials(row, min(first_column + j, columns - 1)); });
      }
      TENON_UNROLL_ALWAYS
      for (int k = 0; k < Rows * Columns; ++k) {
        const int i = first_row + k / Columns;
        const int j = first_column + k % Columns;
        if (i < rows && j < columns) add_entry(block, i, j, tile.sums[k / Columns][k % Columns]);
      }
    }
  }
}

template <int Columns>
TENON_INLINE_CALLS void by_reference(const Pass& pass, const Joins joins, const PackBlock block) {
  const KernelView<const double, 3> integrals = pass.integrals;
  const int columns = pass.trial.dofs.nodes;
  for (int i = 0; i < block.out.extent(0); ++i) {
    for (int next = 0; next < columns; next += Columns) {
      const int first = min(next, columns - Columns);  // The last run may overlap.
      Wide sums[Columns];
      integrate_uniform(
          joins, [&](int entry) -> const Wide& { return block.tensors(0, entry); },
          [&](int j, int entry) { return integrals(entry, i, first + j); }, sums);
      TENON_UNROLL_ALWAYS
      for (int j = 0; j < Columns; ++j) block.out(i, first + j) = sums[j];
    }
  }
}

TENON_INLINE_CALLS void by_linear_modes(const Pass& pass, const Joins joins,
                                        const PackBlock block) {
  ModeMatrix<Wide, 4> matrix;
  const auto add = [&](int q, const RulePoint& point) {
    matrix.add_point(
        joins, [&](int entry) -> const Wide& { return block.tensors(q, entry); }, point);
  };
  if (block.is_uniform && !joins.has_trial(value_term)) {
    add(0, {{}, 1.0 / 6});  // Slopes alone are the same in all of the cell.
  } else {
    for (int q = 0; q < (block.is_uniform ? pass.points : block.tensors.extent(0)); ++q)
      add(block.is_uniform ? 0 : q, pass.rule(block.first_point + q));
  }
  matrix.finish([&](int i, int j, const Wide& value) { add_entry(block, i, j, value); });
}

TENON_INLINE_CALLS void by_trilinear_modes(const Joins joins, const PackBlock block) {
  ModeMatrix<Wide, 8> matrix;
  matrix.add_gauss_points(joins,
                          [&](int q, int entry) -> const Wide& { return block.tensors(q, entry); });
  matrix.finish([&](int i, int j, const Wide& value) { block.out(i, j) = value; });
}

template <int N, bool IsSquare>
TENON_INLINE_CALLS void by_axes(const Axes& axes, const Joins joins, const PackBlock block,
                                const KernelView<Wide>& workspace) {
  const int area = IsSquare ? N * N : static_cast<int>(axes.basis.extent(1) * axes.basis.extent(1));
  const auto layers = static_cast<int>(axes.along_z.extent(2));
  const auto plane = workspace.reshape(area, plane_entries);
  for (int pair = 0; pair < layers * layers; ++pair) {
    const int test = pair / layers;
    const int trial = pair % layers;
    for (int point = 0; point < area; ++point) {
      sum_along_z<Wide, 1>(
          axes, joins, test, trial,
          [&](int q, int entry) -> const Wide& { return block.tensors(q * area + point, entry); },
          [&](int /*plane*/, int entry, const Wide& sum) { plane(point, entry) = sum; });
    }
    TENON_KEEP_LOOP
    for (int j = 0; j < N * N; ++j) {
      const auto column = block.out.subview(Kokkos::ALL, axes.node_at(trial * N * N + j));
      Wide sums[N][N];
      sum_in_plane<IsSquare>(
          axes, j % N, j / N,
          [&](int point, int entry) -> const Wide& { return plane(point, entry); }, sums);
      TENON_UNROLL_ALWAYS
      for (int i = 0; i < N * N; ++i) column(axes.node_at(test * N * N + i)) = sums[i / N][i % N];
    }
  }
}

template <int N = 2>
void by_any_axes(const Axes& axes, const Joins& joins, const PackBlock& block,
                 const KernelView<Wide>& workspace) {
  if constexpr (N < Axes::most_nodes) {
    if (axes.basis.extent(2) > N) return by_any_axes<N + 1>(axes, joins, block, workspace);
  }
  (axes.basis.extent(1) == N ? by_axes<N, true> : by_axes<N, false>)(axes, joins, block, workspace);
}

/// Most blocks of a vector's mass or diffusion are.
bool is_zero(const Joins& joins, const PackBlock& block) {
  for (Index q = 0; q < block.tensors.extent(0); ++q) {
    for (int k = 0; k < joins.size(); ++k) {
      if (any(fabs(block.tensors(q, joins.first_entry() + k)))) return false;
    }
  }
  return true;
}

}  // namespace

Index block_workspace(const Pass& pass) {
  return plane_entries * pass.axes.basis.extent(1) * pass.axes.basis.extent(1);
}

void contract_block(const Pass& pass, const PackBlock& block, const KernelView<Wide>& workspace) {
  const Joins& joins = pass.kernel.joins;
  if (is_zero(joins, block)) {
    for (int i = 0; i < block.out.extent(0); ++i) {
      for (int j = 0; j < block.out.extent(1); ++j) add_entry(block, i, j, 0);
    }
    return;
  }
  switch (pass.kernel.contraction) {
    case Contraction::reference:
      return (pass.trial.dofs.nodes < 10 ? by_reference<1> : by_reference<5>)(pass, joins, block);
    case Contraction::linear:
      return by_linear_modes(pass, joins, block);
    case Contraction::trilinear:
      return by_trilinear_modes(joins, block);
    case Contraction::axes:
      return by_any_axes(pass.axes, joins, block, workspace);
    default:
      return (pass.test.dofs.nodes < 10 ? by_tiles<3> : by_tiles<5>)(pass, joins, block);
  }
}

}  // namespace tenon::detail
