// A steel bracket, clamped at its bolt holes and pulled down at its pin hole. Its stress goes to
// elasticity.vtu.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

bool run(const char* path) {
  const DefaultExec exec;
  const Space space(read_mesh(path), Lagrange{2, {3}});  // three components
  const Elasticity steel{.young = 210e9, .poisson_ratio = 0.3};
  const Vec3 traction{0, 0, -1e6};

  Assembler assembler(exec, space);
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  assembler.assemble(K, steel);
  assembler.assemble(f, integral(Source{traction}).over("load"));
  Dirichlet supports(exec, space);
  supports.fix("fixed");
  const Field<Vec3> u(space);
  solve(K, f, u, supports);

  const auto stress = KOKKOS_LAMBDA(Point, Known<Vec3> w) { return steel.stress(w.grad()); };
  write_vtu("elasticity.vtu", space,
            {{"displacement", u}, {"stress", recover(assembler, stress, u)}});

  // The load's work, as DOLFINx computes it; and the support must carry the whole load.
  const auto work = KOKKOS_LAMBDA(Point, Known<Vec3> w) { return dot(traction, w.value()); };
  const double energy = assembler.integrate(integral(work, u).over("load"));
  const Vec3 reaction = supports.reaction(residual(exec, K, u, f), "fixed");
  const Vec3 load = measure(space.mesh(), space.mesh().group("load")) * traction;
  std::cout << "energy " << energy << " J; reaction " << reaction[2] << " N\n";
  return std::abs(energy / 0.0334038353565 - 1) < 1e-7 && norm(reaction + load) < 1e-6 * norm(load);
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw Error("Usage: elasticity examples/meshes/bracket.msh");
  return run(argv[1]) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
