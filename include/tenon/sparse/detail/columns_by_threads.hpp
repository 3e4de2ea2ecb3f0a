// The graph's columns as a CPU wants them: a thread writes one row, and copies it to its equals.
#pragma once

#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

/// Writes the first row of a leading node. Repeated candidates store the same value in one place.
KOKKOS_FORCEINLINE_FUNCTION void write_row(const Couplings& couplings, int node,
                                           const RowInfo& info, const Slots& slots,
                                           const DofLayout column_dofs, const KernelView<int> row) {
  const DofLayout places{info.length, column_dofs.components};
  const Index stride = places.node_stride();
  Index word = info.first_word;
  couplings.rows.for_each_run(node, [&](int block, Run run) {
    slots.from(word * slot_word_bytes, [&](const auto slot) {
      Index done = 0;
      couplings.for_each_element(block, run, [&](const KernelView<const int> columns) {
        const auto own = slot.part(done, columns.size());
        done += columns.size();
        if (stride == 1 && !info.skips) {
          for (Index j = 0; j < columns.size(); ++j) row(own(j)) = columns(j);
          return;
        }
        for (Index j = 0; j < columns.size(); ++j) {
          if (columns(j) != skipped) row(own(j) * stride) = column_dofs.dof(columns(j), 0);
        }
      });
    });
    word += couplings.words(block, run, slots.bytes());
  });
  for (int c = 1; c < places.components.count; ++c) {
    for (int slot = 0; slot < places.nodes; ++slot)
      row(places.dof(slot, c)) = row(places.dof(slot, 0)) + column_dofs.dof(0, c);
  }
}

template <class Exec, class MemorySpace>
void write_columns_by_threads(const Exec& exec, const PlanData<MemorySpace>& plan,
                              const RestrictionData<MemorySpace>& columns,
                              const RowSurvey<MemorySpace>& survey) {
  const Couplings couplings(plan.rows, columns, columns.nodes);
  const DofLayout row_dofs = plan.in_graph(plan.rows.dofs);
  const DofLayout column_dofs = plan.in_graph(columns.dofs);
  const KernelView<const RowInfo> rows = survey.rows;
  const RowMap row_map = plan.row_map;
  const KernelView entries = *plan.own_entries;
  const Slots slots(plan.slot_words, 1);
  const auto shape = TeamShape::of<Exec>(plan.machine, rows.size(), 1);
  launch_for(
      "tenon::plan::columns", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        Worker<Exec>(team, shape).for_each_item([&](int leader, bool active) {
          if (!active || !rows(leader).leads()) return;
          const RowInfo info = rows(leader);
          const auto row_of = [&](int node, int component) {
            return entries.part(row_map(row_dofs.dof(node, component)),
                                Index{info.length} * column_dofs.components.count);
          };
          const auto first = row_of(leader, 0);
          write_row(couplings, leader, info, slots.of_width(slot_bytes_of(info.size_class)),
                    column_dofs, first);
          for (int node = leader; node == leader || (node < rows.size() && rows(node).follows);
               ++node) {
            for (int c = node == leader ? 1 : 0; c < row_dofs.components.count; ++c) {
              const auto copy = row_of(node, c);
              for (Index k = 0; k < first.size(); ++k) copy(k) = first(k);
            }
          }
        });
      });
}

}  // namespace tenon::detail
