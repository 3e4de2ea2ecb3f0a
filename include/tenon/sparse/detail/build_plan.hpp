// A plan that makes its own graph.
#pragma once

#include <tenon/sparse/detail/find_slots.hpp>
#include <tenon/sparse/detail/row_tasks.hpp>
#include <tenon/sparse/detail/write_graph.hpp>

namespace tenon::detail {

/// Completes a `plan` that has its rows, its columns and an unset row map.
template <class Exec, class MemorySpace>
void make_graph(const Exec& exec, const RestrictionData<MemorySpace>& columns,
                PlanData<MemorySpace>& plan) {
  const RestrictionData<MemorySpace>& rows = plan.rows;
  const double element_entries = check_same_elements(rows, columns);
  check_format(plan.format, rows, columns);
  const Couplings couplings(rows, columns, columns.nodes);
  const auto survey = survey_rows(exec, rows, columns);
  const auto leaders = allocate<int*, MemorySpace>(exec, "tenon::plan::leaders", rows.dofs.nodes);

  if (element_entries > static_cast<double>(plan.row_map.largest_offset())) {
    // The offsets might overflow. Count first, so that a refusal comes before the large arrays.
    find_slots(exec, plan.machine, couplings, survey, leaders, plan.slot_words);
    write_row_map(exec, survey, plan);
  }
  plan.slot_words = allocate_slots(exec, survey);
  find_slots(exec, plan.machine, couplings, survey, leaders, plan.slot_words);
  plan.classes = list_classes(exec, rows, columns, survey);
  plan.nonzeros = write_row_map(exec, survey, plan);
  plan.own_entries = allocate<int*, MemorySpace>(exec, "tenon::plan::columns",
                                                 plan.nonzeros / plan.block_values());
  plan.entries_address = plan.own_entries->data();
  write_columns(exec, plan, columns, survey);
  fence(exec, "tenon::plan::ready");
}

extern template void make_graph(const DefaultExec&, const RestrictionData<DefaultMemory>&,
                                PlanData<DefaultMemory>&);

template <class Offset, class Exec, class MemorySpace>
PlanData<MemorySpace> build_plan(const Exec& exec, const Machine& machine,
                                 const RestrictionData<MemorySpace>& rows,
                                 const RestrictionData<MemorySpace>& columns, MatrixFormat format) {
  const ProfilingRegion region("tenon::AssemblyPlan");
  PlanData<MemorySpace> plan{machine, rows, columns, columns.dofs.size(), format};
  const auto row_map =
      std::make_shared<Array<const Offset*, MemorySpace>>(allocate<Offset*, MemorySpace>(
          exec, "tenon::plan::row_map", Index{plan.in_graph(rows.dofs).size()} + 1));
  plan.row_map = RowMap(*row_map);
  plan.row_map_owner = row_map;
  make_graph(exec, columns, plan);
  return plan;
}

}  // namespace tenon::detail
