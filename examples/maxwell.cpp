// Maxwell's equations in a perfectly conducting cube: curl curl E + E = f, with Nédélec elements.
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>
using namespace tenon;

constexpr double pi = std::numbers::pi;

/// It has no divergence, and no tangential part on the walls, and curl curl E is 2π² E.
struct Exact {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const {
    const Vec3 s{sin(pi * x[0]), sin(pi * x[1]), sin(pi * x[2])};
    return {s[1] * s[2], s[2] * s[0], s[0] * s[1]};
  }
};

struct Maxwell {
  KOKKOS_FUNCTION double operator()(Trial<Vec3> E, Test<Vec3> v, Point /*p*/) const {
    return dot(E.curl(), v.curl()) + dot(E.value(), v.value());
  }
  KOKKOS_FUNCTION double operator()(Test<Vec3> v, Point p) const {
    return (2 * pi * pi + 1) * dot(Exact()(p.x()), v.value());
  }
};

double error_with(int cells) {
  const Space space(make_box(CellType::tetrahedron, cells), Nedelec{2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Maxwell());
  assembler.assemble(b, Maxwell());
  Dirichlet walls(DefaultExec(), space);
  walls.fix("@boundary");  // The tangential part.
  const Field<Vec3> E(space);
  solve(A, b, E, walls);
  write_vtu("maxwell.vtu", space, {{"E", E}});
  return l2_error(assembler, E, Exact());
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double coarse = error_with(3);
  const double fine = error_with(6);
  const double rate = std::log2(coarse / fine);
  std::cout << "error " << coarse << ", then " << fine << ": rate " << rate << '\n';
  return std::abs(rate - 2) < 0.2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
