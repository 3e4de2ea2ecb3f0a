// Heat flows along a fin on the unit square, from its base at x = 0 to its tip at x = 1.
#include <cmath>
#include <cstdio>
#include <tenon/tenon.hpp>

namespace {
using namespace tenon;

int differs(const char* what, double found, double exact, double tolerance) {
  std::printf("%s: %.10g, exact %.10g, tolerance %g\n", what, found, exact, tolerance);
  return std::abs(found - exact) <= tolerance ? 0 : 1;
}

// The conductivity is (1 + x)^2, the faces lose 2 T and the tip 4 T. So T = 1 / (1 + x)^2.
int convecting(const Space& space, const Field<Scalar>& T) {
  Assembler assembler(DefaultExec(), space);
  const auto conduction = KOKKOS_LAMBDA(Trial<Scalar> u, Test<Scalar> v, Point p) {
    return (1 + p.x()[0]) * (1 + p.x()[0]) * dot(u.grad(), v.grad());
  };
  const auto exact = KOKKOS_LAMBDA(Vec3 x) { return 1 / ((1 + x[0]) * (1 + x[0])); };
  const auto form =
      integral(conduction) + 2.0 * integral(Mass{}) + integral(Mass{4.0}).over("xmax");
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, form);
  Dirichlet base(DefaultExec(), space);
  base.fix("xmin", 1.0);
  solve(A, b, T, base);

  MatrixFree product = assembler.make_matrix_free();
  assembler.assemble(product, form);
  const Field<Scalar> again(space);
  solve(product, b, again, base, {.tolerance = 1e-12});

  const auto value = KOKKOS_LAMBDA(Point, Known<Scalar> t) { return t.value(); };
  const auto gap = KOKKOS_LAMBDA(Point, Known<Scalar> s, Known<Scalar> t) {
    return fabs(s.value() - t.value());
  };
  const auto heat = base.reaction(residual(DefaultExec(), A, T, b), "xmin");
  return differs("L2 error", l2_error(assembler, T, exact), 0, 2e-4) +
         differs("T at x = 0.6", probe(assembler, Vec3{0.6, 0.3, 0}, T), 1 / 2.56, 2e-4) +
         differs("Heat from the base", heat[0], 2, 2e-4) +
         differs("Mean T at the tip", assembler.integrate(integral(value, T).over("xmax")), 0.25,
                 2e-5) +
         differs("Gap to the matrix-free T", assembler.integrate(integral(gap, T, again)), 0, 1e-8);
}

// The conductivity is T, and the tip radiates 1.5 T^4. So T = sqrt(4 - 3 x).
int radiating(const Space& space) {
  Assembler assembler(DefaultExec(), space);
  const auto conduction = KOKKOS_LAMBDA(Unknown<Scalar> u, Test<Scalar> v, Point) {
    return u.value() * dot(u.grad(), v.grad());
  };
  const auto radiation = KOKKOS_LAMBDA(Unknown<Scalar> u, Test<Scalar> v, Point) {
    return 1.5 * pow(u.value(), 4.0) * v.value();
  };
  const auto exact = KOKKOS_LAMBDA(Vec3 x) { return sqrt(4 - 3 * x[0]); };
  const auto start = KOKKOS_LAMBDA(Vec3) { return 2.0; };
  Dirichlet base(DefaultExec(), space);
  base.fix("xmin", 2.0);
  const Field<Scalar> T(space);
  interpolate(T, start);
  const NewtonResult result =
      newton(assembler, integral(conduction) + integral(radiation).over("xmax"), T, base);
  std::printf("Newton's iterations: %d, at most 10\n", static_cast<int>(result.iterations));
  return (result.iterations <= 10 ? 0 : 1) +
         differs("Radiating, L2 error", l2_error(assembler, T, exact), 0, 2e-4) +
         differs("Radiating, heat from the base", base.reaction(result.residual, "xmin")[0], 1.5,
                 1e-6);
}

int written(const Space& space, const Field<Scalar>& T) {
  const char* path = "cooling_fin.vtu";
  write_vtu(path, space, {{"T", T}});
  const Mesh mesh = read_mesh(path);
  std::remove(path);
  return differs("Area in the file", measure(mesh), 1, 1e-12) +
         differs("Perimeter in the file", measure(mesh, mesh.group("@boundary")), 4, 1e-12) +
         differs("Dofs on the file's mesh", Space(mesh, Lagrange{2}).num_dofs(), 17 * 17, 0);
}

int run() {
  const Space space(make_box(CellType::quadrilateral, 8), Lagrange{2});
  const Field<Scalar> T(space);
  int failures = convecting(space, T);
  failures += written(space, T);
  return failures + radiating(space);
}
}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  return run() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
