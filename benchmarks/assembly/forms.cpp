// From coordinates and an integrand to the CSR values. Each matrix is checked against a residual,
// which takes other kernels.
#include <optional>

#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

/// The default Diffusion and Elasticity, as a user would write them.
struct UsersCopy {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return dot(u.grad(), v.grad());
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point /*p*/) const {
    const double mu = 1 / 2.6;
    const double lambda = 1.5 * mu;
    return 2 * mu * inner(sym(u.grad()), sym(v.grad())) +
           lambda * trace(u.grad()) * trace(v.grad());
  }
};

struct Variable {
  template <class V>
  KOKKOS_FUNCTION double operator()(const Trial<V>& u, const Test<V>& v, const Point& p) const {
    return (1 + dot(p.x(), p.x())) * UsersCopy()(u, v, p);
  }
};

/// A residual r of degree 3 in u, so its Jacobian times u is 3 r.
struct Cubic {
  template <class V>
  KOKKOS_FUNCTION Dual operator()(const Unknown<V>& u, const Test<V>& v, const Point& /*p*/) const {
    return (inner(u.value(), u.value()) + inner(u.grad(), u.grad())) * inner(u.grad(), v.grad());
  }
};

template <class V, class AnyForm>
void check_against_residual(const char* what, Assembler& assembler, const Matrix& A,
                            const AnyForm& form) {
  const Field<V> u(assembler.space(), patternless(assembler.space().num_dofs()));
  const Vector expected = assembler.make_vector();
  assembler.assemble_residual(expected, form, u);
  require_close(what, product(A, u), expected);
}

template <class V, class Integrand>
void time_form(const char* figure, Assembler& assembler, const Matrix& A, const Integrand& form) {
  report_time(figure, [&] { assembler.assemble(A, form); });
  check_against_residual<V>(figure, assembler, A, form);
}

template <class V, class BuiltIn>
Matrix time_built_in(const Mesh& mesh, const Lagrange& element) {
  std::optional<Assembler> assembler;
  Matrix A;
  const auto release = [&] {
    assembler.reset();
    A = {};
  };
  const auto first_matrix = [&] {
    assembler.emplace(DefaultExec(), Space(mesh, element));
    A = assembler->make_matrix();
    assembler->assemble(A, BuiltIn());
  };
  report("peak_mib", peak_bytes(first_matrix) / (1 << 20));
  report("matrix_mib", (12.0 * static_cast<double>(A.nnz()) + 8.0 * A.numRows()) / (1 << 20));
  report("first_matrix", 1e3 * median_seconds(3, release, first_matrix));
  time_form<V>("reassembly", *assembler, A, BuiltIn());
  return A;
}

template <class BuiltIn>
void time_operator(const Space& space, const Matrix& expected) {
  std::optional<MatrixFree> A;
  const double bytes = peak_bytes([&] {
    Assembler assembler(DefaultExec(), space);
    assembler.assemble(A.emplace(assembler.make_matrix_free()), BuiltIn());
  });
  report("matrix_free_mib", bytes / (1 << 20));
  const Vector x = patternless(space.num_dofs());
  const Vector y("benchmark::y", x.size());
  report_time("apply", [&] { A->apply(DefaultExec(), x, y); });
  require_close("the matrix-free product", y, product(expected, x));
}

template <class V, class BuiltIn>
void time_users(const Space& space) {
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  report_ratio(
      "copy_ratio", [&] { assembler.assemble(A, UsersCopy()); },
      [&] { assembler.assemble(A, BuiltIn()); });
  check_against_residual<V>("the user's copy", assembler, A, UsersCopy());
  time_form<V>("variable", assembler, A, Variable());
  const Field<V> u(space, patternless(space.num_dofs()));
  report_time("jacobian", [&] { assembler.assemble_jacobian(A, Cubic(), u); });
  check_against_residual<V>("jacobian", assembler, A, 3.0 * integral(Cubic()));
}

}  // namespace

Matrix time_reassembly(const Mesh& mesh, const Lagrange& element) {
  return element.components.count == 1 ? time_built_in<Scalar, Diffusion>(mesh, element)
                                       : time_built_in<Vec3, Elasticity>(mesh, element);
}

void time_apply(const Space& space, const Matrix& expected) {
  return space.element().components.count == 1 ? time_operator<Diffusion>(space, expected)
                                               : time_operator<Elasticity>(space, expected);
}

void time_users_forms(const Space& space) {
  return space.element().components.count == 1 ? time_users<Scalar, Diffusion>(space)
                                               : time_users<Vec3, Elasticity>(space);
}

}  // namespace tenon::benchmark
