// Stokes flow of two layers in a periodic channel, under the force (8, -10) and a lid of speed 1.
// The viscosity is 2 below y = 1/2 and 1 above, and the shear stress is 6 - 8 y. Taylor-Hood
// elements hold the exact solution.
#include <cmath>
#include <cstdio>
#include <tenon/tenon.hpp>

namespace {
using namespace tenon;

int differs(const char* what, double found, double exact) {
  std::printf("%s: %.12g, exact %.12g\n", what, found, exact);
  return std::abs(found - exact) <= 1e-6 ? 0 : 1;
}

template <class T>
Kokkos::View<T*> pair_of(T first, T second) {
  Kokkos::View<T*> view("pair", 2);
  Kokkos::deep_copy(Kokkos::subview(view, 0), first);
  Kokkos::deep_copy(Kokkos::subview(view, 1), second);
  return view;
}

int first_dof(const Space& space, const Group& group) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), space.dofs(group))(0);
}

// The walls leave the pressure's level open. This tie sets it: p(floor) = 14 - p(lid).
LinearConstraints pressure_level(const Mesh& mesh, const Space& velocities,
                                 const Space& pressures) {
  const int start = velocities.num_dofs();
  const int low = start + first_dof(pressures, mesh.group("ymin"));
  const int high = start + first_dof(pressures, mesh.group("ymax"));
  return LinearConstraints(DefaultExec(), start + pressures.num_dofs(), pair_of(low, low),
                           pair_of(high, -1), pair_of(-1.0, 14.0));
}

int check(const Space& velocities, const Space& pressures, const Field<Vec3>& u,
          const Field<Scalar>& p, const PointData<double>& viscosity) {
  Assembler flow(DefaultExec(), velocities), level(DefaultExec(), pressures);
  const auto exact_u = KOKKOS_LAMBDA(Vec3 x) {
    const double y = x[1];
    return Vec3{y < 0.5 ? 3 * y - 2 * y * y : 6 * y - 4 * y * y - 1, 0, 0};
  };
  const auto exact_p = KOKKOS_LAMBDA(Vec3 x) { return 12 - 10 * x[1]; };
  const auto speed = KOKKOS_LAMBDA(Point, Known<Vec3> w) { return w.value()[0]; };
  const auto dissipation = KOKKOS_LAMBDA(Point, Known<Vec3> w, const double& mu) {
    return 2 * mu * inner(sym(w.grad()), sym(w.grad()));
  };
  return differs("L2 error of the velocity", l2_error(flow, u, exact_u), 0) +
         differs("L2 error of the pressure", l2_error(level, p, exact_p), 0) +
         differs("Greatest speed", probe(flow, Vec3{0.4, 0.75, 0}, u)[0], 1.25) +
         differs("Flow rate", flow.integrate(integral(speed, u)), 0.875) +
         differs("Dissipation", flow.integrate(integral(dissipation, u, viscosity)), 5);
}

int run() {
  const Mesh mesh = make_periodic(make_box(CellType::triangle, 4), "xmin", "xmax");
  const Space velocities(mesh, Lagrange{2, 2}), pressures(mesh, Lagrange{1});
  BlockAssembler system(DefaultExec(), {velocities, pressures});
  const PointData<double> viscosity("viscosity", velocities, 4);  // the default rule at order 2
  const auto layers = KOKKOS_LAMBDA(Point p) { return p.x()[1] < 0.5 ? 2.0 : 1.0; };
  evaluate(system.block(0, 0), viscosity, layers);

  const auto friction = KOKKOS_LAMBDA(Trial<Vec3> u, Test<Vec3> v, Point, const double& mu) {
    return 2 * mu * inner(sym(u.grad()), sym(v.grad()));
  };
  const auto push = KOKKOS_LAMBDA(Trial<Scalar> p, Test<Vec3> v, Point) {
    return -p.value() * v.div();
  };
  const auto volume = KOKKOS_LAMBDA(Trial<Vec3> u, Test<Scalar> q, Point) {
    return -u.div() * q.value();
  };
  const Matrix A = system.make_matrix();
  const Vector b = system.make_vector(), x = system.make_vector();
  system.block(0, 0).assemble(A, integral(friction, viscosity));
  system.block(0, 1).assemble(A, push);
  system.block(1, 0).assemble(A, volume);
  system.block(0, 0).assemble(system.part(b, 0), Source{Vec3{8, -10, 0}});

  Dirichlet walls(DefaultExec(), velocities);
  walls.fix("ymin");
  walls.fix("ymax", Vec3{1, 0, 0});
  solve(A, b, x, system.join({{0, walls}}), pressure_level(mesh, velocities, pressures),
        {.tolerance = 1e-12});
  return check(velocities, pressures, Field<Vec3>(velocities, system.part(x, 0)),
               Field<Scalar>(pressures, system.part(x, 1)), viscosity);
}
}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  return run() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
