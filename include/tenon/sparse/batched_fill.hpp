// Matrices from a functor that computes one element.
#pragma once

#include <tenon/sparse/assembly_plan.hpp>
#include <tenon/sparse/detail/fill_batches.hpp>
#include <tenon/sparse/element_functor.hpp>

namespace tenon {

/// How many matrices an element functor computes at once.
struct MatrixCount {
  int count = 1;
};

/// Fills a matrix from a functor that computes one element, with no stored element matrices. The
/// elements pass through a workspace in batches, whose size never changes the bits.
///
/// Copies share the workspace, so two fills that may overlap each need an object of their own.
template <class Scalar = double, class Offset = int, class MemorySpace = DefaultMemory>
class BatchedFill {
 public:
  static constexpr std::int64_t default_workspace_bytes = std::int64_t{256} << 20;

  /// Throws an Error if `max_workspace_bytes` cannot hold one element's matrix and vector.
  template <class Exec>
  BatchedFill(const Exec& exec, const AssemblyPlan<Offset, MemorySpace>& plan,
              std::int64_t max_workspace_bytes = default_workspace_bytes)
      : BatchedFill(exec, plan, MatrixCount{1}, max_workspace_bytes) {}

  /// For fills of up to `matrices.count` matrices, which all share the workspace.
  template <class Exec>
  BatchedFill(const Exec& exec, const AssemblyPlan<Offset, MemorySpace>& plan, MatrixCount matrices,
              std::int64_t max_workspace_bytes = default_workspace_bytes)
      : data_(detail::plan_batches<Scalar>(exec, detail::data_of(plan), matrices.count,
                                           max_workspace_bytes)) {}

  std::int64_t num_batches() const { return std::ssize(data_.batches); }
  std::int64_t workspace_bytes() const {
    return static_cast<std::int64_t>(data_.workspace.size() * sizeof(Scalar));
  }

  /// Calls `element(e, K)` once for each element, and sums the results as AssemblyPlan::fill does.
  /// `PerTeam{element}` calls `element(team, e, K)`. With several blocks, pass a std::array,
  /// std::vector or std::tuple of one functor for each. The call allocates nothing and does not
  /// wait.
  ///
  /// `matrix` may be a std::tuple or a std::array of several. The functor then takes one
  /// LocalMatrix for each.
  template <class Exec, class Functors, class Matrix>
  void fill(const Exec& exec, const Functors& element, const Matrix& matrix,
            Update update = Update::overwrite) const {
    detail::fill_batches<false>(exec, data_, element, values(exec, matrix), {}, update);
  }

  /// The same with `element(e, K, f)`. Each `f` is summed into `vector`, by the rows' numbering.
  template <class Exec, class Functors, class Matrix, detail::IsArray Vector>
  void fill(const Exec& exec, const Functors& element, const Matrix& matrix, const Vector& vector,
            Update update = Update::overwrite) const {
    const auto sums =
        detail::checked_vector<Scalar, Exec>("BatchedFill::fill", data_.plan.rows, vector);
    detail::fill_batches<true>(exec, data_, element, values(exec, matrix), sums, update);
  }

 private:
  template <class Exec, class Matrix>
  auto values(const Exec& exec, const Matrix& matrix) const {
    const auto of_all = [&](const auto&... each) {
      return std::array{values_of_one(exec, each)...};
    };
    if constexpr (detail::IsTuple<Matrix>) {
      return std::apply(of_all, matrix);
    } else {
      return of_all(matrix);
    }
  }

  template <class Exec, class Matrix>
  KernelView<Scalar> values_of_one(const Exec& exec, const Matrix& matrix) const {
    const auto result = detail::checked_values(exec, "BatchedFill::fill", data_.plan, matrix);
    static_assert(std::is_same_v<decltype(result), const KernelView<Scalar>>,
                  "Tenon: a BatchedFill has the scalar type of the matrix that it fills.");
    return result;
  }

  detail::BatchesData<Scalar, MemorySpace> data_;
};

}  // namespace tenon
