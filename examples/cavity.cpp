// A lid drives a fluid round a square cavity: (u·∇)u − Δu / Re + ∇p = 0 and div u = 0, at Re = 100.
// One residual has both equations. The argument is the number of cells a side.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

bool run(int n) {
  const double reynolds = 100;
  const auto navier_stokes =
      KOKKOS_LAMBDA(Unknown<Vec3> u, Unknown<Scalar> p, Test<Vec3> v, Test<Scalar> q, Point) {
    return dot(u.grad() * u.value(), v.value()) + inner(u.grad(), v.grad()) / reynolds -
           p.value() * v.div() - u.div() * q.value();
  };
  const Mesh mesh = make_box(CellType::quadrilateral, n);
  const Field<Vec3> u(Space(mesh, Lagrange{2, {2}}));
  const Field<Scalar> p(Space(mesh, Lagrange{1}));
  BlockAssembler system(DefaultExec(), {u.space(), p.space()});
  Dirichlet walls(DefaultExec(), u.space());
  walls.fix("ymax", Vec3{1, 0, 0});
  for (const char* side : {"xmin", "xmax", "ymin"}) walls.fix(side);
  const NewtonResult result =
      newton(system, navier_stokes, std::tuple(u, p), system.join({{0, walls}}));
  write_vtu("cavity.vtu", u.space(), {{"velocity", u}});

  // Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982), table I, which is good to about 0.005.
  const auto found = probe_all(system.block(0, 0), {{0.5, 0.4531, 0}, {0.5, 0.9531, 0}}, u);
  std::cout << "u is " << found[0][0] << " and " << found[1][0] << ", after " << result.iterations
            << " steps\n";
  return std::abs(found[0][0] + 0.2109) < 0.005 && std::abs(found[1][0] - 0.6872) < 0.005;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(argc > 1 ? std::stoi(argv[1]) : 24) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
