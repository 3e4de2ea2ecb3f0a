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

void block_magnitudes(const System& system, const KernelView<const double>& x,
                      const KernelView<double>& sums) {
  const DofLayout dofs = data_of(std::get<MatrixFree>(system.A).space().restriction()).dofs;
  const KernelView blocks = system.diagonal_blocks();
  const KernelView mask = system.free;
  launch_for(
      "tenon::solve::block_magnitudes", range(system.exec, sums.size()), KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        for (int c = 0; c < dofs.components.count; ++c)
          sum += fabs(blocks(row, c) * x(dofs.dof(dofs.node(static_cast<int>(row)), c)));
        sums(row) = mask(row) * sum;
      });
}

}  // namespace

void check_operator(const char* caller, int size, const Operator& A,
                    std::initializer_list<Vector> vectors) {
  if (const auto* const matrix = std::get_if<Matrix>(&A))
    return check_system(caller, size, *matrix, vectors);
  const int own = std::get<MatrixFree>(A).space().num_dofs();
  if (own != size) fail(caller, ": the operator has ", own, " rows, but there are ", size, " dofs");
  check_vectors(caller, size, vectors);
}

System::System(Operator matrix, const Constraints& constraints, const Dirichlet* dirichlet)
    : exec(constraints.exec()),
      A(std::move(matrix)),
      layout(data_of(constraints)),
      free(make("free")),
      on_space(dirichlet),
      is_part(Access::is_part(constraints)) {
  mark_free(constraints, free);
  if (std::holds_alternative<MatrixFree>(A)) product_ = make("product");
}

const Array<double**>& System::diagonal_blocks() const {
  if (blocks_.size() == 0) blocks_ = detail::diagonal_blocks(exec, std::get<MatrixFree>(A));
  return blocks_;
}

Vector System::make(const std::string& label) const {
  return zeros<double*>(exec, "tenon::solve::" + label, layout.size());
}

void System::multiply(double a, const Vector& x, double b, const Vector& y) const {
  if (const auto* const matrix_free = std::get_if<MatrixFree>(&A)) {
    matrix_free->apply(exec, x, product_);
    return combine(a, product_, b, y);
  }
  call_on(
      exec, [](const auto&... all) { KokkosSparse::spmv(all...); }, "N", a, std::get<Matrix>(A), x,
      b, y);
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
  if (std::holds_alternative<MatrixFree>(A)) {
    block_magnitudes(*this, x, array);
    return array;
  }
  const KernelView sums = array;
  const KernelView from = x;
  const KernelView mask = free;
  const MatrixRows rows(std::get<Matrix>(A));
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
