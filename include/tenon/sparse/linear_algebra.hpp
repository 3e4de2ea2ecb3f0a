// The types that assemblers and solvers exchange.
#pragma once

#include <cstdint>
#include <tenon/sparse/assembly_plan.hpp>

namespace tenon {

/// A KokkosSparse::CrsMatrix of doubles, with int columns and 64-bit offsets.
using Matrix = AssemblyPlan<std::int64_t>::Matrix<double>;
using Vector = Kokkos::View<double*, DefaultMemory>;

/// Your own KokkosSparse::CrsMatrix of doubles, with int columns and any type of offset, as a
/// Matrix. It shares the columns and the values, and copies the offsets.
template <class CrsMatrix>
Matrix as_matrix(const DefaultExec& exec, const CrsMatrix& A) {
  const auto row_map =
      detail::allocate<std::int64_t*>(exec, "tenon::matrix::row_map", A.graph.row_map.size());
  const KernelView from = A.graph.row_map;
  const KernelView to = row_map;
  detail::launch_for(
      "tenon::as_matrix", detail::range(exec, to.size()),
      KOKKOS_LAMBDA(Index row) { to(row) = static_cast<std::int64_t>(from(row)); });
  detail::fence(exec, "tenon::as_matrix");
  return {"tenon::matrix", A.numRows(), A.numCols(),    static_cast<std::int64_t>(A.nnz()),
          A.values,        row_map,     A.graph.entries};
}

}  // namespace tenon
