// Finds the stiffest cantilever that fills 15% of a cube. The density ρ is a smoothed design x, and
// the stiffness goes as ρ³. The adjoint gives the gradient. The argument is the cells a side.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

/// The optimality criterion: x grows where it saves most, as far as the volume allows.
void update(const Field<Scalar>& design, const Vector& slope, const Vector& volumes) {
  const Vector& x = design;
  const Vector old = design.clone();
  for (double low = 1e-9, high = 1e9; high > 1.001 * low;) {
    const double price = std::sqrt(low * high);
    double volume = 0;
    Kokkos::parallel_reduce(
        "update", x.size(),
        KOKKOS_LAMBDA(int i, double& sum) {
          const double wanted = old(i) * sqrt(fmax(-slope(i), 0.0) / (price * volumes(i)));
          x(i) = fmin(fmax(wanted, fmax(old(i) - 0.2, 1e-3)), fmin(old(i) + 0.2, 1.0));
          sum += x(i) * volumes(i);
        },
        volume);
    (volume > 0.15 ? low : high) = price;
  }
}

bool run(int n) {
  const DefaultExec exec;
  const Mesh mesh = make_box(CellType::hexahedron, n);
  Assembler solid(exec, Space(mesh, Lagrange{1, {3}}));
  Assembler design(exec, Space(mesh, Lagrange{1}));
  const Field<Vec3> u(solid.space());
  const Field<Scalar> x(design.space()), rho(design.space()), slope(design.space());
  Dirichlet wall(exec, u.space());
  wall.fix("xmin");

  const auto strain_energy = KOKKOS_LAMBDA(Varied<Vec3> w, Point, Varied<Scalar> density) {
    const Dual2 r = density.value();
    return (1e-4 + r * r * r) / 2 * inner(Elasticity{}.stress(w.grad()), w.grad());
  };
  const auto tip = KOKKOS_LAMBDA(Point p) { return times_value(Vec3{0, 0, -exp(-30 * p.x()[2])}); };
  const auto work = integral(tip).over("xmax");
  const auto form = integral(strain_energy, rho) - work;
  const auto weighted = KOKKOS_LAMBDA(Point, Known<Scalar> f) { return times_value(f.value()); };
  const Matrix K = solid.make_matrix(), F = design.make_matrix();
  const Vector f = solid.make_vector(), b = design.make_vector(), volumes = design.make_vector();
  solid.assemble(f, work);
  design.assemble(volumes, Source{1.0});
  design.assemble(F, integral(Mass{}) + integral(Diffusion{0.5 / (n * n)}));
  const Solver solver(K, wall), filter(F, Dirichlet(exec, x.space()));

  // Returns the load's work at x, and sets its slope.
  const auto analyse = [&] {
    design.assemble(b, integral(weighted, x));
    filter.solve(b, rho);
    solid.assemble_jacobian(K, form, u);
    solver.solve(f, u);
    const auto at_u = adjoint(solid, work, form, u, solver);
    const Field<Scalar> smoothed(x.space());
    filter.solve_transposed(at_u.gradient(rho), smoothed);
    design.assemble(slope, integral(weighted, smoothed));
    return at_u.value();
  };

  // Taylor's test: what the slope leaves of a change must fall with the square of the step.
  const auto remainder = [&](double step) {
    Kokkos::deep_copy(x.values(), 0.15);
    const double before = analyse();
    const Vector &along = slope, &values = x;
    double predicted = 0;
    Kokkos::parallel_reduce(
        "step", values.size(),
        KOKKOS_LAMBDA(int i, double& sum) {
          values(i) += step * (1 + sin(1.0 * i));
          sum += step * (1 + sin(1.0 * i)) * along(i);
        },
        predicted);
    return analyse() - before - predicted;
  };
  const double order = std::log2(remainder(2e-4) / remainder(1e-4));

  const double first = analyse();
  for (int step = 0; step < 30; ++step, analyse()) update(x, slope, volumes);
  const double gain = first / analyse();
  write_vtu("topology.vtu", x.space(), {{"density", rho}});
  std::cout << "Taylor's order is " << order << ", and it is " << gain << " times as stiff\n";
  return std::abs(order - 2) < 0.05 && gain > 3;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run(argc > 1 ? std::stoi(argv[1]) : 10) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
