// The lowest natural frequencies of the clamped steel bracket, with SLEPc:
//   mpirun -n 2 frequencies examples/meshes/bracket.msh
#include <slepceps.h>

#include <numbers>
#include <tenon/petsc.hpp>
using namespace tenon;

void check(PetscErrorCode code) {
  if (code != 0) throw Error("SLEPc has failed with the code " + std::to_string(code));
}

/// In hertz, from K x = ω² M x.
std::vector<double> lowest_frequencies(const PetscMatrix& K, const PetscMatrix& M, int count) {
  EPS eps = nullptr;
  ST transform = nullptr;
  check(EPSCreate(PETSC_COMM_WORLD, &eps));
  check(EPSSetOperators(eps, K.mat(), M.mat()));
  check(EPSSetProblemType(eps, EPS_GHEP));
  check(EPSSetDimensions(eps, count, PETSC_DEFAULT, PETSC_DEFAULT));
  check(EPSSetWhichEigenpairs(eps, EPS_TARGET_MAGNITUDE));  // Nearest to 0, by a factorisation.
  check(EPSGetST(eps, &transform));
  check(STSetType(transform, STSINVERT));
  KSP ksp = nullptr;
  PC factors = nullptr;
  check(STGetKSP(transform, &ksp));
  check(KSPGetPC(ksp, &factors));
  check(PCSetType(factors, PCCHOLESKY));
  check(PCFactorSetMatSolverType(factors, MATSOLVERMUMPS));
  check(EPSSetFromOptions(eps));
  check(EPSSolve(eps));
  std::vector<double> frequencies(count);
  for (int k = 0; k < count; ++k) {
    check(EPSGetEigenvalue(eps, k, &frequencies[k], nullptr));
    frequencies[k] = std::sqrt(frequencies[k]) / (2 * std::numbers::pi);
  }
  check(EPSDestroy(&eps));
  return frequencies;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw Error("name examples/meshes/bracket.msh");
  const Mesh mesh = distribute(PETSC_COMM_WORLD, [&] { return read_mesh(arguments[0]); });
  const Space space(mesh, Lagrange{2, {3}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  const Matrix M = assembler.make_matrix();
  assembler.assemble(K, Elasticity{.young = 210e9});
  assembler.assemble(M, Mass{.density = 7850});
  Dirichlet supports(DefaultExec(), space);
  supports.fix("fixed");

  check(SlepcInitializeNoArguments());
  // A fixed dof that stayed in the matrices would add a false mode.
  const GlobalDofs free = GlobalDofs(space).without(supports);
  const auto found = lowest_frequencies(PetscMatrix(free, K), PetscMatrix(free, M), 6);
  check(SlepcFinalize());

  // As scikit-fem computes them.
  const std::array expected{1395.796, 1744.208, 2392.257, 3666.665, 6585.974, 6989.615};
  int wrong = 0;
  for (std::size_t k = 0; k < expected.size(); ++k) {
    PetscPrintf(PETSC_COMM_WORLD, "%.4f Hz\n", found[k]);
    if (!(std::abs(found[k] / expected[k] - 1) < 1e-5)) wrong = 1;
  }
  return wrong;
}

int main(int argc, char** argv) { return run_on_ranks(argc, argv, run); }
