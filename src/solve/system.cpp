// The solvers' products, residuals and norms, with fixed dofs masked and shared ones counted once.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosSparse_spmv.hpp>
#include <tenon/solve/detail/free_motions.hpp>

namespace tenon::detail {
namespace {

void block_magnitudes(const System& system, const KernelView<const double>& x,
                      const KernelView<double>& sums) {
  const DofLayout dofs = std::get<MatrixFree>(system.A).space().restriction().layout();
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

void check_arguments(const char* caller, const Operator& A, const DofValues& b, const DofValues& u,
                     const Constraints& constraints) {
  check_operator(caller, constraints.num_dofs(), A, {b.values, u.values});
  const auto* const matrix = std::get_if<Matrix>(&A);
  require_one_space(
      caller, {{"the matrix",
                matrix != nullptr ? space_of(*matrix) : name_of(std::get<MatrixFree>(A).space())},
               {"the constraints", constraints.space_name()},
               {"the solution", u.space},
               {"the load", b.space}});
}

System::System(Operator matrix, const Constraints& constraints)
    : exec(constraints.exec()),
      A(std::move(matrix)),
      origin(data_of(constraints)),
      layout(origin.dofs),
      free(allocate<double*>(exec, "tenon::solve::free", layout.size())) {
  mark_free(constraints);
  if (std::holds_alternative<MatrixFree>(A)) product_ = make("product");
}

void System::mark_free(const Constraints& constraints) const {
  const KernelView is_fixed = constraints.is_fixed();
  const KernelView mask = free;
  launch_for(
      "tenon::solve::mark_free", range(exec, mask.size()),
      KOKKOS_LAMBDA(Index i) { mask(i) = is_fixed(i) != 0 ? 0 : 1; });
}

const Array<double**>& System::diagonal_blocks() const {
  if (blocks_.size() == 0) blocks_ = detail::diagonal_blocks(exec, std::get<MatrixFree>(A));
  return blocks_;
}

// To allocate takes a GPU longer than to fill. With checks on, each vector keeps its own label.
Vector System::spare(const std::string& label) const {
  for (const Vector& vector : vectors_) {
    if (vector.use_count() == 1) return vector;
  }
  if (bounds_check) return allocate<double*>(exec, "tenon::solve::" + label, layout.size());
  return vectors_.emplace_back(allocate<double*>(exec, "tenon::solve::vector", layout.size()));
}

Vector System::make(const std::string& label) const {
  return tabulate(
      *this, label, KOKKOS_LAMBDA(Index) { return 0.0; });
}

Vector System::copy(const std::string& label, const Vector& x) const {
  const KernelView values = x;
  return tabulate(
      *this, label, KOKKOS_LAMBDA(Index i) { return values(i); });
}

void System::complete(const Vector& x) const {
  if (shared == nullptr) return;
  const SharedDofs::Values whole = shared->complete(to_host(exec, x));
  copy_entries<DefaultMemory, Kokkos::HostSpace>(exec, x.data(), whole.data(), whole.size());
}

void System::multiply(double a, const Vector& x, double b, const Vector& y) const {
  if (const auto* const matrix_free = std::get_if<MatrixFree>(&A)) {
    matrix_free->apply(exec, x, product_);
    return combine(a, product_, b, y);
  }
  detail::multiply(exec, a, std::get<Matrix>(A), x, b, y);
}

void multiply(const DefaultExec& exec, double a, const Matrix& A, const Vector& x, double b,
              const Vector& y) {
  call_on(
      exec, [](const auto&... all) { KokkosSparse::spmv(all...); }, "N", a, A, x, b, y);
}

Vector where_above(const System& system, const KernelView<const double>& x, double part,
                   const KernelView<const double>& bound) {
  return tabulate(
      system, "above", KOKKOS_LAMBDA(Index i) { return fabs(x(i)) > part * bound(i) ? 1.0 : 0.0; });
}

void System::apply(const Vector& x, const Vector& y) const {
  multiply(1, x, 0, y);
  complete(y);
  scale(free, y, y);
  if (motions) motions->balance(y);
}

Vector System::residual(const Vector& b, const Vector& x) const {
  Vector r = whole_residual(b, x);
  if (motions) motions->balance(r);
  return r;
}

Vector System::whole_residual(const Vector& b, const Vector& x) const {
  const Vector array = make("product");
  multiply(1, x, 0, array);
  complete(array);
  const KernelView product = array;
  const KernelView right = b;
  const KernelView mask = free;
  return tabulate(
      *this, "residual",
      KOKKOS_LAMBDA(Index i) { return mask(i) != 0 ? right(i) - product(i) : 0; });
}

Vector System::sum(const Vector& x, const Vector& y) const {
  const KernelView one = x;
  const KernelView other = y;
  return tabulate(
      *this, "sum", KOKKOS_LAMBDA(Index i) { return one(i) + other(i); });
}

Vector System::quotients(const Vector& x, const Vector& d) const {
  const KernelView above = x;
  const KernelView below = d;
  const KernelView mask = free;
  return tabulate(
      *this, "quotients",
      KOKKOS_LAMBDA(Index i) { return mask(i) != 0 && above(i) != 0 ? above(i) / below(i) : 0; });
}

double System::largest(const Vector& x) const {
  const KernelView values = x;
  return ranks().greatest(greatest(
      "tenon::solve::largest", exec, values.size(),
      KOKKOS_LAMBDA(Index i) { return fabs(values(i)); }));
}

double System::norm(const Vector& x) const {
  const double unit = largest(x);
  if (unit == 0 || !std::isfinite(unit)) return unit;
  const KernelView values = x;
  const Vector scaled = tabulate(
      *this, "scaled", KOKKOS_LAMBDA(Index i) { return values(i) / unit; });
  return unit * std::sqrt(dot(scaled, scaled));
}

Vector System::diagonal() const {
  if (const auto* const matrix_free = std::get_if<MatrixFree>(&A))
    return matrix_free->diagonal(exec);
  return sum_rows(
      *this, "diagonal",
      KOKKOS_LAMBDA(Index row, int column, double value) { return column == row ? value : 0; });
}

Vector System::scrambled(int seed) const {
  const Vector number_array = shared == nullptr
                                  ? Array<double*>()
                                  : to_device<double*>(exec, "tenon::solve::numbers",
                                                       shared->numbers, shared->numbers.size());
  const KernelView numbers = number_array;
  return tabulate(
      *this, "scrambled", KOKKOS_LAMBDA(Index i) {
        return scrambled_number(numbers.empty() ? i : static_cast<Index>(numbers(i)), seed);
      });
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

Vector System::counted_once(const Vector& x) const {
  if (shared == nullptr) return x;
  Vector counted = to_device<double*>(exec, "tenon::solve::counted", shared->counted, x.size());
  scale(counted, x, counted);
  return counted;
}

double System::dot(const Vector& x, const Vector& y) const {
  const double own = ordered_dot(exec, counted_once(x), y);
  return shared == nullptr ? own : shared->ranks.sum(own);
}

Vector System::magnitudes(const Vector& x) const {
  if (std::holds_alternative<MatrixFree>(A)) {
    Vector array = spare("magnitudes");
    block_magnitudes(*this, x, array);
    return array;
  }
  const KernelView from = x;
  const Vector array = sum_rows(
      *this, "magnitudes",
      KOKKOS_LAMBDA(Index, int column, double value) { return fabs(value * from(column)); });
  const KernelView sums = array;
  const KernelView mask = free;
  return tabulate(
      *this, "magnitudes", KOKKOS_LAMBDA(Index i) { return mask(i) != 0 ? sums(i) : 0; });
}

void set_fixed(const Constraints& constraints, const Vector& u, bool to_zero) {
  const KernelView is_fixed = constraints.is_fixed();
  const KernelView values = constraints.values();
  const KernelView to = u;
  launch_for(
      "tenon::solve::set_fixed", range(constraints.exec(), to.size()), KOKKOS_LAMBDA(Index i) {
        if (is_fixed(i) != 0) to(i) = to_zero ? 0 : values(i);
      });
}

}  // namespace tenon::detail
