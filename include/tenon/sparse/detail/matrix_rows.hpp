// Lets a kernel loop over a row of a CSR matrix, or look up one of its entries.
#pragma once

#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail {

/// A kernel's view of a Matrix.
struct MatrixRows {
  KernelView<const std::int64_t> row_map;
  KernelView<const int> columns;
  KernelView<double> values;

  explicit MatrixRows(const Matrix& A)
      : row_map(A.graph.row_map), columns(A.graph.entries), values(A.values) {}

  /// Calls `body(column, value)` for each stored entry of a row.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Index row, const Body& body) const {
    for (Index k = row_map(row); k < row_map(row + 1); ++k) body(columns(k), values(k));
  }

  KOKKOS_INLINE_FUNCTION double entry(Index row, Index wanted) const {
    double sum = 0;
    for_each(row, [&](int column, double value) { sum += column == wanted ? value : 0; });
    return sum;
  }
};

}  // namespace tenon::detail
