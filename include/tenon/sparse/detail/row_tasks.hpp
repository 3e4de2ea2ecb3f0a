// The third step of a plan: the lists of rows that a fill walks through.
#pragma once

#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

/// The rows of one kind that one block touches, in ascending order.
template <class Exec, class MemorySpace>
RowClass<MemorySpace> list_tasks(const Exec& exec, const Couplings& couplings,
                                 const RowSurvey<MemorySpace>& survey, const BlockShape& shape,
                                 int block, int kind, int max_connectivity) {
  const KernelView rows = survey.rows;
  const int slot_bytes = slot_bytes_of(kind / 2);
  const auto belongs = KOKKOS_LAMBDA(Index node) {
    return rows(node).candidates > 0 && rows(node).kind() == kind &&
           couplings.rows.run(static_cast<int>(node), shape).size() > 0;
  };
  const Index count = couplings.rows.last_block() == 0
                          ? survey.kind_counts[kind]
                          : total("tenon::plan::count_tasks", exec, rows.extent(0), belongs);
  if (count == 0) return {};

  const auto array = allocate<RowTask*, MemorySpace>(exec, "tenon::plan::tasks", count);
  const KernelView tasks = array;
  lay_out(
      "tenon::plan::list_tasks", exec, rows.extent(0), belongs,
      KOKKOS_LAMBDA(Index i, Index before, Index listed) {
        if (listed == 0) return;
        const int node = static_cast<int>(i);
        const Run run = couplings.rows.run(node, shape);
        const Index earlier = block == 0 ? 0 : couplings.words_before(node, block, slot_bytes);
        tasks(before) = {node,
                         run.begin,
                         static_cast<unsigned>(run.size()),
                         earlier == 0 ? 1U : 0U,
                         rows(node).skips ? 1U : 0U,
                         0,
                         static_cast<std::uint32_t>(rows(node).first_word + earlier)};
      });
  const Index longest = largest(
      "tenon::plan::longest_row", exec, count,
      KOKKOS_LAMBDA(Index i) { return rows(tasks(i).node).length; });
  const auto positions = KOKKOS_LAMBDA(Index i) { return static_cast<int>(tasks(i).count); };
  const Index connectivity = is_hub(max_connectivity)
                                 ? largest("tenon::plan::connectivity", exec, count, positions)
                                 : max_connectivity;
  return {
      block, static_cast<int>(longest), static_cast<int>(connectivity), slot_bytes, kind % 2 == 1,
      array};
}

template <class Exec, class MemorySpace>
std::vector<RowClass<MemorySpace>> list_classes(const Exec& exec,
                                                const RestrictionData<MemorySpace>& rows,
                                                const ElementShapes<MemorySpace>& columns,
                                                const RowSurvey<MemorySpace>& survey) {
  const Couplings couplings(rows, columns);
  std::vector<RowClass<MemorySpace>> classes;
  for (int block = 0; block < static_cast<int>(rows.blocks.size()); ++block) {
    if (columns.blocks[block].nodes_per_element == 0) continue;
    for (int kind = 0; kind < 2 * num_size_classes; ++kind) {
      if (survey.kind_counts[kind] == 0) continue;
      auto row_class = list_tasks(exec, couplings, survey, rows.blocks[block], block, kind,
                                  rows.max_connectivity);
      if (row_class.tasks.size() > 0) classes.push_back(std::move(row_class));
    }
  }
  return classes;
}

}  // namespace tenon::detail
