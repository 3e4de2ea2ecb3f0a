// -Δu = 1 with u = 0 on the boundary, from the mesh file in the first argument to poisson.vtu.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc != 2) throw Error("Usage: poisson MESH.msh");
  const Space space(read_mesh(argv[1]), Lagrange{2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  const auto laplace = KOKKOS_LAMBDA(Trial<Scalar> u, Test<Scalar> v, Point) {
    return dot(u.grad(), v.grad());
  };
  assembler.assemble(A, laplace);
  assembler.assemble(b, Source{1.0});
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("@boundary", 0.0);
  const Field<Scalar> u(space);
  solve(A, b, u, fixed);
  write_vtu("poisson.vtu", space, {{"u", u}});

  // All the heat that the source makes must leave through the boundary.
  const double leaving = -fixed.reaction(residual(DefaultExec(), A, u, b), "@boundary")[0];
  return std::abs(leaving / measure(space.mesh()) - 1) < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
