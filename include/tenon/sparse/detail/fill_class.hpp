// The launches of a fill.
#pragma once

#include <tenon/restriction/detail/block_sources.hpp>
#include <tenon/sparse/detail/fill_by_lanes.hpp>
#include <tenon/sparse/detail/fill_by_threads.hpp>
#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

template <class Exec, class MemorySpace, class Inputs>
void run_fill(const Exec& exec, const Machine& machine, const RowClass<MemorySpace>& row_class,
              const Inputs& inputs) {
  if constexpr (runs_on_host<Exec>) {
    if (!machine.lane_loops) return fill_by_threads(exec, machine, inputs);
  }
  fill_by_lanes(exec, machine, inputs,
                Index{row_class.longest} * inputs.local_columns.components.count,
                row_class.repeats);
}

/// Element vectors, by (element, local dof), and the vector whose sums they continue.
template <class Scalar>
struct ElementLoads {
  StridedView<const Scalar, 2> local;
  StridedView<Scalar> global;
};

/// Adds element matrices to one class of rows, and any element vectors to its dofs.
template <class Scalar, class Exec, class MemorySpace>
void fill_class(const Exec& exec, const PlanData<MemorySpace>& plan,
                const RowClass<MemorySpace>& row_class,
                const StridedView<const Scalar, 3>& matrices, const KernelView<Scalar>& values,
                Update update, const ElementLoads<Scalar>& loads = {}) {
  const auto sums = vector_inputs(plan, row_class, static_cast<int>(loads.local.extent(0)),
                                  StoredTerms<Scalar, 2>(loads.local), loads.global);
  StoredInputs<Scalar> inputs({plan, row_class, values, update}, matrices, sums);
  if (!plan.machine.lane_loops || sums_by_waves(plan.machine, row_class, sums)) {
    add_element_vectors(exec, plan.machine, row_class, sums);
    inputs.vector.nodes = {};
  }
  run_fill(exec, plan.machine, row_class, inputs);
}

extern template void fill_class(const DefaultExec&, const PlanData<DefaultMemory>&,
                                const RowClass<DefaultMemory>&, const StridedView<const double, 3>&,
                                const KernelView<double>&, Update, const ElementLoads<double>&);

/// The matrices alone, from whatever a caller may pass: a View, a DynRankView or an accessor.
template <class Scalar, class Exec, class MemorySpace, class Source>
void fill_class_from(const Exec& exec, const PlanData<MemorySpace>& plan,
                     const RowClass<MemorySpace>& row_class, const Source& source,
                     const KernelView<Scalar>& values, Update update) {
  if constexpr (IsArray<Source>) {
    fill_class<Scalar>(exec, plan, row_class, strided<const Scalar, 3>(source), values, update);
  } else if constexpr (is_accessor<Source, Scalar, 3>) {
    run_fill(exec, plan.machine, row_class,
             AccessorInputs<Scalar, Source>{{plan, row_class, values, update}, source});
  }
}

/// What overwriting means for the rows that no class holds.
template <class Scalar, class Exec, class MemorySpace>
void zero_idle_rows(const Exec& exec, const PlanData<MemorySpace>& plan,
                    const KernelView<Scalar>& values) {
  if (!plan.has_idle_rows) return;
  const Couplings couplings(plan.rows, plan.columns);
  const RowMap row_map = plan.row_map;
  const DofLayout dofs = plan.in_graph(plan.rows.dofs);
  const Index each = plan.block_values();
  launch_for(
      "tenon::fill::idle_rows", range(exec, dofs.size()), KOKKOS_LAMBDA(Index row) {
        if (couplings.candidates(dofs.node(static_cast<int>(row))) > 0) return;
        for (Index k = row_map(row) * each; k < row_map(row + 1) * each; ++k) values(k) = Scalar{};
      });
}

}  // namespace tenon::detail
