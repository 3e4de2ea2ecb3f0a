// A square cools through its sides while its conductivity rises, so each step has a new matrix.
// Crank-Nicolson takes the steps, which go to heat.pvd.
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>
using namespace tenon;

/// The solution of ∂T/∂t = (1 + 10 t) ΔT that starts as sin πx sin πy.
struct Exact {
  double t;

  KOKKOS_FUNCTION double operator()(Vec3 x) const {
    constexpr double pi = std::numbers::pi;
    return exp(-2 * pi * pi * (t + 5 * t * t)) * sin(pi * x[0]) * sin(pi * x[1]);
  }
};

bool run() {
  const int steps = 20;
  const double dt = 0.0025;
  const Space space(make_box(CellType::quadrilateral, 12), Lagrange{2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  Dirichlet cold(DefaultExec(), space);
  cold.fix("@boundary");
  const Field<Scalar> T(space);
  interpolate(T, Exact{0});

  const Solver solver(A, cold);
  TimeSeries series("heat.pvd");
  series.write(0, space, {{"T", T}});
  for (int step = 1; step <= steps; ++step) {
    const double weight = dt / 2 * (1 + 10 * (step - 0.5) * dt);
    const auto carried_over = KOKKOS_LAMBDA(Test<Scalar> v, Point, Known<Scalar> old) {
      return old.value() * v.value() - weight * dot(old.grad(), v.grad());
    };
    const Field<Scalar> previous = T.clone();  // A plain copy would share T's values.
    assembler.assemble(A, integral(Mass{}) + weight * integral(Diffusion{}));
    assembler.assemble(b, integral(carried_over, previous));
    solver.solve(b, T);
    series.write(step * dt, space, {{"T", T}});
  }

  const double error = l2_error(assembler, T, Exact{steps * dt});
  std::cout << "centre " << probe(assembler, {0.5, 0.5, 0}, T) << "; L2 error " << error << '\n';
  return error < 1e-4;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
