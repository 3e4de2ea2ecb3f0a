// Transposes a matrix's graph once, and then gathers its values anew after each assembly.
#include <tenon/solve/detail/transpose.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

#include "multigrid/block_matrix.hpp"

namespace tenon::detail {

MatrixTranspose::MatrixTranspose(const DefaultExec& exec, const Matrix& A) {
  const auto [graph, places] =
      multigrid::transposed(exec, {A.graph.row_map, A.graph.entries, A.numCols()});
  const auto columns = allocate<int*>(exec, "tenon::transpose::columns", graph.entries());
  Kokkos::deep_copy(exec, columns, graph.columns);
  fence(exec, "tenon::transpose");
  matrix_ = Matrix("tenon::transpose", A.numCols(),
                   allocate<double*>(exec, "tenon::transpose::values", graph.entries()),
                   Matrix::staticcrsgraph_type(columns, graph.offsets));
  places_ = places;
}

void MatrixTranspose::fill(const DefaultExec& exec, const Matrix& A) const {
  const MatrixRows from(A);
  const MatrixRows to(matrix_);
  const KernelView places = places_;
  launch_for(
      "tenon::transpose::fill", range(exec, places.size()), KOKKOS_LAMBDA(Index k) {
        to.values(k) = from.values(from.row_map(to.columns(k)) + places(k));
      });
}

}  // namespace tenon::detail
