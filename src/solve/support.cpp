// Whether a system is well posed.
#include <tenon/solve/detail/system.hpp>
#include <tenon/solve/support.hpp>

namespace tenon {

void detail::check_system(const char* caller, const DefaultExec& exec, const Matrix& A,
                          std::initializer_list<Vector> vectors,
                          const Kokkos::View<const int*, DefaultMemory>& fixed) {
  const int size = A.numRows();
  if (A.numCols() != size)
    fail(caller, ": the matrix is ", size, " x ", A.numCols(), "; it must be square");
  for (const Vector& vector : vectors) {
    if (static_cast<Index>(vector.size()) == size) continue;
    fail(caller, ": the vector '", vector.label(), "' has ", vector.size(),
         " entries, but the matrix has ", size, " rows");
  }
  for (const int dof : to_host(exec, fixed)) {
    if (dof < 0 || dof >= size)
      fail(caller, ": dof ", dof, " is fixed, but the matrix has ", size, " rows");
  }
}

std::optional<int> find_unsupported_load(const DefaultExec& exec, const Matrix& A, const Vector& b,
                                         const Kokkos::View<const int*, DefaultMemory>& fixed) {
  detail::check_system("find_unsupported_load", exec, A, {b}, fixed);
  const auto row_map = detail::to_host(exec, A.graph.row_map);
  const auto columns = detail::to_host(exec, A.graph.entries);
  std::vector<int> frontier = detail::to_host(exec, fixed);
  std::vector<bool> held(A.numRows());
  for (const int dof : frontier) held[dof] = true;
  while (!frontier.empty()) {
    const int row = frontier.back();
    frontier.pop_back();
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
      if (held[columns[k]]) continue;
      held[columns[k]] = true;
      frontier.push_back(columns[k]);
    }
  }
  const auto load = detail::to_host(exec, b);
  for (int dof = 0; dof < A.numRows(); ++dof) {
    if (!held[dof] && load[dof] != 0) return dof;
  }
  return std::nullopt;
}

}  // namespace tenon
