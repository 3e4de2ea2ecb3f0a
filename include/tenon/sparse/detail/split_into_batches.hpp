// From a plan's tasks to the tasks of each batch of consecutive elements.
//
// A task is cut where its elements pass from one batch to the next. Within a batch the pieces keep
// the order of their rows, which a CPU fills much faster than that of their elements.
#pragma once

#include <span>
#include <tenon/parallel/detail/radix_sort.hpp>
#include <tenon/sparse/detail/plan_data.hpp>
#include <tenon/sparse/workset.hpp>

namespace tenon::detail {

template <class MemorySpace>
struct Batch : Workset {
  std::vector<RowClass<MemorySpace>> classes = {};
};

/// One block, cut into *segments*: its batches, and any gaps between them.
struct BlockCuts {
  /// The first position of each segment, and then the block's end.
  KernelView<const int> bounds;
  KernelView<const int> positions;

  KOKKOS_FORCEINLINE_FUNCTION int segments() const { return static_cast<int>(bounds.size()) - 1; }

  /// The segment of entry k of the transpose.
  KOKKOS_FORCEINLINE_FUNCTION int segment(int k) const {
    return first_at_least(bounds, 1, segments(), positions(k) + 1) - 1;
  }

  /// Where the piece of a task that starts at `begin` ends, in the transpose.
  KOKKOS_INLINE_FUNCTION int piece_end(const RowTask& task, int begin) const {
    return first_at_least(positions, begin, task.end(), bounds(segment(begin) + 1));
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

/// Sorts the `pieces` by segment, and returns where each segment's start.
template <class Exec, class MemorySpace>
std::vector<int> sort_by_segment(const Exec& exec, const BlockCuts& cuts,
                                 Array<RowTask*, MemorySpace>& pieces) {
  const KernelView<const RowTask> unsorted = pieces;
  const auto keyed_array =
      allocate<SortKey*, MemorySpace>(exec, "tenon::batches::keys", pieces.size());
  const KernelView keyed = keyed_array;
  launch_for(
      "tenon::batches::segments", range(exec, keyed.size()), KOKKOS_LAMBDA(Index i) {
        keyed(i) = {cuts.segment(unsorted(i).begin), static_cast<int>(i)};
      });
  const auto order_array = radix_sorted(exec, keyed_array, cuts.segments());
  const auto sorted_array = allocate<RowTask*, MemorySpace>(exec, pieces.label(), pieces.size());
  const auto start_array =
      allocate<int*, MemorySpace>(exec, "tenon::batches::starts", cuts.bounds.size());
  const KernelView order = order_array;
  const KernelView sorted = sorted_array;
  const KernelView starts = start_array;
  launch_for(
      "tenon::batches::sort", range(exec, max(sorted.size(), starts.size())),
      KOKKOS_LAMBDA(Index i) {
        if (i < sorted.size()) sorted(i) = unsorted(order(i).item);
        if (i >= starts.size()) return;
        starts(i) = first_at_least([&](int j) { return order(j).key; }, 0,
                                   static_cast<int>(order.size()), static_cast<int>(i));
      });
  auto result = to_host(exec, start_array);
  pieces = sorted_array;
  return result;
}

/// Gives the `batches` of block b their tasks.
template <class Exec, class MemorySpace>
void split_block(const Exec& exec, const PlanData<MemorySpace>& plan, int b,
                 std::span<Batch<MemorySpace>> batches) {
  const BlockShape& block = plan.rows.blocks[b];
  std::vector<int> bounds{block.first_position};
  const auto cut_at = [&](int element) {
    if (block.position(element, 0) > bounds.back()) bounds.push_back(block.position(element, 0));
    return bounds.size() - 1;
  };
  // A batch that has no positions starts and ends at the same bound.
  std::vector<std::pair<std::size_t, std::size_t>> segments;
  for (const Workset& batch : batches) {
    const std::size_t first = cut_at(batch.first);
    segments.emplace_back(first, cut_at(batch.first + batch.count));
  }
  cut_at(block.elements);
  const auto bound_array =
      to_device<int*, MemorySpace>(exec, "tenon::batches::bounds", bounds, bounds.size());
  const BlockCuts cuts{bound_array, plan.rows.positions};
  for (const RowClass<MemorySpace>& whole : plan.classes) {
    if (whole.block != b) continue;
    auto pieces = whole.tasks;
    std::vector starts{0, pieces.extent_int(0)};
    if (bounds.size() > 2) {
      pieces = cut_tasks(exec, whole, cuts, plan.columns.blocks[b].nodes_per_element);
      starts = sort_by_segment(exec, cuts, pieces);
    }
    for (std::size_t i = 0; i < batches.size(); ++i) {
      const Kokkos::pair own(starts[segments[i].first], starts[segments[i].second]);
      if (own.first == own.second) continue;
      RowClass<MemorySpace>& part = batches[i].classes.emplace_back(whole);
      part.tasks = Kokkos::subview(pieces, own);
      part.first_element = batches[i].first;
    }
  }
}

/// The `ranges` ascend, by block and then by element.
template <class Exec, class MemorySpace>
std::vector<Batch<MemorySpace>> split_into_batches(const Exec& exec,
                                                   const PlanData<MemorySpace>& plan,
                                                   const std::vector<Workset>& ranges) {
  std::vector<Batch<MemorySpace>> batches;
  batches.reserve(ranges.size());
  for (const Workset& elements : ranges) batches.push_back({elements});
  for (auto first = batches.begin(); first != batches.end();) {
    const int b = first->block;
    const auto end =
        std::find_if(first, batches.end(), [&](const Workset& w) { return w.block != b; });
    split_block(exec, plan, b, std::span<Batch<MemorySpace>>(first, end));
    first = end;
  }
  return batches;
}

extern template std::vector<Batch<DefaultMemory>> split_into_batches(const DefaultExec&,
                                                                     const PlanData<DefaultMemory>&,
                                                                     const std::vector<Workset>&);

/// Appends the ranges that cut a block every `size` elements.
inline void cut_block(int block, int elements, int size, std::vector<Workset>& ranges) {
  for (int first = 0; first < elements; first += ranges.back().count)
    ranges.push_back({first, min(size, elements - first), block});
}

}  // namespace tenon::detail
