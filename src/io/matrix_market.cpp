// Copies a CSR matrix to the host, and writes it as triplets of row, column and value.
#include <tenon/io/detail/output_names.hpp>
#include <tenon/io/detail/shortest.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/matrix_market.hpp>

namespace tenon {

void write_matrix_market(const std::filesystem::path& path, const Matrix& A) {
  detail::refuse_other_format(path, "Matrix Market");
  const DefaultExec exec;
  const auto row_map = detail::to_host(exec, A.graph.row_map);
  const auto columns = detail::to_host(exec, A.graph.entries);
  const auto values = detail::to_host(exec, A.values);
  detail::write_whole_file(path, [&](std::ostream& out) {
    out << "%%MatrixMarket matrix coordinate real general\n"
        << A.numRows() << ' ' << A.numCols() << ' ' << values.size() << '\n';
    for (int row = 0; row < A.numRows(); ++row) {
      for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
        out << row + 1 << ' ' << columns[k] + 1 << ' ' << detail::shortest(values[k]) << '\n';
      }
    }
  });
}

}  // namespace tenon
