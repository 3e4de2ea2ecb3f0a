// The launches of a fill.
#pragma once

#include <tenon/sparse/detail/fill_by_lanes.hpp>
#include <tenon/sparse/detail/fill_by_threads.hpp>
#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

template <class Exec, class MemorySpace, class Job>
void run_job(const Exec& exec, const Machine& machine, const RowClass<MemorySpace>& row_class,
             const Job& job) {
  if constexpr (runs_on_host<Exec>) {
    if (!machine.lane_loops) return fill_by_threads(exec, machine, job);
  }
  fill_by_lanes(exec, machine, job, Index{row_class.longest} * job.local_columns.components.count,
                row_class.repeats);
}

/// Adds element matrices to one class of rows.
template <class Scalar, class Exec, class Offset, class MemorySpace>
void fill_class(const Exec& exec, const PlanData<Offset, MemorySpace>& plan,
                const RowClass<MemorySpace>& row_class,
                const StridedView<const Scalar, 3>& matrices, const KernelView<Scalar>& values,
                Update update) {
  run_job(exec, plan.machine, row_class,
          StoredJob<Scalar, Offset>({plan, row_class, values, update}, matrices));
}

template <class Scalar, class Exec, class Offset, class MemorySpace, class Accessor>
void fill_class_from_accessor(const Exec& exec, const PlanData<Offset, MemorySpace>& plan,
                              const RowClass<MemorySpace>& row_class, const Accessor& accessor,
                              const KernelView<Scalar>& values, Update update) {
  run_job(exec, plan.machine, row_class,
          AccessorJob<Scalar, Offset, Accessor>{{plan, row_class, values, update}, accessor});
}

/// What overwriting means for the rows that no class holds.
template <class Scalar, class Exec, class Offset, class MemorySpace>
void zero_idle_rows(const Exec& exec, const PlanData<Offset, MemorySpace>& plan,
                    const KernelView<Scalar>& values) {
  if (!plan.has_idle_rows) return;
  const Couplings couplings(plan.rows, plan.columns);
  const KernelView<const Offset> row_map = plan.row_map;
  launch_for(
      "tenon::fill::idle_rows", range(exec, plan.rows.dofs.size()), KOKKOS_LAMBDA(Index row) {
        if (couplings.candidates(static_cast<int>(row)) > 0) return;
        for (Offset k = row_map(row); k < row_map(row + 1); ++k) values(k) = Scalar{};
      });
}

extern template void fill_class(const DefaultExec&, const PlanData<int, DefaultMemory>&,
                                const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                                const KernelView<double>&, Update);
extern template void fill_class(const DefaultExec&, const PlanData<std::int64_t, DefaultMemory>&,
                                const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                                const KernelView<double>&, Update);

}  // namespace tenon::detail
