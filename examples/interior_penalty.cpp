// −Δu = f with discontinuous elements, by the symmetric interior-penalty method. The same terms
// hold u at 0 on the boundary, so no dof is fixed.
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>
using namespace tenon;

constexpr double pi = std::numbers::pi;
constexpr double penalty = 30;

struct Exact {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return sin(pi * x[0]) * sin(pi * x[1]); }
};

struct Load {
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return 2 * pi * pi * Exact()(p.x()) * v.value();
  }
};

struct Penalty {
  KOKKOS_FUNCTION double operator()(Sides<Trial<Scalar>> u, Sides<Test<Scalar>> v, Point p) const {
    return penalty / p.cell_size() * u.jump().value() * v.jump().value() -
           dot(u.mean().grad(), p.normal()) * v.jump().value() -
           dot(v.mean().grad(), p.normal()) * u.jump().value();
  }
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return penalty / p.cell_size() * u.value() * v.value() - dot(u.grad(), p.normal()) * v.value() -
           dot(v.grad(), p.normal()) * u.value();
  }
};

double error_with(int cells) {
  const Space space(make_box(CellType::quadrilateral, cells), Discontinuous{2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix(Coupling::facets);
  assembler.assemble(A, integral(Diffusion{}) + interior_integral(Penalty()) +
                            integral(Penalty()).over("@boundary"));
  const Vector b = assembler.make_vector();
  assembler.assemble(b, Load());
  const Field<Scalar> u(space);
  solve(A, b, u, Dirichlet(DefaultExec(), space));
  write_vtu("interior_penalty.vtu", space, {{"u", u}});
  return l2_error(assembler, u, Exact());
}

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double coarse = error_with(8);
  const double fine = error_with(16);
  const double rate = std::log2(coarse / fine);
  std::cout << "error " << coarse << ", then " << fine << ": rate " << rate << '\n';
  return std::abs(rate - 3) < 0.2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
