// The last step of a plan: the CSR row map and columns, with the components spelled out
// unless the format is block CSR.
#pragma once

#include <tenon/sparse/detail/columns_by_threads.hpp>

namespace tenon::detail {

/// Returns the number of nonzeros, or throws if the row map's type cannot hold it.
template <class Exec, class MemorySpace>
Index write_row_map(const Exec& exec, const RowSurvey<MemorySpace>& survey,
                    const PlanData<MemorySpace>& plan) {
  const KernelView rows = survey.rows;
  const RowMap row_map = plan.row_map;
  const DofLayout dofs = plan.in_graph(plan.rows.dofs);
  const Index column_components = plan.in_graph(plan.columns.components).count;
  const Index entries = lay_out(
      "tenon::plan::row_map", exec, Index{dofs.size()} + 1,
      KOKKOS_LAMBDA(Index row) {
        return row < dofs.size() ? rows(dofs.node(static_cast<int>(row))).length * column_components
                                 : 0;
      },
      KOKKOS_LAMBDA(Index row, Index before, Index) { row_map.set(row, before); });
  const Index nonzeros = entries * plan.block_values();
  if (nonzeros > row_map.largest_offset()) {
    fail("AssemblyPlan: overflow: the matrix has ", nonzeros, " nonzeros, but ", row_map.bits(),
         "-bit offsets hold at most ", row_map.largest_offset(),
         "; use AssemblyPlan<std::int64_t>");
  }
  return nonzeros;
}

struct Placed {
  int node;
  int slot;
};

/// Sends each candidate to its slot. Repeated candidates store the same value in the same place.
template <class Exec, class MemorySpace>
void write_columns_by_lanes(const Exec& exec, const PlanData<MemorySpace>& plan,
                            const RestrictionData<MemorySpace>& columns,
                            const RowClass<MemorySpace>& row_class) {
  const Couplings couplings(plan.rows, columns, columns.nodes);
  const BlockShape row_block = plan.rows.blocks[row_class.block];
  const BlockShape column_block = plan.columns.blocks[row_class.block];
  const DofLayout row_dofs = plan.in_graph(plan.rows.dofs);
  const DofLayout column_dofs = plan.in_graph(columns.dofs);
  const KernelView<const RowTask> tasks = row_class.tasks;
  const RowMap row_map = plan.row_map;
  const KernelView entries = *plan.own_entries;
  const Slots slots(plan.slot_words, row_class.slot_bytes);
  const Divisor by_components(column_dofs.components.count);
  // On an H100, whole waves cost 5% of the pattern for hex Q1, and save 23% for elasticity.
  constexpr int short_row = 64;
  constexpr int short_row_lanes = 16;
  const Index longest = Index{row_class.longest} * column_dofs.components.count;
  const int lanes = longest > short_row ? plan.machine.wave_width : short_row_lanes;
  const auto shape = TeamShape::of<Exec>(plan.machine, tasks.extent(0), lanes);
  launch_for(
      "tenon::plan::columns", shape.template policy<latency_hiding_lanes>(exec),
      KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        worker.for_each_item([&](Index item, bool active) {
          if (!active) return;
          const RowTask task = tasks(item);
          const int candidates = static_cast<int>(task.count) * column_block.nodes_per_element;
          const RowSpan first_row = row_map.span(row_dofs.dof(task.node, 0));
          const DofLayout places{first_row.length / by_components, column_dofs.components};
          const bool scalar = row_dofs.components.count == 1 && places.components.count == 1;
          const auto write = [&](int /*t*/, const Placed& column) {
            if (column.node == skipped) return;
            if (scalar) {
              entries(first_row.begin + column.slot) = column.node;
              return;
            }
            TENON_NO_UNROLL
            for (int r = 0; r < row_dofs.components.count; ++r) {
              const auto row_begin = row_map(row_dofs.dof(task.node, r));
              TENON_NO_UNROLL
              for (int c = 0; c < places.components.count; ++c) {
                entries(row_begin + places.dof(column.slot, c)) = column_dofs.dof(column.node, c);
              }
            }
          };
          slots.from(task.first_byte(), [&](const auto& slot) {
            const auto read = [&](int t) {
              return Placed{couplings.candidate(row_block, column_block, task.begin, t),
                            static_cast<int>(slot(t))};
            };
            worker.lanes().share(candidates, read, write);
          });
        });
      });
}

template <class Exec, class MemorySpace>
void write_columns(const Exec& exec, const PlanData<MemorySpace>& plan,
                   const RestrictionData<MemorySpace>& columns,
                   const RowSurvey<MemorySpace>& survey) {
  if constexpr (runs_on_host<Exec>) {
    if (!plan.machine.lane_loops) return write_columns_by_threads(exec, plan, columns, survey);
  }
  for (const auto& row_class : plan.classes) write_columns_by_lanes(exec, plan, columns, row_class);
}

}  // namespace tenon::detail
