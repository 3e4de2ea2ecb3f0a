// A code with its own mesh, elements and matrix, before and after it takes Tenon's core.
#include <iostream>
#include <tenon/core.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;
using Vector = Kokkos::View<double*>;
using Dofs = Kokkos::View<int* [2], Kokkos::LayoutRight>;

/// A spring with a load, each stiffer than the last.
KOKKOS_FUNCTION void compute_element(int e, double (&K)[2][2], double (&f)[2]) {
  K[0][0] = K[1][1] = e + 1;
  K[0][1] = K[1][0] = -(e + 1);
  f[0] = f[1] = 0.5;
}

void before(const Exec& exec, const Dofs& dofs, const Matrix& A, const Vector& b) {
  Kokkos::deep_copy(exec, A.values, 0);
  Kokkos::deep_copy(exec, b, 0);
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(exec, 0, dofs.extent(0)), KOKKOS_LAMBDA(int e) {
        double K[2][2], f[2];
        compute_element(e, K, f);
        for (int i = 0; i < 2; ++i) {
          A.sumIntoValues(dofs(e, i), &dofs(e, 0), 2, K[i], false, true);
          Kokkos::atomic_add(&b(dofs(e, i)), f[i]);
        }
      });
}

void after(const Exec& exec, const Dofs& dofs, const Matrix& A, const Vector& b) {
  // Once for a mesh.
  const tenon::ElementRestriction restriction(exec, dofs, A.numRows());
  const tenon::BatchedFill batches(exec, tenon::AssemblyPlan(exec, restriction, A.graph));

  // At each assembly.
  const auto element = KOKKOS_LAMBDA(int e, tenon::LocalMatrix<> Ke, tenon::LocalVector<> fe) {
    double K[2][2], f[2];
    compute_element(e, K, f);
    for (int i = 0; i < 2; ++i) {
      for (int j = 0; j < 2; ++j) Ke(i, j) = K[i][j];
      fe(i) = f[i];
    }
  };
  batches.fill(exec, element, A, b);
  exec.fence();
}

/// The matrix alone, with a team of threads for each element.
void with_teams(const Exec& exec, const Dofs& dofs, const Matrix& A) {
  const tenon::ElementRestriction restriction(exec, dofs, A.numRows());
  const tenon::BatchedFill batches(exec, tenon::AssemblyPlan(exec, restriction, A.graph));
  using Team = Kokkos::TeamPolicy<>::member_type;
  const auto element = KOKKOS_LAMBDA(const Team& team, int e, tenon::LocalMatrix<> Ke) {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, 4),
                         [&](int k) { Ke(k / 2, k % 2) = k / 2 == k % 2 ? e + 1 : -(e + 1); });
  };
  batches.fill(exec, tenon::PerTeam{element}, A);
  exec.fence();
}

/// The code's own matrix for a chain of n springs, with each row's diagonal first.
Matrix chain_matrix(int n) {
  const Kokkos::View<int*> row_map("row map", n + 2);
  const Kokkos::View<int*> columns("columns", 3 * n + 1);
  Kokkos::parallel_for(
      n + 1, KOKKOS_LAMBDA(int row) {
        int k = row == 0 ? 0 : 3 * row - 1;
        columns(k++) = row;
        if (row > 0) columns(k++) = row - 1;
        if (row < n) columns(k++) = row + 1;
        row_map(row + 1) = k;
      });
  return {"A", n + 1, n + 1, 3 * n + 1, Vector("values", 3 * n + 1), row_map, columns};
}

int differences(const Vector& x, const Vector& y) {
  int count = 0;
  Kokkos::parallel_reduce(
      x.size(), KOKKOS_LAMBDA(int i, int& sum) { sum += x(i) == y(i) && x(i) != 0 ? 0 : 1; },
      count);
  return count;
}

bool run() {
  const int n = 1000;
  const Exec exec;
  const Dofs dofs("dofs", n);
  Kokkos::parallel_for(
      dofs.size(), KOKKOS_LAMBDA(int k) { dofs(k / 2, k % 2) = k / 2 + k % 2; });
  const std::array matrices{chain_matrix(n), chain_matrix(n), chain_matrix(n)};
  const std::array vectors{Vector("b", n + 1), Vector("b", n + 1)};
  before(exec, dofs, matrices[0], vectors[0]);
  after(exec, dofs, matrices[1], vectors[1]);
  with_teams(exec, dofs, matrices[2]);
  const int wrong = differences(matrices[0].values, matrices[1].values) +
                    differences(matrices[0].values, matrices[2].values) +
                    differences(vectors[0], vectors[1]);
  std::cout << wrong << " entries differ between the atomic assembly and Tenon's\n";
  return wrong == 0;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
