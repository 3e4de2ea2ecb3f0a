// Fills a hypre ParCSR matrix in place, on any number of ranks, compares it with hypre's own sums,
// and solves with BoomerAMG.
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <_hypre_parcsr_mv.h>

#include <cmath>
#include <iostream>
#include <span>
#include <tenon/core.hpp>

#include "grid.hpp"

template <class T>
using Array = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// hypre's own assembly of the rows from `begin` up to `end`.
class IJMatrix {
 public:
  IJMatrix(int begin, int end, int step) {
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, begin, end - 1, begin, end - 1, &ij_);
    HYPRE_IJMatrixSetObjectType(ij_, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(ij_);
    for (const auto& dofs : grid::elements_at(begin, end)) {
      for (int k = 0; k < 16; ++k) {
        if (dofs[k / 4] < begin || dofs[k / 4] >= end) continue;
        int one = 1;
        const double value = grid::entry(dofs, k / 4, k % 4, step);
        HYPRE_IJMatrixAddToValues(ij_, 1, &one, &dofs[k / 4], &dofs[k % 4], &value);
      }
    }
    HYPRE_IJMatrixAssemble(ij_);
    HYPRE_IJMatrixGetObject(ij_, reinterpret_cast<void**>(&matrix_));
  }
  IJMatrix(const IJMatrix&) = delete;
  ~IJMatrix() { HYPRE_IJMatrixDestroy(ij_); }

  hypre_ParCSRMatrix* get() const { return matrix_; }

 private:
  HYPRE_IJMatrix ij_ = nullptr;
  hypre_ParCSRMatrix* matrix_ = nullptr;
};

auto graph_of(const hypre_CSRMatrix* part) {
  return tenon::CsrGraph{Array<int>(part->i, part->num_rows + 1),
                         Array<int>(part->j, part->num_nonzeros)};
}

Array<double> values_of(const hypre_CSRMatrix* part) {
  return Array<double>(part->data, part->num_nonzeros);
}

bool same_values(const hypre_CSRMatrix* a, const hypre_CSRMatrix* b) {
  return std::equal(a->data, a->data + a->num_nonzeros, b->data, b->data + b->num_nonzeros);
}

/// Solves A x = b, where b is `expected` times a random vector. Returns the relative error of x.
double solve(hypre_ParCSRMatrix* A, hypre_ParCSRMatrix* expected) {
  std::array<HYPRE_ParVector, 3> vectors{};
  for (auto& vector : vectors) {
    HYPRE_ParVectorCreate(MPI_COMM_WORLD, grid::num_dofs, A->row_starts, &vector);
    HYPRE_ParVectorInitialize(vector);
  }
  const auto [answer, b, x] = vectors;
  HYPRE_ParVectorSetRandomValues(answer, 1);
  HYPRE_ParCSRMatrixMatvec(1, expected, answer, 0, b);
  HYPRE_Solver amg = nullptr;
  HYPRE_BoomerAMGCreate(&amg);
  HYPRE_BoomerAMGSetTol(amg, 1e-11);
  HYPRE_BoomerAMGSetMaxIter(amg, 50);
  HYPRE_BoomerAMGSetup(amg, A, b, x);
  HYPRE_BoomerAMGSolve(amg, A, b, x);
  HYPRE_BoomerAMGDestroy(amg);
  hypre_ParVectorAxpy(-1, answer, x);
  const double error = hypre_ParVectorInnerProd(x, x) / hypre_ParVectorInnerProd(answer, answer);
  for (const auto& vector : vectors) HYPRE_ParVectorDestroy(vector);
  return std::sqrt(error);
}

bool run(int begin, int end) {
  const IJMatrix matrix(begin, end, 0);
  hypre_ParCSRMatrix* const A = matrix.get();

  // `diag` has the rank's own columns, each row's diagonal first. `offd` has those in its column
  // map.
  const auto elements = grid::elements_at(begin, end);
  const int n = static_cast<int>(elements.size());
  const std::span others(A->col_map_offd, A->offd->num_cols);
  const Kokkos::View<int**> own_ids("own ids", n, 4);
  const Kokkos::View<std::ptrdiff_t**> other_ids("other ids", n, 4);
  for (int k = 0; k < 4 * n; ++k) {
    const int dof = elements[k / 4][k % 4];
    own_ids(k / 4, k % 4) = dof - begin;
    other_ids(k / 4, k % 4) = std::find(others.begin(), others.end(), dof) - others.begin();
  }
  const Kokkos::DefaultHostExecutionSpace exec;
  const tenon::Numbering skip{.out_of_range = tenon::OutOfRange::skip};
  const tenon::ElementRestriction own(exec, own_ids, end - begin, skip);
  const tenon::ElementColumns other(exec, other_ids, A->offd->num_cols, skip);
  const tenon::AssemblyPlan diag(exec, own, graph_of(A->diag));
  const tenon::AssemblyPlan offd(exec, own, other, graph_of(A->offd));

  bool good = true;
  for (const int step : {1, 2}) {
    const auto K = [&](int e, int i, int j) { return grid::entry(elements[e], i, j, step); };
    diag.fill(exec, K, values_of(A->diag));
    offd.fill(exec, K, values_of(A->offd));
    exec.fence();

    const IJMatrix expected(begin, end, step);
    const bool same =
        same_values(A->diag, expected.get()->diag) && same_values(A->offd, expected.get()->offd);
    const double error = solve(A, expected.get());
    std::cout << "step " << step << ": " << diag.nnz() << " + " << offd.nnz() << " entries "
              << (same ? "agree" : "differ") << "; BoomerAMG's error is " << error << '\n';
    good = good && same && error < 1e-8;
  }
  return good;
}

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const bool good = run(grid::num_dofs * rank / ranks, grid::num_dofs * (rank + 1) / ranks);
  HYPRE_Finalize();
  MPI_Finalize();
  return good ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
