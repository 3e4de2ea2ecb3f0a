#pragma once

#include <tenon/sparse/detail/find_slots.hpp>
#include <tenon/sparse/detail/row_tasks.hpp>
#include <tenon/sparse/detail/write_graph.hpp>

namespace tenon::detail {

/// Returns the number of element-matrix entries, which bounds the nonzeros.
template <class MemorySpace>
double check_same_elements(const RestrictionData<MemorySpace>& rows,
                           const RestrictionData<MemorySpace>& columns) {
  if (rows.blocks.size() != columns.blocks.size()) {
    fail("AssemblyPlan: the rows have ", rows.blocks.size(), " element blocks and the columns ",
         columns.blocks.size(), "; both must describe the same elements");
  }
  double entries = 0;
  for (int b = 0; b < static_cast<int>(rows.blocks.size()); ++b) {
    if (rows.blocks[b].elements != columns.blocks[b].elements) {
      fail("AssemblyPlan: in block ", b, " the rows have ", rows.blocks[b].elements,
           " elements and the columns ", columns.blocks[b].elements,
           "; both must describe the same elements");
    }
    entries += static_cast<double>(rows.blocks[b].elements) * rows.local_dofs(b).size() *
               columns.local_dofs(b).size();
  }
  return entries;
}

template <class Offset, class Exec, class MemorySpace>
PlanData<Offset, MemorySpace> build_plan(const Exec& exec, const Machine& machine,
                                         const RestrictionData<MemorySpace>& rows,
                                         const RestrictionData<MemorySpace>& columns) {
  const ProfilingRegion region("tenon::AssemblyPlan");
  const double element_entries = check_same_elements(rows, columns);
  PlanData<Offset, MemorySpace> plan{machine, rows, columns, {}, {}, {}, {}};
  const Couplings couplings(rows, columns);
  const auto survey = survey_rows(exec, rows, columns);
  plan.row_map =
      allocate<Offset*, MemorySpace>(exec, "tenon::plan::row_map", Index{rows.dofs.size()} + 1);
  const auto leaders = allocate<int*, MemorySpace>(exec, "tenon::plan::leaders", rows.dofs.nodes);

  if (element_entries > static_cast<double>(max_nonzeros<Offset>)) {
    // The offsets might overflow. Count first, so that a refusal comes before the large arrays.
    find_slots(exec, machine, couplings, survey, leaders, plan.slot_words);
    write_row_map(exec, survey, plan);
  }
  constexpr Index max_slot_words = std::numeric_limits<std::uint32_t>::max();
  if (survey.slot_words > max_slot_words) {
    fail("AssemblyPlan: overflow: the plan needs ", survey.slot_words * slot_word_bytes,
         " bytes of slots, and can address ", max_slot_words * slot_word_bytes);
  }
  plan.slot_words =
      allocate<std::uint64_t*, MemorySpace>(exec, "tenon::plan::slots", survey.slot_words);
  find_slots(exec, machine, couplings, survey, leaders, plan.slot_words);
  plan.classes = list_classes(exec, rows, columns, survey);
  plan.entries =
      allocate<int*, MemorySpace>(exec, "tenon::plan::columns", write_row_map(exec, survey, plan));
  for (const auto& row_class : plan.classes) write_columns(exec, plan, row_class);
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
