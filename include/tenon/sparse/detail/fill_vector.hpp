// Sums a batch's element vectors, by the tasks that sum its matrices.
#pragma once

#include <tenon/restriction/detail/vector_kernels.hpp>
#include <tenon/sparse/detail/plan_data.hpp>

namespace tenon::detail {

template <class Scalar, class Exec>
void zero_vector(const Exec& exec, const StridedView<Scalar>& vector) {
  if (vector.empty()) return;
  launch_for(
      "tenon::fill::zero_vector", range(exec, vector.size()),
      KOKKOS_LAMBDA(Index i) { vector(i) = Scalar{}; });
}

/// Continues the sums in `vector`. `local` is (element of the batch, local dof).
template <class Scalar, class Exec, class MemorySpace>
void add_element_vectors(const Exec& exec, const RestrictionData<MemorySpace>& rows,
                         const RowClass<MemorySpace>& row_class,
                         const KernelView<const Scalar, 2>& local,
                         const StridedView<Scalar>& vector) {
  const RestrictionView map(rows);
  const BlockShape block = rows.blocks[row_class.block].from(row_class.first_element);
  const DofLayout dofs = rows.dofs;
  const DofLayout local_dofs = rows.local_dofs(row_class.block);
  const KernelView<const RowTask> tasks = row_class.tasks;
  launch_for(
      "tenon::fill::vector", range(exec, tasks.size()), KOKKOS_LAMBDA(Index t) {
        const RowTask task = tasks(t);
        const Run run{task.begin, task.end()};
        for (int c = 0; c < dofs.components.count; ++c) {
          Scalar& sum = vector(dofs.dof(task.node, c));
          sum = continue_sum(sum, map, run, block, local_dofs, c, local);
        }
      });
}

}  // namespace tenon::detail
