// From a plan's tasks to the tasks of each batch of consecutive elements.
//
// A task is cut where its elements pass from one batch to the next. Within a batch the pieces keep
// the order of their rows, which a CPU fills much faster than that of their elements.
#pragma once

#include <span>
#include <tenon/parallel/detail/radix_sort.hpp>
#include <tenon/sparse/detail/plan_data.hpp>

namespace tenon::detail {

template <class MemorySpace>
struct Batch {
  int block = 0;
  int first_element = 0;
  int elements = 0;
  std::vector<RowClass<MemorySpace>> classes = {};
};

/// One block, cut into batches.
struct BlockCuts {
  BlockShape block;
  int batch_elements;
  KernelView<const int> positions;

  KOKKOS_FORCEINLINE_FUNCTION int batch_of(int position) const {
    return block.element(position) / batch_elements;
  }

  /// Where the piece of a task that starts at `begin` ends, in the transpose.
  KOKKOS_INLINE_FUNCTION int piece_end(const RowTask& task, int begin) const {
    return first_at_least([&](int k) { return batch_of(positions(k)); }, begin, task.end(),
                          batch_of(positions(begin)) + 1);
  }
};

/// The pieces of all of a class's tasks, task by task.
template <class Exec, class MemorySpace>
Array<RowTask*, MemorySpace> cut_tasks(const Exec& exec, const RowClass<MemorySpace>& whole,
                                       const BlockCuts& cuts, int column_nodes) {
  const KernelView<const RowTask> tasks = whole.tasks;
  const auto count_pieces = KOKKOS_LAMBDA(Index t) {
    const RowTask task = tasks(t);
    int count = 0;
    for (int k = task.begin; k < task.end(); k = cuts.piece_end(task, k)) ++count;
    return count;
  };
  auto array = allocate<RowTask*, MemorySpace>(
      exec, "tenon::batches::tasks",
      total("tenon::batches::count_pieces", exec, tasks.size(), count_pieces));
  const KernelView pieces = array;
  const Index entry_bytes = Index{column_nodes} * whole.slot_bytes;
  lay_out(
      "tenon::batches::cut_tasks", exec, tasks.size(), count_pieces,
      KOKKOS_LAMBDA(Index t, Index before, Index) {
        const RowTask task = tasks(t);
        for (RowTask piece = task; piece.begin < task.end(); piece.begin = piece.end()) {
          piece.count = cuts.piece_end(task, piece.begin) - piece.begin;
          piece.set_first_byte(task.first_byte() + (piece.begin - task.begin) * entry_bytes);
          pieces(before++) = piece;
          piece.opens_row = 0;
        }
      });
  return array;
}

/// Gives each of one block's `batches` its part of `whole`.
template <class Exec, class MemorySpace>
void split_class(const Exec& exec, const RowClass<MemorySpace>& whole, const BlockCuts& cuts,
                 int column_nodes, std::span<Batch<MemorySpace>> batches) {
  const auto batch_of = KOKKOS_LAMBDA(const RowTask& piece) {
    return cuts.batch_of(cuts.positions(piece.begin));
  };
  const auto piece_array =
      radix_sorted(exec, cut_tasks(exec, whole, cuts, column_nodes), std::ssize(batches), batch_of);
  const auto bound_array =
      allocate<int*, MemorySpace>(exec, "tenon::batches::bounds", batches.size() + 1);
  const KernelView pieces = piece_array;
  const KernelView firsts = bound_array;
  launch_for(
      "tenon::batches::bounds", range(exec, firsts.size()), KOKKOS_LAMBDA(Index batch) {
        firsts(batch) = first_at_least([&](int i) { return batch_of(pieces(i)); }, 0,
                                       static_cast<int>(pieces.size()), static_cast<int>(batch));
      });
  const auto bounds = to_host(exec, bound_array);
  for (std::size_t b = 0; b < batches.size(); ++b) {
    if (bounds[b] == bounds[b + 1]) continue;
    RowClass<MemorySpace>& part = batches[b].classes.emplace_back(whole);
    part.tasks = Kokkos::subview(piece_array, Kokkos::pair(bounds[b], bounds[b + 1]));
    part.first_element = batches[b].first_element;
  }
}

/// Block b is cut every `batch_elements[b]` elements. The batches are in the order of the sums.
template <class Exec, class MemorySpace>
std::vector<Batch<MemorySpace>> split_into_batches(
    const Exec& exec, const RestrictionData<MemorySpace>& rows,
    const ElementShapes<MemorySpace>& columns, const std::vector<RowClass<MemorySpace>>& classes,
    const std::vector<int>& batch_elements) {
  const ProfilingRegion region("tenon::BatchedFill");
  std::vector<Batch<MemorySpace>> batches;
  for (int b = 0; b < static_cast<int>(rows.blocks.size()); ++b) {
    const BlockShape& block = rows.blocks[b];
    const std::size_t earlier = batches.size();
    for (int first = 0; first < block.elements; first += batches.back().elements) {
      batches.push_back({b, first, min(batch_elements[b], block.elements - first)});
    }
    for (const auto& whole : classes) {
      if (whole.block != b) continue;
      split_class(exec, whole, {block, batch_elements[b], rows.positions},
                  columns.blocks[b].nodes_per_element, std::span(batches).subspan(earlier));
    }
  }
  return batches;
}

extern template std::vector<Batch<DefaultMemory>> split_into_batches(
    const DefaultExec&, const RestrictionData<DefaultMemory>&, const ElementShapes<DefaultMemory>&,
    const std::vector<RowClass<DefaultMemory>>&, const std::vector<int>&);

}  // namespace tenon::detail
