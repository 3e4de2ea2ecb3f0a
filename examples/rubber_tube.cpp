// A pressure inflates a tube of incompressible rubber. The material is its energy,
// ψ = μ/2 (F:F − 3) − (μ + p) (J − 1), and the pressure field p keeps the volume. A quarter of the
// tube's section is meshed, with as many cells a side as the argument says.
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>
using namespace tenon;

/// The radii go from 1 to 2. "xmin" is the bore.
Mesh quarter_ring(int n) {
  Mesh mesh = make_box(CellType::quadrilateral, n);
  const Coordinates box = mesh.coordinates();
  const Kokkos::View<double**> ring("ring", box.extent(0), 2);
  Kokkos::parallel_for(
      "bend", ring.extent(0), KOKKOS_LAMBDA(int i) {
        ring(i, 0) = (1 + box(i, 0)) * cos(std::numbers::pi / 2 * box(i, 1));
        ring(i, 1) = (1 + box(i, 0)) * sin(std::numbers::pi / 2 * box(i, 1));
      });
  mesh.move_to(ring);
  return mesh;
}

bool run(int n) {
  // Rivlin's closed form gives the pressure that takes the bore's radius from 1 to a.
  const double mu = 1;
  const double a = 1.5;
  const double skin = std::sqrt(3 + a * a) / 2;  // The stretch of the outside.
  const double inflation = mu * (std::log(a / skin) + (1 / (skin * skin) - 1 / (a * a)) / 2);

  const auto rubber = KOKKOS_LAMBDA(Varied<Vec3> u, Varied<Scalar> p, Point) {
    const Mat3Of<Dual2> F = identity() + u.grad();
    return mu / 2 * (inner(F, F) - 3) - (p.value() + mu) * (det(F) - 1);
  };
  // The pressure follows the surface as that turns and grows.
  const auto inflating = KOKKOS_LAMBDA(Unknown<Vec3> u, Point at) {
    const Mat3Of<Dual> F = identity() + u.grad();
    return times_value(inflation * det(F) * (transpose(inverse(F)) * at.normal()));
  };
  const Mesh mesh = quarter_ring(n);
  const Field<Vec3> u(Space(mesh, Lagrange{2, {2}}));
  const Field<Scalar> p(Space(mesh, Lagrange{1}));
  BlockAssembler system(DefaultExec(), {u.space(), p.space()});
  Dirichlet mirrors(DefaultExec(), u.space());
  mirrors.fix("ymin", 0.0, "y");
  mirrors.fix("ymax", 0.0, "x");
  const auto form = integral(rubber) + integral(inflating).over("xmin");
  const NewtonResult result = newton(system, form, std::tuple(u, p), system.join({{0, mirrors}}));
  write_vtu("rubber_tube.vtu", u.space(), {{"displacement", u}});

  const double radius = 1 + probe(system.block(0, 0), {1, 0, 0}, u)[0];
  std::cout << "the bore's radius is " << radius << ", after " << result.iterations << " steps\n";
  return std::abs(radius / a - 1) < 0.5 / (n * n);
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(argc > 1 ? std::stoi(argv[1]) : 12) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
