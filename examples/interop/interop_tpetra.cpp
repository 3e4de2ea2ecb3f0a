// Fills a Tpetra::CrsMatrix in place, on any number of ranks, and compares it with Tpetra's own
// sums.
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <iostream>
#include <tenon/core.hpp>

#include "grid.hpp"

using Map = Tpetra::Map<>;
using Matrix = Tpetra::CrsMatrix<>;
using Id = Map::global_ordinal_type;

void sum_with_tpetra(Matrix& A, const std::vector<grid::Element>& elements, int step) {
  A.resumeFill();
  A.setAllToScalar(0);
  for (const auto& dofs : elements) {
    for (int k = 0; k < 16; ++k) {
      if (!A.getRowMap()->isNodeGlobalElement(dofs[k / 4])) continue;
      const Id column = dofs[k % 4];
      const double value = grid::entry(dofs, k / 4, k % 4, step);
      A.sumIntoGlobalValues(dofs[k / 4], 1, &value, &column);
    }
  }
  A.fillComplete();
}

bool run() {
  const auto map = Teuchos::rcp(new Map(grid::num_dofs, 0, Tpetra::getDefaultComm()));
  const auto elements = grid::elements_at(map->getMinGlobalIndex(), map->getMaxGlobalIndex() + 1);
  const auto graph = Teuchos::rcp(new Tpetra::CrsGraph<>(map, 16));
  for (const auto& dofs : elements) {
    const std::vector<Id> ids(dofs.begin(), dofs.end());
    for (const Id row : ids) {
      if (map->isNodeGlobalElement(row)) graph->insertGlobalIndices(row, 4, ids.data());
    }
  }
  graph->fillComplete();
  Matrix A(graph);
  Matrix expected(graph);

  // The row map gives -1 for a dof of another rank. The column map has its own numbers.
  const int n = static_cast<int>(elements.size());
  const Kokkos::View<int**> row_ids("row ids", n, 4);
  const Kokkos::View<int**> column_ids("column ids", n, 4);
  for (int k = 0; k < 4 * n; ++k) {
    row_ids(k / 4, k % 4) = A.getRowMap()->getLocalElement(elements[k / 4][k % 4]);
    column_ids(k / 4, k % 4) = A.getColMap()->getLocalElement(elements[k / 4][k % 4]);
  }
  const Matrix::execution_space exec;
  const tenon::ElementRestriction rows(exec, row_ids, A.getNodeNumRows(),
                                       {.out_of_range = tenon::OutOfRange::skip});
  const tenon::ElementColumns columns(exec, column_ids, A.getNodeNumCols());
  const tenon::AssemblyPlan plan(exec, rows, columns, graph->getLocalGraphDevice());

  bool same = true;
  for (const int step : {1, 2}) {
    const auto K = [&](int e, int i, int j) { return grid::entry(elements[e], i, j, step); };
    A.resumeFill();
    plan.fill(exec, K, A.getLocalMatrixDevice());
    A.fillComplete();

    sum_with_tpetra(expected, elements, step);
    const auto ours = A.getLocalMatrixHost().values;
    const auto theirs = expected.getLocalMatrixHost().values;
    same = same && ours.size() > 0 &&
           std::equal(ours.data(), ours.data() + ours.size(), theirs.data());
    std::cout << "step " << step << ": " << ours.size() << " entries "
              << (same ? "agree\n" : "differ\n");
  }
  return same;
}

int main(int argc, char** argv) try {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
