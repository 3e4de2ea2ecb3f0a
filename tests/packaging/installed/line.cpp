// Solves −Δu = 0 between two fixed sides, with the direct solver if this Tenon has one, and
// takes the mesh through Exodus if it can.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Space space(make_box(CellType::triangle, 24), Lagrange{1});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Diffusion{});
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("xmin", 0.0);
  fixed.fix("xmax", 1.0);
  const Field<Scalar> u(space);
  const std::string solver = solve(A, assembler.make_vector(), u, fixed).solver;
  const double value = probe(assembler, {0.3, 0.5, 0}, u);
  std::cout << solver << " gives " << value << '\n';
  if (has_exodus) {
    write_exodus("line.exo", space, {{"u", u}});
    if (read_mesh("line.exo").group("xmax").size() != 24) return 1;
  }
  const bool is_expected = solver == (has_direct_solver ? "direct" : "cg+multigrid");
  return is_expected && std::abs(value - 0.3) < 1e-9 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
