// Runs the command under MPI and PETSc, and keeps PETSc's own output out of the report.
#include "with_petsc.hpp"

#include <unistd.h>

#include <cstdio>
#include <iostream>
#include <tenon/petsc.hpp>

namespace tenon::cli {
namespace {

/// What is written to stdout from now on goes to this descriptor.
void send_stdout_to(int descriptor) {
  std::cout.flush();
  (void)std::fflush(stdout);
  dup2(descriptor, STDOUT_FILENO);
}

void warn_of_unused_options(Report& report) {
  PetscInt count = 0;
  char** names = nullptr;
  char** values = nullptr;
  if (PetscOptionsLeftGet(nullptr, &count, &names, &values) != 0) return;
  for (PetscInt k = 0; k < count; ++k) {
    // PETSc reads these as it ends.
    const std::string name = names[k];
    if (!name.starts_with("log_") && !name.starts_with("options_") && !name.starts_with("memory_"))
      report.warnings.push_back("PETSc has not used the option -" + name);
  }
  (void)PetscOptionsLeftRestore(nullptr, &count, &names, &values);
}

}  // namespace

int run_with_petsc(int argc, char** argv, const std::function<Report(int ranks)>& work,
                   const std::function<void(const Report&)>& print) {
  return run_on_ranks(argc, argv, [&](const std::vector<std::string>& left) {
    // The report has stdout to itself. PETSc and the solvers that it calls print there too.
    const int for_report = dup(STDOUT_FILENO);
    send_stdout_to(STDERR_FILENO);
    int rank = 0;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    for (const std::string& word : left) {
      if (!word.starts_with("--kokkos-")) continue;
      if (rank == 0) std::cerr << "tenon: this Kokkos has no flag " << word << '\n';
      return ExitStatus::bad_usage;
    }
    int ranks = 1;
    MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
    Report report = work(ranks);
    warn_of_unused_options(report);
    send_stdout_to(for_report);
    if (rank == 0) print(report);
    send_stdout_to(STDERR_FILENO);
    return 0;
  });
}

Mesh distribute_to_all(const std::function<Mesh()>& load) {
  return distribute(PETSC_COMM_WORLD, load);
}

SolveResult solve_with_petsc(const Matrix& A, const Vector& b, const Vector& u,
                             const Dirichlet& constraints, const SolveOptions& options) {
  return PetscSolver(A, constraints,
                     {options.tolerance, options.max_iterations, options.progress,
                      options.refuse_undetermined})
      .solve(b, u);
}

}  // namespace tenon::cli
