// Stage 6 on a CPU, for one block of the element matrices of a pack.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/form/detail/stages/axes.hpp>
#include <tenon/form/detail/stages/first_order.hpp>
#include <tenon/form/detail/stages/integrate.hpp>

#include "simd.hpp"

namespace tenon::detail {

/// Each contraction takes a copy, which no store can change.
struct PackBlock {
  TermRange term_range;
  /// (point, entry), for the points from `first_point` on. A tensor that `is_uniform` has one.
  KernelView<const Simd, 2> tensors;
  int first_point;
  bool is_uniform;
  /// (test node, trial node)
  StridedView<Simd, 2> out;

  /// The first points set an entry, and later ones add to it.
  void add(int i, int j, const Simd& x) const { accumulate(out(i, j), x, first_point == 0); }
  /// A function from an entry's number to that of the tensor at a point.
  TENON_INLINE auto at(int q) const {
    return [this, q](int entry) -> const Simd& { return tensors(q, entry); };
  }
};

/// With 512-bit registers, a tile has room for two columns.
template <int Rows, int Columns = register_doubles == pack_width ? 2 : 1>
TENON_INLINE_CALLS void by_tiles(const Pass& pass, const PackBlock block) {
  const BasisTable tests = pass.test.table;
  const BasisTable trials = pass.trial.table;
  for (int top = 0; top < tests.functions; top += Rows) {
    for (int left = 0; left < trials.functions; left += Columns) {
      Tile<Simd, Rows, Columns> tile;
      for (int q = 0; q < block.tensors.extent(0); ++q) {
        const int row = block.first_point + q;
        tile.add_point(
            block.term_range, block.at(q),
            [&](int i) -> auto& { return tests(row, min(top + i, tests.functions - 1)); },
            [&](int j) { return trials(row, min(left + j, trials.functions - 1)); });
      }
      tile.each([&](int i, int j, const Simd& sum) {
        if (top + i < tests.functions && left + j < trials.functions)
          block.add(top + i, left + j, sum);
      });
    }
  }
}

template <int Columns>
TENON_INLINE_CALLS void by_reference(const Pass& pass, const PackBlock block) {
  const KernelView<const double, 3> integrals = pass.integrals;
  const int columns = pass.trial.dofs.nodes;
  for (int i = 0; i < block.out.extent(0); ++i) {
    for (int next = 0; next < columns; next += Columns) {
      const int first = min(next, columns - Columns);  // The last run may overlap.
      const auto integral = [&](int j, int entry) { return integrals(entry, i, first + j); };
      Simd sums[Columns];
      integrate_uniform(block.term_range, block.at(0), integral, sums);
      repeat<Columns>([&](int j) { block.out(i, first + j) = sums[j]; });
    }
  }
}

template <int N>
TENON_INLINE_CALLS void by_modes(const Pass& pass, const PackBlock block) {
  ModeMatrix<Simd, N> matrix;
  if constexpr (N == 8) {
    matrix.add_gauss_points(block.term_range, block.tensors);
  } else if (block.is_uniform && !block.term_range.has_trial(value_term)) {
    matrix.add_point(block.term_range, block.at(0), {{}, 1.0 / 6});  // Slopes alone are constant.
  } else {
    for (int q = 0; q < (block.is_uniform ? pass.points : block.tensors.extent(0)); ++q)
      matrix.add_point(block.term_range, block.at(block.is_uniform ? 0 : q),
                       pass.rule(block.first_point + q));
  }
  matrix.finish([&](int i, int j, const Simd& value) { block.add(i, j, value); });
}

template <int N, bool IsSquare>
TENON_INLINE_CALLS void by_axes(const Axes& axes, const PackBlock block) {
  const int area = IsSquare ? N * N : static_cast<int>(axes.basis.extent(1) * axes.basis.extent(1));
  const auto layers = static_cast<int>(axes.along_z.extent(2));
  constexpr int most_area = most_axis_points * most_axis_points;
  Simd memory[most_area * plane_entries];
  const KernelView<Simd, 2> plane("tenon::form::plane", memory, most_area, plane_entries);
  for (int pair = 0; pair < layers * layers; ++pair) {
    const int test = pair / layers;
    const int trial = pair % layers;
    for (int point = 0; point < area; ++point) {
      sum_along_z<Simd, 1>(
          axes, block.term_range, test, trial,
          [&](int q, int entry) -> const Simd& { return block.tensors(q * area + point, entry); },
          [&](int /*plane*/, int entry, const Simd& sum) { plane(point, entry) = sum; });
    }
    TENON_KEEP_LOOP
    for (int j = 0; j < N * N; ++j) {
      const auto column = block.out.subview(Kokkos::ALL, axes.node_at(trial * N * N + j));
      Simd sums[N][N];
      sum_in_plane<IsSquare>(axes, j % N, j / N, plane, sums);
      repeat<N * N>([&](int i) { column(axes.node_at(test * N * N + i)) = sums[i / N][i % N]; });
    }
  }
}

template <int N = 2>
void by_any_axes(const Axes& axes, const PackBlock& block) {
  if constexpr (N < Axes::most_nodes) {
    if (axes.basis.extent(2) > N) return by_any_axes<N + 1>(axes, block);
  }
  (axes.basis.extent(1) == N ? by_axes<N, true> : by_axes<N, false>)(axes, block);
}

/// Most blocks of a vector's mass or diffusion are.
inline bool is_zero(const PackBlock& block) {
  for (Index q = 0; q < block.tensors.extent(0); ++q) {
    for (int k = block.term_range.first_entry(); k < block.tensors.extent(1); ++k) {
      if (any(fabs(block.tensors(q, k)))) return false;
    }
  }
  return true;
}

inline void contract_block(const Pass& pass, const PackBlock& block) {
  const Contraction how = pass.kernel.contraction;
  if (is_zero(block)) {
    for (int i = 0; i < block.out.extent(0); ++i) {
      for (int j = 0; j < block.out.extent(1); ++j) block.add(i, j, 0);
    }
    return;
  }
  if (how == Contraction::linear) return by_modes<4>(pass, block);
  if (how == Contraction::trilinear) return by_modes<8>(pass, block);
  if (how == Contraction::axes) return by_any_axes(pass.axes, block);
  if (how == Contraction::reference)
    return (pass.trial.dofs.nodes < 10 ? by_reference<1> : by_reference<5>)(pass, block);
  (pass.test.dofs.nodes < 10 ? by_tiles<3> : by_tiles<5>)(pass, block);
}

}  // namespace tenon::detail
