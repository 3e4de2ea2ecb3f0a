#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <tenon/restriction/detail/element_data.hpp>
#include <tenon/restriction/element_restriction.hpp>
#include <tenon/restriction/update.hpp>
#include <tenon/sparse/detail/build_plan.hpp>
#include <tenon/sparse/detail/fill_block.hpp>

namespace tenon {

/// (element, row, column), in the layout that a fill reads fastest on every back end.
template <class Scalar = double, class MemorySpace = DefaultMemory>
using ElementMatrices = Kokkos::View<Scalar***, Kokkos::LayoutRight, MemorySpace>;

/// A sorted CSR pattern, and where in it each element-matrix entry goes. Build it once for a mesh,
/// then fill as often as the values change. Copies share their arrays.
template <class Offset = int, class MemorySpace = DefaultMemory>
class AssemblyPlan {
  static_assert(std::is_integral_v<Offset> && sizeof(Offset) >= sizeof(int),
                "Tenon: a plan's offset type is a 32- or 64-bit integer.");

 public:
  template <class Scalar = double>
  using Matrix =
      KokkosSparse::CrsMatrix<Scalar, int,
                              Kokkos::Device<typename MemorySpace::execution_space, MemorySpace>,
                              void, Offset>;

  /// Throws an Error if `Offset` cannot count the nonzeros.
  template <class Exec>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& restriction)
      : AssemblyPlan(exec, restriction, restriction) {}

  /// For a rectangular matrix. Both restrictions describe the same elements.
  template <class Exec>
  AssemblyPlan(const Exec& exec, const ElementRestriction<MemorySpace>& rows,
               const ElementRestriction<MemorySpace>& columns)
      : AssemblyPlan(detail::build_plan<Offset>(exec, detail::Machine::of(exec), rows.data(),
                                                columns.data())) {
    static_assert(detail::can_access<Exec, MemorySpace>,
                  "Tenon: the execution space cannot reach the plan's memory space.");
  }

  /// For Tenon's tests.
  explicit AssemblyPlan(detail::PlanData<Offset, MemorySpace> data) : data_(std::move(data)) {}
  const detail::PlanData<Offset, MemorySpace>& data() const { return data_; }

  int num_rows() const { return data_.rows.dofs.size(); }
  int num_columns() const { return data_.columns.dofs.size(); }
  std::int64_t nnz() const { return static_cast<std::int64_t>(data_.entries.size()); }

  /// A matrix of zeros that shares the plan's graph.
  template <class Scalar = double, class Exec>
  Matrix<Scalar> make_matrix(const Exec& exec) const {
    const typename Matrix<Scalar>::values_type values(
        Kokkos::view_alloc(exec, "tenon::matrix::values"), data_.entries.size());
    return Matrix<Scalar>("tenon::matrix", num_rows(), num_columns(), static_cast<Offset>(nnz()),
                          values, data_.row_map, data_.entries);
  }

  /// Sums element matrices into a matrix from `make_matrix`, each entry in element order.
  ///
  /// `element_matrices` is a View of (element, row, column) in any layout, or with several blocks a
  /// std::array or std::vector of one View for each. The call allocates nothing and does not wait.
  template <class Exec, class Matrices, class CrsMatrix>
  void fill(const Exec& exec, const Matrices& element_matrices, const CrsMatrix& matrix,
            Update update = Update::overwrite) const {
    using Scalar = typename CrsMatrix::value_type;
    detail::require_view<Exec, Scalar, 3, detail::BlockView<Matrices>>();
    detail::require_view<Exec, Scalar, 1, typename CrsMatrix::values_type>();
    const detail::ProfilingRegion region("tenon::AssemblyPlan::fill");
    const auto blocks = detail::per_block(element_matrices);
    detail::check_element_data("AssemblyPlan::fill", blocks, data_.rows, data_.columns);
    if (static_cast<const void*>(matrix.graph.row_map.data()) != data_.row_map.data() ||
        matrix.values.size() != data_.entries.size()) {
      detail::fail(
          "AssemblyPlan::fill: the matrix does not share this plan's graph; make it with "
          "this plan's make_matrix");
    }
    for (int b = 0; b < static_cast<int>(blocks.size()); ++b) {
      detail::fill_block<Scalar>(exec, data_, b, blocks[b], matrix.values, update);
    }
  }

 private:
  detail::PlanData<Offset, MemorySpace> data_;
};

}  // namespace tenon
