// Prints a hash of the bits of some matrices, vectors and solutions. `same_bits_test.cpp` compares
// it between runs. A CPU's batches grow with its threads, so their size changes too.
#include <iostream>

#include "support/meshes.hpp"

namespace tenon::test {

/// It varies within the cells of one group alone.
struct ByGroup {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return (p.group() == 2 ? 1 + p.x()[0] : 1) * dot(u.grad(), v.grad());
  }
};

struct Hot {
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point p) const {
    return sqrt(1 + u.value() * u.value() + p.x()[1]) * dot(u.grad(), v.grad());
  }
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return sin(3 * x[0]) + x[1] * x[2]; }
  KOKKOS_FUNCTION double operator()(Point p) const { return (*this)(p.x()); }
};

struct Rubber {
  KOKKOS_FUNCTION auto operator()(Unknown<Vec3> u, Point /*p*/) const {
    const Mat3Of<Dual> F = identity() + u.grad();
    return times_grad(F + (3 * log(det(F)) - 1) * transpose(inverse(F)));
  }
  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const { return 0.1 * Vec3{sin(x[1]), x[0] * x[2], x[0]}; }
};

struct Tuned {
  KOKKOS_FUNCTION auto operator()(Unknown<Scalar> u, Point /*p*/, Unknown<Scalar> k) const {
    return times_grad(exp(k.value() + u.value()) * u.grad());
  }
};

namespace {

void print(const std::vector<double>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(double));
  std::cout << "digest " << std::hash<std::string_view>()(bytes) << '\n';
}

template <class V, class Material>
void print_newton_step(const Space& space) {
  Assembler assembler(DefaultExec(), space);
  const Field<V> u(space);
  interpolate(u, Material());
  const Matrix J = assembler.make_matrix();
  const Vector r = assembler.make_vector();
  assembler.assemble_jacobian(J, Material(), u);
  assembler.assemble_residual(r, Material(), u);
  print(host_vector(J.values));
  print(host_vector(r));
}

/// Large enough for several levels, and for many chunks in a dot product.
void print_solves() {
  const Space space(skewed_box(CellType::triangle, 32), {2, {2}});
  Assembler assembler(DefaultExec(), space);
  Dirichlet fixed(DefaultExec(), space);
  const Field<Vec3> u(space);
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Elasticity{});
  const Vector balanced = device_vector(times(host_matrix(A), random_values(space.num_dofs())));
  solve(A, balanced, u, fixed);
  print(host_vector(u.values()));
  fixed.fix("xmin");
  fixed.fix("xmax", Vec3{0.1, 0.1, 0});
  Kokkos::deep_copy(u.values(), 0);
  newton(assembler, Rubber(), u, fixed);
  print(host_vector(u.values()));

  const Space scalars(skewed_box(CellType::tetrahedron, 8), {2});
  Assembler heat(DefaultExec(), scalars);
  Dirichlet ends(DefaultExec(), scalars);
  ends.fix("xmin", 1.0);
  ends.fix("xmax");
  const Field<Scalar> T(scalars);
  newton(heat, Hot(), T, ends);
  print(host_vector(T.values()));
  const Field<Scalar> k(Space(scalars.mesh(), Lagrange{1}));
  print(host_vector(adjoint(heat, Source{1.0}, integral(Tuned(), k), T, ends).gradient(k)));
}

/// The last tenth of the cells are group 2.
Mesh grouped_box(CellType type, int n) {
  detail::MeshData data = detail::box_data(type, n);
  const std::vector<double> shifts = random_values(data.coordinates.size());
  for (std::size_t k = 0; k < shifts.size(); ++k) data.coordinates[k] += 0.05 / n * shifts[k];
  const auto cells = static_cast<int>(data.cells[0].numbers.size());
  std::vector<int> members(cells / 10);
  std::iota(members.begin(), members.end(), cells - cells / 10);
  data.groups = {{"last", 2, 3, {members}, {}}};
  return Mesh(data);
}

}  // namespace
}  // namespace tenon::test

int main(int argc, char** argv) try {
  using namespace tenon;
  using namespace tenon::test;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (const CellType type : cell_types) {
    const Mesh mesh = skewed_box(type, 5);
    print(assembled(Space(mesh, {3}), Diffusion{}).values);
    print(assembled(Space(mesh, {1, {mesh.dim()}}), Elasticity{}).values);
    print(assembled(Space(mesh, Nedelec{2}), Mass{}).values);
    print({Assembler(DefaultExec(), Space(mesh, {2})).integrate(Hot())});
    for (const int p : {1, 2}) {
      print_newton_step<Scalar, Hot>(Space(mesh, {p}));
      print_newton_step<Vec3, Rubber>(Space(mesh, {p, {3}}));
    }
    if (mesh.dim() == 3) print(assembled(Space(grouped_box(type, 18), {1}), ByGroup()).values);
  }
  print_solves();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
