// Convection that dwarfs diffusion: -ε Δu + a·∇u = 1, with u = 0 at both ends of a channel. The
// layer at the outflow is far thinner than a cell, so Galerkin's method swings, and SUPG does not.
#include <iostream>
#include <tenon/tenon.hpp>
using namespace tenon;

/// The test function gains τ a·∇v. On rectangles the second derivatives of u add nothing to that.
struct Channel {
  Vec3 flow;
  double diffusivity;
  bool stabilised;

  KOKKOS_FUNCTION double weighted(Test<Scalar> v, Point p) const {
    const double h = p.cell_size() / sqrt(2.0);  // A square's side, from its diagonal.
    const double peclet = norm(flow) * h / (2 * diffusivity);
    const double tau = h / (2 * norm(flow)) * (1 / tanh(peclet) - 1 / peclet);
    return v.value() + (stabilised ? tau : 0) * dot(flow, v.grad());
  }

  /// The matrix, and then the load.
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return diffusivity * dot(u.grad(), v.grad()) + dot(flow, u.grad()) * weighted(v, p);
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const { return weighted(v, p); }
};

/// The error at the last node before the layer, where the solution is x.
double error_of(const Channel& channel) {
  const Space space(make_box(CellType::quadrilateral, 20), Lagrange{1});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, channel);
  assembler.assemble(b, channel);
  Dirichlet ends(DefaultExec(), space);
  ends.fix("xmin");
  ends.fix("xmax");
  const Field<Scalar> u(space);
  solve(A, b, u, ends, {.method = Method::gmres});
  write_vtu(channel.stabilised ? "supg.vtu" : "galerkin.vtu", space, {{"u", u}});
  return std::abs(probe(assembler, {0.95, 0.5, 0}, u) - 0.95);
}

bool run() {
  const double galerkin = error_of({{1, 0, 0}, 2e-3, false});
  const double supg = error_of({{1, 0, 0}, 2e-3, true});
  std::cout << "error before the layer: Galerkin " << galerkin << ", SUPG " << supg << '\n';
  return galerkin > 0.5 && supg < 1e-7;
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
