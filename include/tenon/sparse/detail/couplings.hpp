// Walks the column nodes that share an element with a row's node, to build the sparsity pattern.
#pragma once

#include <tenon/sparse/detail/plan_data.hpp>

namespace tenon::detail {

/// A kernel's view of which columns each row node meets.
struct Couplings {
  RestrictionView rows;
  KernelView<const BlockShape> column_blocks;
  KernelView<const int> column_nodes;

  /// `candidate` needs the `nodes` of the columns.
  template <class MemorySpace>
  Couplings(const RestrictionData<MemorySpace>& row_data, const ElementShapes<MemorySpace>& columns,
            const KernelView<const int>& nodes = {})
      : rows(row_data), column_blocks(columns.device_blocks), column_nodes(nodes) {}

  KOKKOS_FORCEINLINE_FUNCTION Index candidates(int block, Run run) const {
    return Index{run.size()} * column_blocks(block).nodes_per_element;
  }

  KOKKOS_INLINE_FUNCTION Index candidates(int node) const {
    Index sum = 0;
    rows.for_each_run(node, [&](int block, Run run) { sum += candidates(block, run); });
    return sum;
  }

  /// Candidate t of a run, given both shapes of the run's block.
  KOKKOS_FORCEINLINE_FUNCTION int candidate(const BlockShape& row_block,
                                            const BlockShape& column_block, int run_begin,
                                            int t) const {
    const int k = t / column_block.by_nodes;
    const int element = row_block.element(rows.positions(run_begin + k));
    return column_nodes(column_block.position(element, t - k * column_block.nodes_per_element));
  }

  /// Calls `use(nodes)` with the column nodes of each element of a run.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_element(int block, Run run, const Use& use) const {
    const BlockShape row_block = rows.blocks(block);
    const BlockShape column_block = column_blocks(block);
    for (int k = run.begin; k < run.end; ++k) {
      const int first = column_block.position(row_block.element(rows.positions(k)), 0);
      use(column_nodes.part(first, column_block.nodes_per_element));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Index words(int block, Run run, int slot_bytes) const {
    return divide_up(candidates(block, run) * slot_bytes, Index{slot_word_bytes});
  }

  /// The words that hold a node's slots in the blocks below `end_block`.
  KOKKOS_INLINE_FUNCTION Index words_before(int node, int end_block, int slot_bytes) const {
    Index sum = 0;
    rows.for_each_run(node, [&](int block, Run run) {
      if (block < end_block) sum += words(block, run, slot_bytes);
    });
    return sum;
  }

  KOKKOS_INLINE_FUNCTION bool same_elements(Run a, Run b) const {
    if (a.size() != b.size()) return false;
    for (int k = 0; k < a.size(); ++k) {
      if (rows.element_of(rows.positions(a.begin + k)) !=
          rows.element_of(rows.positions(b.begin + k))) {
        return false;
      }
    }
    return true;
  }
};

}  // namespace tenon::detail
