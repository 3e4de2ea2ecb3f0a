// A fill in batches: compute some elements into the workspace, add them to their rows, and go on.
#pragma once

#include <tenon/sparse/detail/block_sources.hpp>
#include <tenon/sparse/detail/compute_by_teams.hpp>
#include <tenon/sparse/detail/compute_by_threads.hpp>
#include <tenon/sparse/detail/fill_class.hpp>
#include <tenon/sparse/detail/fill_vector.hpp>
#include <tenon/sparse/detail/split_into_batches.hpp>

namespace tenon::detail {

template <class Scalar, class Offset, class MemorySpace>
struct BatchesData {
  PlanData<Offset, MemorySpace> plan;
  std::vector<Batch<MemorySpace>> batches;
  /// A batch's matrices, then its vectors.
  Array<Scalar*, MemorySpace> workspace;
};

/// Each batch starts at a multiple of `unit` elements.
template <class Scalar, class Exec, class Offset, class MemorySpace>
BatchesData<Scalar, Offset, MemorySpace> plan_batches(const Exec& exec,
                                                      const PlanData<Offset, MemorySpace>& plan,
                                                      Index max_bytes, Index unit = 1) {
  static_assert(can_access<Exec, MemorySpace>,
                "Tenon: the execution space cannot reach the plan's memory space.");
  const Index room = max_bytes / Index{sizeof(Scalar)};
  std::vector<int> batch_elements;
  Index size = 0;
  for (int b = 0; b < static_cast<int>(plan.rows.blocks.size()); ++b) {
    const Index elements = plan.rows.blocks[b].elements;
    const Index each =
        Index{plan.rows.local_dofs(b).size()} * (plan.columns.local_dofs(b).size() + 1);
    if (elements > 0 && each * unit > room) {
      fail("BatchedFill: a workspace of ", max_bytes, " bytes is too small; one element of block ",
           b, " needs ", each * Index{sizeof(Scalar)});
    }
    // The fewest batches that fit, all of about one size.
    const Index units = divide_up(elements, unit);
    const Index batches = each > 0 && elements > 0 ? divide_up(units, room / (each * unit)) : 1;
    batch_elements.push_back(static_cast<int>(min(elements, divide_up(units, batches) * unit)));
    size = max(size, batch_elements.back() * each);
  }
  BatchesData<Scalar, Offset, MemorySpace> data{
      plan, split_into_batches(exec, plan.rows, plan.columns, plan.classes, batch_elements),
      allocate<Scalar*, MemorySpace>(exec, "tenon::batches::workspace", size)};
  fence(exec, "tenon::batches::ready");
  return data;
}

template <bool WithVector, class Scalar, class Offset, class MemorySpace>
BatchOutput<Scalar, WithVector> output_of(const BatchesData<Scalar, Offset, MemorySpace>& data,
                                          const Batch<MemorySpace>& batch) {
  const int rows = data.plan.rows.local_dofs(batch.block).size();
  const int columns = data.plan.columns.local_dofs(batch.block).size();
  const KernelView workspace = data.workspace;
  const Index all_rows = Index{batch.elements} * rows;
  return {batch.first_element,
          batch.elements,
          rows,
          columns,
          workspace.part(0, all_rows * columns),
          workspace.part(all_rows * columns, WithVector ? all_rows : 0)};
}

template <bool WithVector, class Exec, class Scalar, class Offset, class MemorySpace,
          class Functors>
void fill_batches(const Exec& exec, const BatchesData<Scalar, Offset, MemorySpace>& data,
                  const Functors& functors, const KernelView<Scalar>& values,
                  const StridedView<Scalar>& vector, Update update) {
  const ProfilingRegion region("tenon::BatchedFill::fill");
  const PlanData<Offset, MemorySpace>& plan = data.plan;
  check_source_count("BatchedFill::fill", functors, plan.rows.blocks.size());
  for_each_source(functors, [&](int block, const auto& functor) {
    // An empty batch launches nothing, but bad options throw before any output has changed.
    compute_elements(exec, plan.machine, functor, BatchOutput<Scalar, WithVector>{});
    const BlockShape& rows = plan.rows.blocks[block];
    if (WithVector && rows.end_position() > rows.first_position &&
        plan.columns.blocks[block].nodes_per_element == 0) {
      fail("BatchedFill::fill: block ", block,
           " has no columns; sum its vectors with assemble_vector");
    }
  });

  if (update == Update::overwrite) {
    zero_idle_rows(exec, plan, values);
    zero_vector(exec, vector);
  }
  auto batch = data.batches.begin();
  for_each_source(functors, [&](int block, const auto& functor) {
    for (; batch != data.batches.end() && batch->block == block; ++batch) {
      const auto out = output_of<WithVector>(data, *batch);
      compute_elements(exec, plan.machine, functor, out);
      for (const auto& rows : batch->classes) {
        fill_class<Scalar>(exec, plan, rows,
                           out.matrices.reshape(out.elements, out.rows, out.columns), values,
                           update);
        if constexpr (WithVector) {
          add_element_vectors<Scalar>(exec, plan.rows, rows,
                                      out.vectors.reshape(out.elements, out.rows), vector);
        }
      }
    }
  });
}

}  // namespace tenon::detail
