// Assembly from the caller's own loop, one range of elements after another.
#pragma once

#include <tenon/sparse/assembly_plan.hpp>
#include <tenon/sparse/detail/workset_order.hpp>

namespace tenon {

/// One assembly of a matrix, a vector or both. At any time they hold the worksets that have been
/// added, so there is nothing to close. It does not own them.
template <class Scalar, class Exec, class MemorySpace, bool HasMatrix, bool HasVector>
class WorksetSum {
 public:
  /// @private
  WorksetSum(const Exec& exec, detail::WorksetCursor<MemorySpace> cursor,
             const KernelView<Scalar>& values, const detail::StridedView<Scalar>& vector)
      : exec_(exec), cursor_(std::move(cursor)), values_(values), vector_(vector) {}

  /// `sources` are the workset's element matrices `K(e, i, j)`, its element vectors `f(e, i)`, or
  /// both, as the sum was started. Their element e is `workset.first + e`. Each is a View, a
  /// DynRankView or a functor, and may have room for more elements.
  ///
  /// A workset that comes out of order throws an Error, and changes nothing. The call allocates no
  /// View and does not wait.
  template <class... Sources>
  void add(const Workset& workset, const Sources&... sources) {
    constexpr bool fits = sizeof...(Sources) == int{HasMatrix} + int{HasVector};
    static_assert(fits,
                  "Tenon: a workset adds element matrices if its sum has a matrix, and then "
                  "element vectors if it has a vector.");
    const detail::ProfilingRegion region("tenon::WorksetSum::add");
    if constexpr (fits) add_batch(cursor_.find(workset), sources...);
    cursor_.pass(workset);
  }

 private:
  using Batch = detail::Batch<MemorySpace>;

  template <class Source>
  void add_batch(const Batch& batch, const Source& source) const {
    cursor_.template check<Exec, Scalar, HasMatrix ? 3 : 2>(batch, source);
    if constexpr (HasMatrix) {
      add_matrices(batch, source);
    } else {
      add_vectors(batch, source);
    }
  }

  template <class Matrices, class Vectors>
  void add_batch(const Batch& batch, const Matrices& K, const Vectors& f) const {
    cursor_.template check<Exec, Scalar, 3>(batch, K);
    cursor_.template check<Exec, Scalar, 2>(batch, f);
    if constexpr (detail::IsArray<Matrices> && detail::IsArray<Vectors>) {
      for (const auto& rows : batch.classes) {
        detail::fill_class<Scalar>(exec_, cursor_.plan(), rows, detail::strided<const Scalar, 3>(K),
                                   values_, Update::add,
                                   {detail::strided<const Scalar, 2>(f), vector_});
      }
    } else {
      add_matrices(batch, K);
      add_vectors(batch, f);
    }
  }

  template <class Matrices>
  void add_matrices(const Batch& batch, const Matrices& K) const {
    for (const auto& rows : batch.classes)
      detail::fill_class_from(exec_, cursor_.plan(), rows, K, values_, Update::add);
  }

  template <class Vectors>
  void add_vectors(const Batch& batch, const Vectors& f) const {
    const auto terms = detail::terms_of<Scalar, 2>(f);
    for (const auto& rows : batch.classes) {
      detail::add_element_vectors(
          exec_, cursor_.plan().machine, rows,
          detail::vector_inputs(cursor_.plan(), rows, batch.count, terms, vector_));
    }
  }

  Exec exec_;
  detail::WorksetCursor<MemorySpace> cursor_;
  KernelView<Scalar> values_;
  detail::StridedView<Scalar> vector_;
};

/// A plan's elements, cut into the ranges that the caller computes at a time. Adding them in turn
/// gives the bits of a whole fill. Copies share their arrays.
template <class MemorySpace = DefaultMemory>
class Worksets {
 public:
  /// Cuts each block every `size` elements.
  template <class Exec, class Offset>
  Worksets(const Exec& exec, const AssemblyPlan<Offset, MemorySpace>& plan, int size)
      : Worksets(exec, plan, every(size, detail::data_of(plan).rows.blocks)) {}

  /// Any ranges that ascend, by block and then by element. They may leave elements out.
  template <class Exec, class Offset>
  Worksets(const Exec& exec, const AssemblyPlan<Offset, MemorySpace>& plan,
           const std::vector<Workset>& worksets) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the plan's memory space.");
    const detail::ProfilingRegion region("tenon::Worksets");
    detail::WorksetsData<MemorySpace> data{detail::data_of(plan), worksets};
    detail::check_worksets(worksets, data.plan.rows.blocks);
    data.batches = detail::split_into_batches(exec, data.plan, worksets);
    for (const Workset& workset : worksets) data.longest = std::max(data.longest, workset.count);
    data_ = std::make_shared<detail::WorksetsData<MemorySpace>>(std::move(data));
  }

  std::size_t size() const { return data_->worksets.size(); }
  auto begin() const { return data_->worksets.begin(); }
  auto end() const { return data_->worksets.end(); }

  /// Sets `matrix` to zero, unless `update` adds, and returns a WorksetSum that runs on `exec`.
  /// `matrix` is whatever AssemblyPlan::fill takes.
  template <class Exec, class Matrix>
  [[nodiscard]] auto start(const Exec& exec, const Matrix& matrix,
                           Update update = Update::overwrite) const {
    return open<true, false>(exec, detail::checked_values(exec, caller, data_->plan, matrix), {},
                             update);
  }

  /// The same with a vector too, which is whatever `assemble_vector` takes. It has the numbering of
  /// the rows.
  template <class Exec, class Matrix, detail::IsArray Vector>
  [[nodiscard]] auto start(const Exec& exec, const Matrix& matrix, const Vector& vector,
                           Update update = Update::overwrite) const {
    const auto values = detail::checked_values(exec, caller, data_->plan, matrix);
    using Value = std::remove_pointer_t<decltype(values.data())>;
    return open<true, true>(exec, values,
                            detail::checked_vector<Value, Exec>(caller, data_->plan.rows, vector),
                            update);
  }

  /// The same with the vector alone.
  template <class Exec, class Vector>
  [[nodiscard]] auto start_vector(const Exec& exec, const Vector& vector,
                                  Update update = Update::overwrite) const {
    using Value = typename Vector::non_const_value_type;
    return open<false, true>(exec, KernelView<Value>(),
                             detail::checked_vector<Value, Exec>(caller, data_->plan.rows, vector),
                             update);
  }

 private:
  static constexpr const char* caller = "Worksets::start";

  template <bool HasMatrix, bool HasVector, class Exec, class Scalar>
  auto open(const Exec& exec, const KernelView<Scalar>& values,
            const detail::StridedView<Scalar>& vector, Update update) const {
    if (HasVector) detail::require_tasks(caller, data_->plan);
    detail::require_own_vector(caller, values, vector);
    if (update == Update::overwrite) {
      detail::set_to_zero<Scalar>(exec, values);
      detail::set_to_zero(exec, vector);
    }
    return WorksetSum<Scalar, Exec, MemorySpace, HasMatrix, HasVector>(
        exec, detail::WorksetCursor(data_), values, vector);
  }

  static std::vector<Workset> every(int size, const std::vector<detail::BlockShape>& blocks) {
    if (size < 1) detail::fail("Worksets: the size is ", size, "; it must be at least 1");
    std::vector<Workset> worksets;
    for (int b = 0; b < std::ssize(blocks); ++b)
      detail::cut_block(b, blocks[b].elements, size, worksets);
    return worksets;
  }

  std::shared_ptr<const detail::WorksetsData<MemorySpace>> data_;
};

}  // namespace tenon
