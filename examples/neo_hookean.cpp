// A rubber cube is stretched to twice its length, and then twisted. Only the residual is written
// down: the Jacobian comes from automatic differentiation.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

bool run() {
  const double mu = 1;
  const double lambda = 10;
  const auto rubber = KOKKOS_LAMBDA(Unknown<Vec3> u, Point) {
    const Mat3Of<Dual> F = identity() + u.grad();
    const Mat3Of<Dual> piola = mu * F + (lambda * log(det(F)) - mu) * transpose(inverse(F));
    return times_grad(piola);
  };
  const Space space(make_box(CellType::hexahedron, 4), Lagrange{1, {3}});
  Assembler assembler(DefaultExec(), space);
  const Field<Vec3> u(space);

  // On rollers the stretch is uniform. The sides, which carry nothing, shrink to s.
  Dirichlet rollers(DefaultExec(), space);
  rollers.fix("xmin", 0.0, "x");
  rollers.fix("ymin", 0.0, "y");
  rollers.fix("zmin", 0.0, "z");
  rollers.fix("xmax", 1.0, "x");
  const NewtonResult stretched = newton(assembler, rubber, u, rollers);
  const double s = 1 + probe(assembler, {1, 1, 1}, u)[1];
  const double pressure = lambda * std::log(2 * s * s) - mu;
  const double force = rollers.reaction(stretched.residual, "xmax", "x")[0];
  std::cout << "force " << force << " in " << stretched.iterations << " iterations\n";

  // Half a turn of one end. A step that fails changes nothing, so a shorter one can follow.
  Dirichlet grips(DefaultExec(), space);
  grips.fix("xmin");
  double angle = 0;
  for (double step = 3; angle < 3 && step > 0.01;) {
    const double next = std::min(angle + step, 3.0);
    const auto turned = KOKKOS_LAMBDA(Vec3 x) {
      const Vec3 arm{0, x[1] - 0.5, x[2] - 0.5};
      return Vec3{1, 0, 0} + (cos(next) - 1) * arm + sin(next) * cross(Vec3{1, 0, 0}, arm);
    };
    grips.fix("xmax", turned);
    try {
      newton(assembler, rubber, u, grips,
             {.max_iterations = 10, .linear = {.max_iterations = 500}});
      angle = next;
    } catch (const NotConverged& failure) {
      std::cout << "to angle " << next << ": " << failure.what() << '\n';
      step /= 2;
    }
  }
  write_vtu("neo_hookean.vtu", space, {{"displacement", u}});
  return std::abs(mu * s + pressure / s) < 1e-8 &&
         std::abs(force - (2 * mu + pressure / 2)) < 1e-8 && angle == 3;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
