// The second step of a plan: each row's length and the slot of each of its candidates.
#pragma once

#include <tenon/sparse/detail/slots_by_lanes.hpp>
#include <tenon/sparse/detail/slots_by_threads.hpp>

namespace tenon::detail {

template <class MemorySpace, class Exec>
void find_class_slots(const Exec& exec, const Machine& machine, const PatternLaunch& launch) {
  if constexpr (runs_on_host<Exec>) {
    if (!machine.lane_loops) return find_slots_by_threads<MemorySpace>(exec, machine, launch);
  }
  find_slots_by_lanes<MemorySpace>(exec, machine, launch);
}

/// Sets every row's length, and its slots unless `slot_words` is empty. Each size class has its own
/// launch, so one hub does not size the scratch of every team. `leader_list` is workspace.
template <class Exec, class MemorySpace>
void find_slots(const Exec& exec, const Machine& machine, const Couplings& couplings,
                const RowSurvey<MemorySpace>& survey, const KernelView<int>& leader_list,
                const Array<std::uint64_t*, MemorySpace>& slot_words) {
  const KernelView rows = survey.rows;
  for (int size_class = 0; size_class < num_size_classes; ++size_class) {
    if (!survey.has_size_class(size_class)) continue;
    const Index count = lay_out(
        "tenon::plan::list_leaders", exec, rows.extent(0),
        KOKKOS_LAMBDA(Index node) {
          return rows(node).leads() && rows(node).size_class == size_class;
        },
        KOKKOS_LAMBDA(Index node, Index before, Index listed) {
          if (listed != 0) leader_list(before) = static_cast<int>(node);
        });
    const Index most = largest(
        "tenon::plan::most_candidates", exec, count,
        KOKKOS_LAMBDA(Index i) { return rows(leader_list(i)).candidates; });
    find_class_slots<MemorySpace>(
        exec, machine,
        {couplings, rows, leader_list.part(0, count), Slots(slot_words, slot_bytes_of(size_class)),
         static_cast<int>(most), slot_words.size() == 0});
  }
}

}  // namespace tenon::detail
