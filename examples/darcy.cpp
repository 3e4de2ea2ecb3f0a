// Mixed Darcy flow through two layers in series: u / k + ∇p = 0 and div u = 0, with p = 1 at the
// inlet and 0 at the outlet. Raviart-Thomas elements keep the flux whole across the jump in k.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

struct Resistance {
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    const double permeability = p.x()[0] < 0.5 ? 1 : 0.01;
    return dot(u.value(), v.value()) / permeability;
  }
};

struct Divergence {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> pressure, Test<Vec3> v, Point /*p*/) const {
    return -pressure.value() * v.div();
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Scalar> q, Point /*p*/) const {
    return -u.div() * q.value();
  }
};

struct Inlet {
  KOKKOS_FUNCTION double operator()(Test<Vec3> v, Point p) const {
    return -dot(v.value(), p.normal());
  }
};

struct Outflow {
  KOKKOS_FUNCTION double operator()(Point p, Known<Vec3> u) const {
    return dot(u.value(), p.normal());
  }
};

bool run() {
  const Mesh mesh = make_box(CellType::triangle, 8);
  const Space fluxes(mesh, RaviartThomas{2});
  const Space pressures(mesh, Discontinuous{1});
  BlockAssembler system(DefaultExec(), {fluxes, pressures});
  const Matrix A = system.make_matrix();
  const Vector b = system.make_vector();
  system.block(0, 0).assemble(A, Resistance());
  system.block(0, 1).assemble(A, Divergence());
  system.block(1, 0).assemble(A, Divergence());
  system.block(0, 0).assemble(system.part(b, 0), integral(Inlet()).over("xmin"));
  Dirichlet walls(DefaultExec(), fluxes);
  for (const char* wall : {"ymin", "ymax"}) walls.fix(wall);  // The normal part.
  const Vector x = system.make_vector();
  solve(A, b, x, system.join({{0, walls}}));
  const Field<Vec3> u(fluxes, system.part(x, 0));
  const Field<Scalar> p(pressures, system.part(x, 1));

  const double flow = system.block(0, 0).integrate(integral(Outflow(), u).over("xmax"));
  const double pressure = probe(system.block(1, 1), {0.75, 0.3, 0}, p);
  std::cout << "flow " << flow << ", pressure in the tight layer " << pressure << '\n';
  write_vtu("darcy.vtu", pressures, {{"pressure", p}});
  const double exact = 1 / (0.5 / 1 + 0.5 / 0.01);
  return std::abs(flow / exact - 1) < 1e-7 && std::abs(pressure - 0.25 * exact / 0.01) < 1e-7;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
