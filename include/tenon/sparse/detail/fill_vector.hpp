// Sums the element vectors of a batch or a workset, by the tasks that sum its matrices.
#pragma once

#include <tenon/restriction/detail/sum_at_nodes.hpp>
#include <tenon/sparse/detail/plan_data.hpp>

namespace tenon::detail {

template <class Scalar, class Exec>
void set_to_zero(const Exec& exec, const StridedView<Scalar>& values) {
  if (values.empty()) return;
  launch_for(
      "tenon::fill::zero", range(exec, values.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = Scalar{}; });
}

/// Throws if a block's vectors would be lost, since rows that meet no column have no task.
template <class MemorySpace>
void require_tasks(const char* caller, const PlanData<MemorySpace>& plan) {
  for (std::size_t b = 0; b < plan.rows.blocks.size(); ++b) {
    const BlockShape& rows = plan.rows.blocks[b];
    if (rows.end_position() > rows.first_position && plan.columns.blocks[b].nodes_per_element == 0)
      fail(caller, ": block ", b, " has no columns; sum its vectors with assemble_vector");
  }
}

template <class Scalar>
void require_own_vector(const char* caller, const KernelView<Scalar>& values,
                        const StridedView<Scalar>& vector) {
  if (overlap(values, memory_of(vector)))
    fail(caller, ": the vector lies within a matrix's values; give it memory of its own");
}

struct NodesOfTasks {
  KernelView<const RowTask> tasks;

  Index size() const { return tasks.size(); }

  KOKKOS_FORCEINLINE_FUNCTION NodeRun operator()(const RestrictionView& /*map*/, int number) const {
    const RowTask task = tasks(number);
    return {task.node, {task.begin, task.end()}};
  }
};

template <class Terms>
using VectorInputs = SumInputs<NodesOfTasks, NodeTerms<Terms, 1>>;

/// Continues the sums in `vector` for one class of rows. The terms are those of `count` elements,
/// from the class's first on.
template <class MemorySpace, class Terms, class Scalar>
VectorInputs<Terms> vector_inputs(const PlanData<MemorySpace>& plan,
                                  const RowClass<MemorySpace>& rows, int count, const Terms& terms,
                                  const StridedView<Scalar>& vector) {
  BlockShape shape = plan.rows.blocks[rows.block].from(rows.first_element);
  shape.elements = count;
  return {{vector.empty() ? KernelView<const RowTask>() : KernelView<const RowTask>(rows.tasks)},
          {plan.machine, plan.rows, rows.block, shape, {&terms, 1}},
          plan.rows.dofs,
          vector,
          Update::add};
}

/// Whether each dof of a class gets a wave. The first class of rows holds the ordinary nodes, even
/// if it has a few small hubs too.
template <class MemorySpace, class Inputs>
bool sums_by_waves(const Machine& machine, const RowClass<MemorySpace>& rows,
                   const Inputs& inputs) {
  return rows.slot_bytes > 1 && is_hub(rows.connectivity) &&
         can_sum_in_scratch(machine, inputs.terms);
}

template <class Exec, class MemorySpace, class Terms>
void add_element_vectors(const Exec& exec, const Machine& machine,
                         const RowClass<MemorySpace>& rows, const VectorInputs<Terms>& inputs) {
  if (inputs.size() > 0 && sums_by_waves(machine, rows, inputs))
    return sum_in_scratch(exec, machine, inputs, machine.wave_width, rows.connectivity);
  sum_in_registers(exec, machine, inputs);
}

extern template void add_element_vectors(const DefaultExec&, const Machine&,
                                         const RowClass<DefaultMemory>&,
                                         const VectorInputs<StoredTerms<double, 2>>&);

}  // namespace tenon::detail
