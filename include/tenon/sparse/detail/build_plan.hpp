// A plan that makes its own graph.
#pragma once

#include <tenon/sparse/detail/find_slots.hpp>
#include <tenon/sparse/detail/row_tasks.hpp>
#include <tenon/sparse/detail/write_graph.hpp>

namespace tenon::detail {

template <class Offset, class Exec, class MemorySpace>
PlanData<Offset, MemorySpace> build_plan(const Exec& exec, const Machine& machine,
                                         const RestrictionData<MemorySpace>& rows,
                                         const RestrictionData<MemorySpace>& columns) {
  const ProfilingRegion region("tenon::AssemblyPlan");
  const double element_entries = check_same_elements(rows, columns);
  PlanData<Offset, MemorySpace> plan{machine, rows, columns, columns.dofs.size()};
  const Couplings couplings(rows, columns, columns.nodes);
  const auto survey = survey_rows(exec, rows, columns);
  const auto row_map =
      allocate<Offset*, MemorySpace>(exec, "tenon::plan::row_map", Index{rows.dofs.size()} + 1);
  plan.row_map = row_map;
  const auto leaders = allocate<int*, MemorySpace>(exec, "tenon::plan::leaders", rows.dofs.nodes);

  if (element_entries > static_cast<double>(max_nonzeros<Offset>)) {
    // The offsets might overflow. Count first, so that a refusal comes before the large arrays.
    find_slots(exec, machine, couplings, survey, leaders, plan.slot_words);
    write_row_map(exec, survey, plan, row_map);
  }
  plan.slot_words = allocate_slots(exec, survey);
  find_slots(exec, machine, couplings, survey, leaders, plan.slot_words);
  plan.classes = list_classes(exec, rows, columns, survey);
  plan.nonzeros = write_row_map(exec, survey, plan, row_map);
  plan.own_entries = allocate<int*, MemorySpace>(exec, "tenon::plan::columns", plan.nonzeros);
  plan.entries_address = plan.own_entries->data();
  write_columns(exec, plan, columns, survey);
  fence(exec, "tenon::plan::ready");
  return plan;
}

extern template PlanData<int, DefaultMemory> build_plan(const DefaultExec&, const Machine&,
                                                        const RestrictionData<DefaultMemory>&,
                                                        const RestrictionData<DefaultMemory>&);
extern template PlanData<std::int64_t, DefaultMemory> build_plan(
    const DefaultExec&, const Machine&, const RestrictionData<DefaultMemory>&,
    const RestrictionData<DefaultMemory>&);

}  // namespace tenon::detail
