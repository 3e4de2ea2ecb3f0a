// From a Gmsh file to a matrix and a solution: -Δu = 1, with u = 0 on the boundary.
#include <iostream>
#include <tenon/tenon.hpp>

bool run(const char* path) {
  const Kokkos::DefaultExecutionSpace exec;
  const tenon::Mesh mesh = tenon::read_mesh(path);
  const tenon::Space space(mesh, tenon::Lagrange{2});
  tenon::Assembler assembler(exec, space);  // keeps the plan and the workspace
  const tenon::Matrix A = assembler.make_matrix();
  const tenon::Vector b = assembler.make_vector();
  const tenon::Vector u = assembler.make_vector();
  assembler.assemble(A, tenon::Diffusion{});
  assembler.assemble(b, tenon::Source{1.0});
  const tenon::Indices fixed = space.dofs(mesh.group("@boundary"));
  tenon::conjugate_gradient(exec, A, b, u, fixed);

  // All the heat that the source makes must leave through the boundary.
  const tenon::Vector reactions = tenon::residual(exec, A, u, b);
  double outflow = 0;
  Kokkos::parallel_reduce(
      "outflow", fixed.size(), KOKKOS_LAMBDA(int i, double& sum) { sum -= reactions(fixed(i)); },
      outflow);
  std::cout << A.numRows() << " dofs, " << A.nnz() << " nonzeros; heat made "
            << tenon::measure(mesh) << ", heat leaving " << outflow << '\n';
  return std::abs(outflow / tenon::measure(mesh) - 1) < 1e-6;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc == 2) return run(argv[1]) ? 0 : 1;
  std::cerr << "Usage: mesh_file MESH.msh\n";
  return 2;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
