// A fill in batches: compute some elements into the workspace, add them to their rows, and go on.
#pragma once

#include <array>
#include <tenon/restriction/detail/block_sources.hpp>
#include <tenon/sparse/detail/compute_by_teams.hpp>
#include <tenon/sparse/detail/compute_by_threads.hpp>
#include <tenon/sparse/detail/fill_class.hpp>
#include <tenon/sparse/detail/split_into_batches.hpp>

namespace tenon::detail {

template <class Scalar, class MemorySpace>
struct BatchesData {
  PlanData<MemorySpace> plan;
  std::vector<Batch<MemorySpace>> batches;
  /// The most matrices that one fill may have.
  int matrices;
  /// A batch's matrices, then its vectors.
  Array<Scalar*, MemorySpace> workspace;
};

/// Each batch starts at a multiple of `unit` elements.
template <class Scalar, class Exec, class MemorySpace>
BatchesData<Scalar, MemorySpace> plan_batches(const Exec& exec, const PlanData<MemorySpace>& plan,
                                              int matrices, Index max_bytes, Index unit = 1) {
  static_assert(can_access<Exec, MemorySpace>,
                "Tenon: the execution space cannot reach the plan's memory space.");
  const ProfilingRegion region("tenon::BatchedFill");
  if (matrices < 1) fail("BatchedFill: the MatrixCount is ", matrices, "; it must be at least 1");
  const Index room = max_bytes / Index{sizeof(Scalar)};
  std::vector<Workset> ranges;
  Index size = 0;
  for (int b = 0; b < static_cast<int>(plan.rows.blocks.size()); ++b) {
    const Index elements = plan.rows.blocks[b].elements;
    const Index each = Index{plan.rows.local_dofs(b).size()} *
                       (Index{matrices} * plan.columns.local_dofs(b).size() + 1);
    if (elements > 0 && each * unit > room) {
      fail("BatchedFill: a workspace of ", max_bytes, " bytes is too small; one element of block ",
           b, " needs ", each * Index{sizeof(Scalar)});
    }
    // The fewest batches that fit, all of about one size.
    const Index units = divide_up(elements, unit);
    const Index batches = each > 0 && elements > 0 ? divide_up(units, room / (each * unit)) : 1;
    const Index longest = min(elements, divide_up(units, batches) * unit);
    cut_block(b, static_cast<int>(elements), static_cast<int>(longest), ranges);
    size = max(size, longest * each);
  }
  BatchesData<Scalar, MemorySpace> data{
      plan, split_into_batches(exec, plan, ranges), matrices,
      allocate<Scalar*, MemorySpace>(exec, "tenon::batches::workspace", size)};
  fence(exec, "tenon::batches::ready");
  return data;
}

template <int Matrices, bool WithVector, class Scalar, class MemorySpace>
BatchOutput<Scalar, Matrices, WithVector> output_of(const BatchesData<Scalar, MemorySpace>& data,
                                                    const Workset& batch) {
  const int rows = data.plan.rows.local_dofs(batch.block).size();
  const int columns = data.plan.columns.local_dofs(batch.block).size();
  const KernelView workspace = data.workspace;
  const Index all_rows = Index{batch.count} * rows;
  const Index entries = Matrices * all_rows * columns;
  return {batch.first,
          batch.count,
          rows,
          columns,
          workspace.part(0, entries),
          workspace.part(entries, WithVector ? all_rows : 0)};
}

/// Throws if two of the matrices that one fill writes have values in common.
template <class Scalar, std::size_t Matrices>
void require_apart(const std::array<KernelView<Scalar>, Matrices>& values) {
  for (std::size_t a = 0; a < Matrices; ++a) {
    for (std::size_t b = a + 1; b < Matrices; ++b) {
      if (overlap(values[a], values[b])) {
        fail("BatchedFill::fill: matrices ", a, " and ", b,
             " share their values, as a copy of a matrix does; give each its own");
      }
    }
  }
}

template <bool WithVector, class Exec, class Scalar, class MemorySpace, class Functors,
          std::size_t Matrices>
void fill_batches(const Exec& exec, const BatchesData<Scalar, MemorySpace>& data,
                  const Functors& functors, const std::array<KernelView<Scalar>, Matrices>& values,
                  const StridedView<Scalar>& vector, Update update) {
  constexpr const char* caller = "BatchedFill::fill";
  constexpr int count = Matrices;
  const ProfilingRegion region("tenon::BatchedFill::fill");
  const PlanData<MemorySpace>& plan = data.plan;
  if (count > data.matrices) {
    fail(caller, ": there are ", count, " matrices, but the workspace is for ", data.matrices,
         "; make the BatchedFill with MatrixCount{", count, "}");
  }
  require_apart(values);
  for (const KernelView<Scalar>& own : values) require_own_vector(caller, own, vector);
  check_source_count(caller, functors, plan.rows.blocks.size());
  if (WithVector) require_tasks(caller, plan);
  // An empty batch launches nothing, but bad options throw before any output has changed.
  for_each_source(functors, [&](int /*block*/, const auto& functor) {
    compute_elements(exec, plan.machine, functor, BatchOutput<Scalar, count, WithVector>{});
  });

  if (update == Update::overwrite) {
    for (const KernelView<Scalar>& own : values) zero_idle_rows(exec, plan, own);
    set_to_zero(exec, vector);
  }
  auto batch = data.batches.begin();
  for_each_source(functors, [&](int block, const auto& functor) {
    for (; batch != data.batches.end() && batch->block == block; ++batch) {
      const auto out = output_of<count, WithVector>(data, *batch);
      compute_elements(exec, plan.machine, functor, out);
      ElementLoads<Scalar> loads;
      if constexpr (WithVector) loads = {out.vectors.reshape(out.elements, out.rows), vector};
      for (int m = 0; m < count; ++m) {
        const auto matrices = out.all(m).reshape(out.elements, out.rows, out.columns);
        for (const auto& rows : batch->classes)
          fill_class<Scalar>(exec, plan, rows, matrices, values[m], update, loads);
        loads = {};
      }
    }
  });
}

}  // namespace tenon::detail
