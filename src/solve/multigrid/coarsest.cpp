// The last level, whose few hundred dofs are solved as a dense matrix. The host factors it.
#include <tenon/element/detail/dense.hpp>

#include "steps.hpp"

namespace tenon::detail::multigrid {
namespace {

void spread_out(const DefaultExec& exec, const BlockMatrix<double>& matrix,
                const KernelView<double, 2>& dense) {
  const BlockRows<const double, 0, 0> A = matrix;
  for_each_row(
      "tenon::multigrid::make_dense", exec, matrix.graph.rows(), matrix.graph.entries(),
      KOKKOS_LAMBDA(Index node, const RowLanes& lanes) {
        lanes.share(A.length(node), [&](int k) {
          for (int i = 0; i < A.height; ++i) {
            for (int j = 0; j < A.width; ++j)
              dense(node * A.height + i, A.column(node, k) * A.width + j) = A.block(node, k)(i, j);
          }
        });
      });
}

Dense flipped(const Dense& A) {
  Dense result(A.columns, A.columns);
  for (std::size_t i = 0; i < A.columns; ++i) {
    for (std::size_t j = 0; j < A.columns; ++j) result(i, j) = A(j, i);
  }
  return result;
}

/// |D|^(-1/2) L⁻¹, where A = L D U. It eliminates in A, and does the same to the identity's rows.
Dense lower_inverse(Dense A, bool is_symmetric) {
  // The diagonal is 1, so a pivot below this is rounding.
  constexpr double rounding = 1e-15;
  const std::size_t size = A.columns;
  Dense W(size, size);
  for (std::size_t k = 0; k < size; ++k) {
    W(k, k) = 1;
    const double inverse = std::abs(A(k, k)) > rounding ? 1 / A(k, k) : 0;
    for (std::size_t i = k + 1; i < size; ++i) {
      // Of a symmetric matrix, only the upper triangle is kept up to date.
      const double factor = (is_symmetric ? A(k, i) : A(i, k)) * inverse;
      if (factor == 0) continue;
      for (std::size_t j = is_symmetric ? i : k + 1; j < size; ++j) A(i, j) -= factor * A(k, j);
      for (std::size_t j = 0; j <= k; ++j) W(i, j) -= factor * W(k, j);
    }
    for (std::size_t j = 0; j <= k; ++j) W(k, j) *= std::sqrt(std::abs(inverse));
  }
  return W;
}

void multiply_triangle(const DefaultExec& exec, const KernelView<const double, 2>& W, bool is_upper,
                       const KernelView<const double>& x, const KernelView<double>& y) {
  const auto size = static_cast<int>(y.size());
  for_each_row(
      "tenon::multigrid::solve_dense", exec, size, W.size(),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const auto i = static_cast<int>(row);
        const int first = is_upper ? i : 0;
        const double sum = lanes.sum(is_upper ? size - i : i + 1,
                                     [&](int k) { return W(i, first + k) * x(first + k); });
        lanes.once([&] { y(i) = sum; });
      });
}

}  // namespace

Array<double**> dense_inverse_factors(const DefaultExec& exec, const BlockMatrix<double>& A,
                                      bool is_symmetric) {
  const ProfilingRegion region("tenon::multigrid::coarsest");
  const std::size_t size = static_cast<std::size_t>(A.graph.rows()) * A.height;
  auto dense = zeros<double**>(exec, "tenon::multigrid::coarsest", size, size);
  spread_out(exec, A, dense);
  Dense matrix(size, to_host(exec, dense));
  const Dense other = flipped(matrix);
  for (std::size_t k = 0; is_symmetric && k < size * size; ++k)
    matrix.entries[k] = (matrix.entries[k] + other.entries[k]) / 2;
  Dense W = lower_inverse(matrix, is_symmetric);
  const Dense upper = is_symmetric ? W : lower_inverse(other, false);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = i + 1; j < size; ++j) W(i, j) = upper(j, i);
  }
  copy_entries<DefaultMemory, Kokkos::HostSpace>(exec, dense.data(), W.entries.data(),
                                                 dense.size());
  return dense;
}

void solve_dense(const DefaultExec& exec, const Array<double**>& W, const Vector& r,
                 const Vector& work, const Vector& x) {
  multiply_triangle(exec, W, false, r, work);
  multiply_triangle(exec, W, true, work, x);
}

}  // namespace tenon::detail::multigrid
