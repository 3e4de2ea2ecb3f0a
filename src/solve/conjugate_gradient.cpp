#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>
#include <KokkosSparse_spmv.hpp>
#include <tenon/solve/conjugate_gradient.hpp>
#include <tenon/solve/detail/system.hpp>

namespace tenon {
namespace detail {
namespace {

/// Kokkos Kernels' routines, on one instance.
struct Algebra {
  DefaultExec exec;

  /// y = a A x + b y
  void multiply(double a, const Matrix& A, const Vector& x, double b, const Vector& y) const {
    call_on(
        exec, [](const auto&... all) { KokkosSparse::spmv(all...); }, "N", a, A, x, b, y);
  }
  /// y = a x + b y
  void combine(double a, const Vector& x, double b, const Vector& y) const {
    call_on(
        exec, [](const auto&... all) { KokkosBlas::axpby(all...); }, a, x, b, y);
  }
  /// y(i) = d(i) x(i)
  void scale(const Vector& d, const Vector& x, const Vector& y) const {
    call_on(
        exec, [](const auto&... all) { KokkosBlas::mult(all...); }, 0.0, y, 1.0, d, x);
  }
  double dot(const Vector& x, const Vector& y) const {
    return call_on(
        exec, [](const auto&... all) { return KokkosBlas::dot(all...); }, x, y);
  }
  Vector make(const std::string& label, Index size) const {
    return zeros<double*>(exec, "tenon::solve::" + label, size);
  }
};

/// 1 at the free dofs and 0 at the fixed ones.
Vector free_dofs(const Algebra& algebra, int size, const KernelView<const int>& fixed) {
  Vector array = algebra.make("free", size);
  Kokkos::deep_copy(algebra.exec, array, 1.0);
  const KernelView free = array;
  launch_for(
      "tenon::solve::mark_fixed", range(algebra.exec, fixed.extent(0)),
      KOKKOS_LAMBDA(Index i) { Kokkos::atomic_exchange(&free(fixed(i)), 0.0); });
  return array;
}

/// The inverse of the diagonal at the free dofs, and 0 at the others.
Vector jacobi(const Algebra& algebra, const Matrix& A, const KernelView<const double>& free) {
  Vector array = algebra.make("jacobi", A.numRows());
  const KernelView inverse = array;
  const KernelView row_map = A.graph.row_map;
  const KernelView columns = A.graph.entries;
  const KernelView values = A.values;
  const ErrorRecord<DefaultMemory> record(algebra.exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::solve::jacobi", range(algebra.exec, A.numRows()), KOKKOS_LAMBDA(Index row) {
        if (free(row) == 0) return;
        double diagonal = 0;
        for (Index k = row_map(row); k < row_map(row + 1); ++k)
          diagonal += columns(k) == row ? values(k) : 0;
        if (!(diagonal > 0)) errors.report(row);
        inverse(row) = 1 / diagonal;
      });
  if (const auto row = record.take(algebra.exec)) {
    fail("conjugate_gradient: the diagonal is not positive at the free dof ", *row,
         ", so the matrix is not positive definite");
  }
  return array;
}

}  // namespace
}  // namespace detail

Vector residual(const DefaultExec& exec, const Matrix& A, const Vector& u, const Vector& b) {
  detail::check_system("residual", exec, A, {u, b}, {});
  const detail::Algebra algebra{exec};
  Vector r = algebra.make("residual", A.numRows());
  Kokkos::deep_copy(exec, r, b);
  algebra.multiply(1, A, u, -1, r);
  return r;
}

SolveResult conjugate_gradient(const DefaultExec& exec, const Matrix& A, const Vector& b,
                               const Vector& u,
                               const Kokkos::View<const int*, DefaultMemory>& fixed,
                               const SolveOptions& options) {
  const detail::ProfilingRegion region("tenon::conjugate_gradient");
  detail::check_system("conjugate_gradient", exec, A, {u, b}, fixed);
  const detail::Algebra algebra{exec};
  const Vector free = detail::free_dofs(algebra, A.numRows(), fixed);
  const Vector preconditioner = detail::jacobi(algebra, A, free);
  const Vector r = algebra.make("free_residual", A.numRows());
  const Vector z = algebra.make("preconditioned", A.numRows());
  const Vector p = algebra.make("direction", A.numRows());
  // r is A u - b on the free dofs, so u moves against p.
  const Vector product = residual(exec, A, u, b);
  algebra.scale(free, product, r);
  const double first = std::sqrt(algebra.dot(r, r));
  if (!std::isfinite(first))
    detail::fail("conjugate_gradient: the first residual is ", first,
                 "; scale the problem, or look for a NaN in it");

  SolveResult result{0, first == 0 ? 0.0 : 1.0};
  for (double last_rz = 0; !(result.residual <= options.tolerance); ++result.iterations) {
    if (result.iterations >= options.max_iterations) {
      detail::fail("conjugate_gradient: no convergence in ", result.iterations,
                   " iterations: the residual is ", result.residual,
                   " of its first value, and the "
                   "tolerance is ",
                   options.tolerance);
    }
    algebra.scale(preconditioner, r, z);
    const double rz = algebra.dot(r, z);
    algebra.combine(1, z, result.iterations == 0 ? 0 : rz / last_rz, p);
    last_rz = rz;
    algebra.multiply(1, A, p, 0, product);
    const double curvature = algebra.dot(p, product);
    if (!(curvature > 0)) {
      detail::fail("conjugate_gradient: breakdown in iteration ", result.iterations + 1,
                   ": the matrix is not positive definite on the free dofs; is enough fixed?");
    }
    algebra.scale(free, product, z);
    algebra.combine(-rz / curvature, p, 1, u);
    algebra.combine(-rz / curvature, z, 1, r);
    result.residual = std::sqrt(algebra.dot(r, r)) / first;
  }
  return result;
}

}  // namespace tenon
