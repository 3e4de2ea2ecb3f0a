// From coordinates and an integrand to the CSR values. Each matrix is checked against a residual,
// which takes other kernels.
#include <optional>

#include "jobs.hpp"

namespace tenon::benchmark {
namespace {

struct FieldCoefficient {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/,
                                    Known<Scalar> k) const {
    return k.value() * dot(u.grad(), v.grad());
  }
};

/// Its load vector is the mass matrix times a linear function.
struct LinearSource {
  KOKKOS_FUNCTION double operator()(const Vec3& x) const { return 1 + x[0] + 2 * x[1]; }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return (*this)(p.x()) * v.value();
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

}  // namespace

Matrix time_reassembly(const Mesh& mesh, const Lagrange& element) {
  return element.components.count == 1 ? time_built_in<Scalar, Diffusion>(mesh, element)
                                       : time_built_in<Vec3, Elasticity>(mesh, element);
}

void time_apply(const Space& space, const Matrix& expected) {
  return space.element().components.count == 1 ? time_operator<Diffusion>(space, expected)
                                               : time_operator<Elasticity>(space, expected);
}

void time_step_forms(const Space& space) {
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Field<Scalar> k(space);
  interpolate(k, LinearSource());
  time_form<Scalar>("field", assembler, A, integral(FieldCoefficient(), k));
  time_form<Scalar>("sum", assembler, A, integral(Mass{}) + 0.1 * integral(Diffusion{}));
  const Vector b = assembler.make_vector();
  report_time("load", [&] { assembler.assemble(b, LinearSource()); });
  assembler.assemble(A, Mass{});
  require_close("the load vector", b, product(A, k));
}

}  // namespace tenon::benchmark
