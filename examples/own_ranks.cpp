// A code that has only its own elements and their global dof numbers. Each rank has a stretch of a
// chain of springs, which is fixed at one end and pulled at the other.
#include <numeric>
#include <tenon/petsc.hpp>

constexpr int n = 1000;  // springs on each rank

int run(const std::vector<std::string>& /*arguments*/) {
  int rank = 0;
  int ranks = 1;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  const tenon::DefaultExec exec;
  const Kokkos::View<int**> dofs("dofs", n, 2);
  const tenon::ElementMatrices<> K("K", n, 2, 2);
  const tenon::Vector b("b", n + 1);
  const tenon::Vector u("u", n + 1);
  Kokkos::parallel_for(
      "springs", n, KOKKOS_LAMBDA(int e) {
        for (int i = 0; i < 2; ++i) {
          dofs(e, i) = e + i;
          for (int j = 0; j < 2; ++j) K(e, i, j) = i == j ? 1 : -1;
        }
        if (rank == ranks - 1 && e == n - 1) b(n) = 1;
      });
  std::vector<std::int64_t> numbers(n + 1);
  std::iota(numbers.begin(), numbers.end(), std::int64_t{rank} * n);
  tenon::Constraints fixed(exec, n + 1);
  if (rank == 0) fixed.fix_dofs(Kokkos::View<int*>("the first dof", 1));

  const tenon::AssemblyPlan<std::int64_t> plan(exec, tenon::ElementRestriction(exec, dofs, n + 1));
  const tenon::Matrix A = plan.make_matrix(exec);
  plan.fill(exec, K, A);
  const tenon::PetscSolver solver(tenon::GlobalDofs(PETSC_COMM_WORLD, numbers), A, fixed);
  solver.solve(b, u);

  // Each spring stretches by 1.
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), u);
  if (rank == ranks - 1) PetscPrintf(PETSC_COMM_SELF, "the end moves by %g\n", found(n));
  return std::abs(found(n) / static_cast<double>(numbers[n]) - 1) < 1e-8 ? 0 : 1;
}

int main(int argc, char** argv) { return tenon::run_on_ranks(argc, argv, run); }
