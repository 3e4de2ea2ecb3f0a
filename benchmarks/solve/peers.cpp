// PETSc's GAMG and hypre's BoomerAMG under conjugate gradients, on Tenon's matrix. Their time is
// that of set-up and solve alone: PETSc has the matrix and the rigid motions before the clock
// starts.
#include "peers.hpp"

#include <cstdio>
#include <cstring>
#include <sstream>
#include <tenon/petsc.hpp>

namespace tenon::benchmark {
namespace {

void check(PetscErrorCode code) {
  if (code != 0) throw Error("PETSc has failed");
}

/// The quickest settings that were found, unless the command line has others.
void set_defaults(const std::string& options) {
  std::istringstream words(options);
  for (std::string name, value; words >> name >> value;) {
    PetscBool is_given = PETSC_FALSE;
    check(PetscOptionsHasName(nullptr, nullptr, name.c_str(), &is_given));
    if (is_given == PETSC_FALSE) check(PetscOptionsSetValue(nullptr, name.c_str(), value.c_str()));
  }
}

/// Returns the load's work.
double time_peer(const char* prefix, Mat A, Vec b, Vec u) {
  KSP ksp = nullptr;
  check(KSPCreate(PETSC_COMM_WORLD, &ksp));
  check(KSPSetOptionsPrefix(ksp, prefix));
  check(KSPSetOperators(ksp, A, A));
  check(KSPSetType(ksp, KSPCG));
  check(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  check(KSPSetTolerances(ksp, 1e-10, 0, 1e100, 2000));
  check(KSPSetFromOptions(ksp));
  const Kokkos::Timer timer;
  check(KSPSolve(ksp, b, u));
  const double seconds = timer.seconds();
  PetscInt iterations = 0;
  double work = 0;
  check(KSPGetIterationNumber(ksp, &iterations));
  check(KSPDestroy(&ksp));
  check(VecDot(b, u, &work));
  std::printf("; %.*s %d iterations, %.3g s", static_cast<int>(std::strlen(prefix)) - 1, prefix,
              static_cast<int>(iterations), seconds);
  return work;
}

}  // namespace

int run_with_peers(int argc, char** argv, const Main& run) {
  return run_on_ranks(argc, argv, [&](std::vector<std::string> arguments) {
    set_defaults(
        "-gamg_pc_type gamg -gamg_pc_gamg_threshold 0 "
        "-hypre_pc_type hypre -hypre_pc_hypre_boomeramg_coarsen_type HMIS "
        "-hypre_pc_hypre_boomeramg_interp_type ext+i -hypre_pc_hypre_boomeramg_P_max 4 "
        "-hypre_pc_hypre_boomeramg_strong_threshold 0.5 -hypre_pc_hypre_boomeramg_no_CF 1 "
        "-hypre_pc_hypre_boomeramg_relax_type_down SOR/Jacobi "
        "-hypre_pc_hypre_boomeramg_relax_type_up backward-SOR/Jacobi");
    arguments.erase(std::find_if(arguments.begin(), arguments.end(),
                                 [](const std::string& word) { return word.starts_with('-'); }),
                    arguments.end());
    return run(arguments);
  });
}

void time_peers(const Matrix& A, const Vector& b, const Vector& u, const Dirichlet& supports) {
  const PetscSolver owner(A, supports);
  Mat matrix = nullptr;
  Vec load = nullptr;
  Vec solution = nullptr;
  check(KSPGetOperators(owner.ksp(), &matrix, nullptr));
  check(MatSetOption(matrix, MAT_SPD, PETSC_TRUE));
  check(MatCreateVecs(matrix, &solution, &load));
  const std::vector<double> loads = detail::to_host(DefaultExec(), b);
  const std::vector<double> own = detail::to_host(DefaultExec(), u);
  const auto is_fixed = detail::to_host(DefaultExec(), supports.is_fixed());
  const GlobalDofs dofs(supports.space());
  double work = 0;
  for (std::size_t dof = 0; dof < loads.size(); ++dof) {
    work += loads[dof] * own[dof];
    check(VecSetValue(load, static_cast<PetscInt>(dofs.numbers()[dof]),
                      is_fixed[dof] != 0 ? 0 : loads[dof], INSERT_VALUES));
  }
  check(VecAssemblyBegin(load));
  check(VecAssemblyEnd(load));
  for (const char* const prefix : {"gamg_", "hypre_"}) {
    if (!(std::abs(time_peer(prefix, matrix, load, solution) / work - 1) < 1e-6))
      throw Error(std::string(prefix) + " disagrees with Tenon");
  }
  check(VecDestroy(&load));
  check(VecDestroy(&solution));
}

}  // namespace tenon::benchmark
