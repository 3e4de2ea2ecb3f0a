#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_spmv.hpp>
#include <tenon/solve/detail/system.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {
namespace {

void mark_free(const Constraints& constraints, const KernelView<double>& free) {
  const KernelView is_fixed = constraints.is_fixed();
  launch_for(
      "tenon::solve::mark_free", range(constraints.exec(), free.size()),
      KOKKOS_LAMBDA(Index i) { free(i) = is_fixed(i) != 0 ? 0 : 1; });
}

}  // namespace

System::System(const Matrix& matrix, const Constraints& constraints, const Dirichlet* dirichlet)
    : exec(constraints.exec()),
      A(matrix),
      layout(constraints.layout()),
      free(make("free")),
      on_space(dirichlet) {
  mark_free(constraints, free);
}

Vector System::make(const std::string& label) const {
  return zeros<double*>(exec, "tenon::solve::" + label, layout.size());
}

void System::multiply(double a, const Vector& x, double b, const Vector& y) const {
  call_on(
      exec, [](const auto&... all) { KokkosSparse::spmv(all...); }, "N", a, A, x, b, y);
}

void System::apply(const Vector& x, const Vector& y) const {
  multiply(1, x, 0, y);
  scale(free, y, y);
}

void System::combine(double a, const Vector& x, double b, const Vector& y) const {
  call_on(
      exec, [](const auto&... all) { KokkosBlas::axpby(all...); }, a, x, b, y);
}

// KokkosBlas::mult does not promise to work in place.
void System::scale(const Vector& d, const Vector& x, const Vector& y) const {
  const KernelView factors = d;
  const KernelView from = x;
  const KernelView to = y;
  launch_for(
      "tenon::solve::scale", range(exec, to.size()),
      KOKKOS_LAMBDA(Index i) { to(i) = factors(i) * from(i); });
}

double System::dot(const Vector& x, const Vector& y) const {
  return call_on(
      exec, [](const auto&... all) { return KokkosBlas::dot(all...); }, x, y);
}

Vector System::magnitudes(const Vector& x) const {
  Vector array = make("magnitudes");
  const KernelView sums = array;
  const KernelView from = x;
  const KernelView mask = free;
  const MatrixRows rows(A);
  launch_for(
      "tenon::solve::magnitudes", range(exec, sums.size()), KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        rows.for_each(row, [&](int column, double value) { sum += fabs(value * from(column)); });
        sums(row) = mask(row) * sum;
      });
  return array;
}

void set_fixed(const Constraints& constraints, const Vector& u) {
  const KernelView is_fixed = constraints.is_fixed();
  const KernelView values = constraints.values();
  const KernelView to = u;
  launch_for(
      "tenon::solve::set_fixed", range(constraints.exec(), to.size()), KOKKOS_LAMBDA(Index i) {
        if (is_fixed(i) != 0) to(i) = values(i);
      });
}

}  // namespace tenon::detail
