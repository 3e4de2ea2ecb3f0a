// Stokes flow in a channel, with Taylor-Hood elements: −Δu + ∇p = 0 and div u = 0. The inflow is a
// parabola and the outflow is free, so the solution is Poiseuille's, which these elements hold
// exactly.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

struct Incompressibility {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> pressure, Test<Vec3> v, Point /*p*/) const {
    return -pressure.value() * v.div();
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Scalar> q, Point /*p*/) const {
    return -u.div() * q.value();
  }
};

struct Parabola {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const { return {4 * x[1] * (1 - x[1]), 0, 0}; }
};

struct Drop {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return 8 * (1 - x[0]); }
};

bool run() {
  const Mesh mesh = make_box(CellType::triangle, 12);
  const Space velocities(mesh, Lagrange{2, {2}});
  const Space pressures(mesh, Lagrange{1});
  BlockAssembler system(DefaultExec(), {velocities, pressures});
  const Matrix A = system.make_matrix();
  system.block(0, 0).assemble(A, Diffusion{});
  system.block(0, 1).assemble(A, Incompressibility());
  system.block(1, 0).assemble(A, Incompressibility());
  Dirichlet fixed(DefaultExec(), velocities);
  for (const char* side : {"xmin", "ymin", "ymax"}) fixed.fix(side, Parabola());
  const Vector x = system.make_vector();
  solve(A, system.make_vector(), x, system.join({{0, fixed}}));
  const Field<Vec3> u(velocities, system.part(x, 0));
  const Field<Scalar> p(pressures, system.part(x, 1));

  const double velocity_error = l2_error(system.block(0, 0), u, Parabola());
  const double pressure_error = l2_error(system.block(1, 1), p, Drop());
  std::cout << "errors: velocity " << velocity_error << ", pressure " << pressure_error << '\n';
  write_vtu("stokes.vtu", velocities, {{"velocity", u}});
  return velocity_error < 1e-7 && pressure_error < 1e-6;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
