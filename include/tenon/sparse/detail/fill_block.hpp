#pragma once

#include <tenon/sparse/detail/fill_by_lanes.hpp>
#include <tenon/sparse/detail/fill_by_threads.hpp>

namespace tenon::detail {

/// Adds one block's element matrices to `values`, with one launch for each class of rows.
template <class Scalar, class Exec, class Offset, class MemorySpace>
void fill_block(const Exec& exec, const PlanData<Offset, MemorySpace>& plan, int block,
                const StridedView<const Scalar, 3>& matrices, const KernelView<Scalar>& values,
                Update update) {
  for (const auto& row_class : plan.classes) {
    if (row_class.block != block) continue;
    const FillJob<Scalar, Offset> job(plan, row_class, matrices, values, update);
    if constexpr (runs_on_host<Exec>) {
      if (!plan.machine.lane_loops) {
        fill_by_threads(exec, plan.machine, job);
        continue;
      }
    }
    fill_by_lanes(exec, plan.machine, job,
                  Index{row_class.longest} * plan.columns.dofs.components.count, row_class.repeats);
  }
}

extern template void fill_block(const DefaultExec&, const PlanData<int, DefaultMemory>&, int,
                                const StridedView<const double, 3>&, const KernelView<double>&,
                                Update);
extern template void fill_block(const DefaultExec&, const PlanData<std::int64_t, DefaultMemory>&,
                                int, const StridedView<const double, 3>&, const KernelView<double>&,
                                Update);

}  // namespace tenon::detail
