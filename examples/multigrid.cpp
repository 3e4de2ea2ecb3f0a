// The steel bracket on any number of ranks, solved with algebraic multigrid:
//   mpirun -n 4 multigrid examples/meshes/bracket.msh -ksp_monitor
#include <tenon/petsc.hpp>
using namespace tenon;

struct Work {
  Vec3 traction;
  KOKKOS_FUNCTION double operator()(Point, Known<Vec3> u) const { return dot(traction, u.value()); }
};

int run(const std::vector<std::string>& arguments) {
  if (arguments.empty()) throw Error("name examples/meshes/bracket.msh");
  const Vec3 traction{0, 0, -1e6};

  const Mesh mesh = distribute(PETSC_COMM_WORLD, [&] { return read_mesh(arguments[0]); });
  const Space space(mesh, Lagrange{2, {3}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  assembler.assemble(K, Elasticity{.young = 210e9});
  assembler.assemble(f, integral(Source{traction}).over("load"));
  Dirichlet supports(DefaultExec(), space);
  supports.fix("fixed");
  const Field<Vec3> u(space);
  const SolveResult result = PetscSolver(K, supports).solve(f, u);
  write_vtu("multigrid.pvtu", space, {{"displacement", u}});

  // The load's work, as DOLFINx computes it.
  const double energy = assembler.integrate(integral(Work{traction}, u).over("load"));
  PetscPrintf(PETSC_COMM_WORLD, "energy %g J, in %d iterations\n", energy, result.iterations);
  return std::abs(energy / 0.0334038353565 - 1) < 1e-7 && result.iterations < 150 ? 0 : 1;
}

int main(int argc, char** argv) { return run_on_ranks(argc, argv, run); }
