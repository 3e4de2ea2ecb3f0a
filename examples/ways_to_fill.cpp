// A chain of springs, assembled in worksets, as a vector alone, as two matrices at once, and in
// blocks. Each result is compared with a whole fill.
#include <iostream>
#include <tenon/core.hpp>

using Exec = Kokkos::DefaultExecutionSpace;
using Plan = tenon::AssemblyPlan<>;
using Matrix = Plan::Matrix<>;
using Vector = Kokkos::View<double*>;
using Restriction = tenon::ElementRestriction<>;

KOKKOS_FUNCTION double stiffness(int e, int i, int j) { return (i == j ? 1 : -1) / (e + 3.0); }
KOKKOS_FUNCTION double mass(int /*e*/, int i, int j) { return (i == j ? 2 : 1) / 6.0; }
KOKKOS_FUNCTION double load(int e, int i) { return 1 / (e + i + 7.0); }

void whole_fills(const Exec& exec, const Restriction& restriction, const Plan& plan,
                 const Matrix& M, const Matrix& A, const Vector& b) {
  plan.fill(
      exec, KOKKOS_LAMBDA(int e, int i, int j) { return mass(e, i, j); }, M);
  plan.fill(
      exec, KOKKOS_LAMBDA(int e, int i, int j) { return stiffness(e, i, j); }, A);
  const auto entry = KOKKOS_LAMBDA(int e, int i) { return load(e, i); };
  tenon::assemble_vector(exec, restriction, entry, b);
}

void compute_workset(const Exec& exec, int first, int count, const tenon::ElementMatrices<>& K,
                     const Kokkos::View<double**>& f) {
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(exec, 0, count), KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < 2; ++i) {
          for (int j = 0; j < 2; ++j) K(e, i, j) = stiffness(first + e, i, j);
          f(e, i) = load(first + e, i);
        }
      });
}

void in_worksets(const Exec& exec, const Plan& plan, const Matrix& A, const Vector& b) {
  // Once for a mesh.
  const tenon::Worksets worksets(exec, plan, 300);
  const tenon::ElementMatrices<> K("K", 300, 2, 2);
  const Kokkos::View<double**> f("f", 300, 2);

  // At each assembly.
  auto sum = worksets.start(exec, A, b);
  for (const tenon::Workset& workset : worksets) {
    compute_workset(exec, workset.first, workset.count, K, f);  // your own kernels
    sum.add(workset, K, f);
  }
}

void vector_alone(const Exec& exec, const Restriction& restriction, const Vector& b) {
  const tenon::VectorFill vectors(exec, restriction);
  const auto element = KOKKOS_LAMBDA(int e, tenon::LocalVector<> fe) {
    for (int i = 0; i < 2; ++i) fe(i) = load(e, i);
  };
  vectors.fill(exec, element, b);
}

void two_matrices(const Exec& exec, const Plan& plan, const Matrix& M, const Matrix& K) {
  const tenon::BatchedFill batches(exec, plan, tenon::MatrixCount{2});
  const auto element = KOKKOS_LAMBDA(int e, tenon::LocalMatrix<> Me, tenon::LocalMatrix<> Ke) {
    for (int k = 0; k < 4; ++k) {
      Me(k / 2, k % 2) = mass(e, k / 2, k % 2);
      Ke(k / 2, k % 2) = stiffness(e, k / 2, k % 2);
    }
  };
  batches.fill(exec, element, std::tuple(M, K));
}

/// Each spring is c + 1 times as stiff along axis c. Returns the first entry of each block.
Vector in_blocks(const Exec& exec, const Kokkos::View<int**>& nodes, int num_nodes) {
  const auto K = KOKKOS_LAMBDA(int e, int i, int j) {
    return i % 3 == j % 3 ? (i % 3 + 1) * stiffness(e, i / 3, j / 3) : 0;
  };
  const tenon::ElementRestriction restriction(exec, nodes, num_nodes, {.components = {3}});
  const tenon::AssemblyPlan plan(exec, restriction, tenon::MatrixFormat::block_csr);
#ifdef TENON_HAS_BSR_MATRIX
  const auto A = plan.make_block_matrix(exec);
  plan.fill(exec, K, A);
  const Vector values = A.values;
#else
  const Vector values("blocks", plan.nnz());
  plan.fill(exec, K, values);
#endif
  const auto graph = plan.graph();
  Vector corners("corners", graph.entries.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy<>(exec, 0, corners.size()),
      KOKKOS_LAMBDA(int k) { corners(k) = values(9 * k); });
  return corners;
}

/// Counts the entries that are 0 or differ, and then spoils `actual` for the next way to replace.
int differences(const Vector& actual, const Vector& expected) {
  int count = 0;
  Kokkos::parallel_reduce(
      expected.size(),
      KOKKOS_LAMBDA(int i, int& sum) {
        sum += actual(i) == expected(i) && expected(i) != 0 ? 0 : 1;
        actual(i) = 99;
      },
      count);
  return count;
}

bool run() {
  const int n = 1000;
  const Exec exec;
  const Kokkos::View<int**> nodes("nodes", n, 2);
  Kokkos::parallel_for(
      nodes.size(), KOKKOS_LAMBDA(int k) { nodes(k / 2, k % 2) = k / 2 + k % 2; });
  const Restriction restriction(exec, nodes, n + 1);
  const Plan plan(exec, restriction);
  const Matrix whole_M = plan.make_matrix(exec);
  const Matrix whole_K = plan.make_matrix(exec);
  const Vector whole_b("whole b", n + 1);
  whole_fills(exec, restriction, plan, whole_M, whole_K, whole_b);

  const Matrix M = plan.make_matrix(exec);
  const Matrix K = plan.make_matrix(exec);
  const Vector b("b", n + 1);
  in_worksets(exec, plan, K, b);
  int wrong = differences(K.values, whole_K.values) + differences(b, whole_b);
  vector_alone(exec, restriction, b);
  wrong += differences(b, whole_b);
  two_matrices(exec, plan, M, K);
  wrong += differences(M.values, whole_M.values) + differences(K.values, whole_K.values);
  wrong += differences(in_blocks(exec, nodes, n + 1), whole_K.values);
  std::cout << wrong << " entries differ from those of the whole fills\n";
  return wrong == 0;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
