// Makes a sorted graph from columns that come in any order, and with repeats.
#pragma once

#include "block_matrix.hpp"

namespace tenon::detail::multigrid {

#ifdef TENON_HAS_GPU

/// Calls `use(row, k, column)` for each row's columns in ascending order, and last with a column of
/// -1. The lanes look through all candidates for each, so no row needs any workspace.
template <class Candidates, class Use>
void list_columns(const DefaultExec& exec, int rows, int /*columns*/, Index groups,
                  const Candidates& candidates, const Use& use) {
  for_each_row(
      "tenon::multigrid::list_columns", exec, rows, groups,
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        constexpr int none = -INT_MAX;
        for (int k = 0, last = -1; k == 0 || last >= 0; ++k) {
          const int negated = lanes.greatest(candidates.groups(row), [&](int group) {
            int best = none;
            candidates.for_each(row, group, [&](int column) {
              if (column > last) best = max(best, -column);
            });
            return best;
          });
          last = negated > none ? -negated : -1;
          lanes.once([&] { use(row, k, last); });
        }
      });
}

#else

/// Calls `body(row, marks)` for each row. Each thread has `size` marks of its own, which start as
/// -1 and keep what its earlier rows have left.
template <class Body>
void for_rows_with_marks(const std::string& label, const DefaultExec& exec, Index begin, Index end,
                         int size, const Body& body) {
  constexpr Index tile = 64;
  const Index threads = std::min<Index>(exec.concurrency(), (end - begin + tile - 1) / tile);
  launch_for(label, range(exec, threads), [=](Index thread) {
    std::vector<int> own(size, -1);
    const KernelView<int> marks("tenon::multigrid::marks", own.data(), size);
    for (Index first = begin + thread * tile; first < end; first += threads * tile) {
      for (Index row = first; row < min(first + tile, end); ++row) body(row, marks);
    }
  });
}

/// Calls `use(row, k, column)` for each row's columns, and last with a column of -1.
template <class Candidates, class Use>
void list_columns(const DefaultExec& exec, int rows, int columns, Index /*groups*/,
                  const Candidates& candidates, const Use& use) {
  for_rows_with_marks("tenon::multigrid::list_columns", exec, 0, rows, columns,
                      [=](Index row, const KernelView<int>& marks) {
                        int k = 0;
                        for (int group = 0, end = candidates.groups(row); group < end; ++group) {
                          candidates.for_each(row, group, [&](int column) {
                            if (marks(column) == row) return;
                            marks(column) = static_cast<int>(row);
                            use(row, k++, column);
                          });
                        }
                        use(row, k, -1);
                      });
}

#endif

/// A row's candidates come in `candidates.groups(row)` groups, which a GPU's lanes share, and
/// `candidates.for_each(row, group, visit)` calls `visit(column)`. There are about `groups` in all.
template <class Candidates>
Graph make_graph(const DefaultExec& exec, int rows, int columns, Index groups,
                 const Candidates& candidates) {
  const auto offset_array = allocate<Index*>(exec, "tenon::multigrid::offsets", Index{rows} + 1);
  const auto length_array = allocate<int*>(exec, "tenon::multigrid::lengths", rows);
  const KernelView offsets = offset_array;
  const KernelView lengths = length_array;
  list_columns(
      exec, rows, columns, groups, candidates, KOKKOS_LAMBDA(Index row, int k, int column) {
        if (column < 0) lengths(row) = k;
      });
  const Index entries = lay_out(
      "tenon::multigrid::offsets", exec, offsets.size(),
      KOKKOS_LAMBDA(Index row) { return row < rows ? lengths(row) : 0; },
      KOKKOS_LAMBDA(Index row, Index before, Index) { offsets(row) = before; });
  const auto column_array = allocate<int*>(exec, "tenon::multigrid::columns", entries);
  const KernelView all = column_array;
  list_columns(
      exec, rows, columns, groups, candidates, KOKKOS_LAMBDA(Index row, int k, int column) {
        if (column >= 0) all(offsets(row) + k) = column;
#ifndef TENON_HAS_GPU
        if (column < 0) std::sort(all.data() + offsets(row), all.data() + offsets(row) + k);
#endif
      });
  fence(exec, "tenon::multigrid::make_graph");
  return {offset_array, column_array, columns};
}

}  // namespace tenon::detail::multigrid
