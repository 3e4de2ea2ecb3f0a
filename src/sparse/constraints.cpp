// Records fixed dofs and their values, and checks that a system's sizes and spaces agree.
#include <tenon/sparse/constraints.hpp>

namespace tenon {
namespace detail {

void check_vectors(const char* caller, int size, std::initializer_list<Vector> vectors) {
  for (const Vector& vector : vectors) {
    if (static_cast<Index>(vector.size()) == size) continue;
    fail(caller, ": the vector '", vector.label(), "' has ", vector.size(),
         " entries, but there are ", size, " dofs");
  }
}

void check_system(const char* caller, int size, const Matrix& A,
                  std::initializer_list<Vector> vectors) {
  if (A.numRows() != size || A.numCols() != size) {
    fail(caller, ": the matrix is ", A.numRows(), " x ", A.numCols(), ", but there are ", size,
         " dofs");
  }
  check_vectors(caller, size, vectors);
}

constexpr std::string_view label_before_space = "tenon::matrix::values::on_space_";

std::string matrix_label(const SpaceName& space) {
  return space.empty() ? "tenon::matrix::values" : concatenate(label_before_space, space);
}

SpaceName space_of(const Matrix& A) {
  const std::string label = A.values.label();
  return label.starts_with(label_before_space) ? label.substr(label_before_space.size()) : "";
}

void require_one_space(const char* caller,
                       std::initializer_list<std::pair<const char*, SpaceName>> things) {
  const std::pair<const char*, SpaceName>* first = nullptr;
  for (const auto& thing : things) {
    if (thing.second.empty()) continue;
    if (first == nullptr) first = &thing;
    if (thing.second == first->second) continue;
    fail(
        caller, ": ", thing.first, " and ", first->first,
        " are on different spaces, so one is of another mesh or element; make both from one Space");
  }
}

namespace {

void fix_listed(const DefaultExec& exec, const Constraints::Dofs& dof_array,
                const Vector& given_array, const KernelView<std::uint8_t>& is_fixed,
                const KernelView<double>& values) {
  const KernelView dofs = dof_array;
  const KernelView given = given_array;
  const auto last_array = zeros<Index*>(exec, "tenon::constraints::last_listing", values.size());
  const KernelView last = last_array;
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::constraints::check", range(exec, dofs.size()), KOKKOS_LAMBDA(Index i) {
        if (dofs(i) < 0 || dofs(i) >= values.size() || !isfinite(given(i))) return errors.report(i);
        Kokkos::atomic_fetch_max(&last(dofs(i)), i);
      });
  if (const auto i = record.take(exec)) {
    fail("Constraints: dof ", entry_on_host(exec, dof_array, *i), " cannot be fixed to ",
         entry_on_host(exec, given_array, *i), "; a dof must be at least 0 and less than ",
         values.size(), ", and a value finite");
  }
  launch_for(
      "tenon::constraints::fix", range(exec, dofs.size()), KOKKOS_LAMBDA(Index i) {
        if (last(dofs(i)) != i) return;
        is_fixed(dofs(i)) = 1;
        values(dofs(i)) = given(i);
      });
  fence(exec, "tenon::constraints::fix");
}

DofLayout checked_layout(int num_dofs, Components components) {
  if (num_dofs < 0 || components.count < 1 || num_dofs % components.count != 0) {
    fail("Constraints: ", num_dofs, " dofs are not a whole number of nodes of ", components.count,
         " components");
  }
  return {num_dofs / components.count, components};
}

}  // namespace
}  // namespace detail

Constraints::Constraints(const DefaultExec& exec, int num_dofs, Components components)
    : exec_(exec),
      data_{detail::checked_layout(num_dofs, components)},
      is_fixed_(detail::zeros<std::uint8_t*>(exec, "tenon::constraints::is_fixed", num_dofs)),
      values_(detail::zeros<double*>(exec, "tenon::constraints::values", num_dofs)) {
  detail::fence(exec, "tenon::Constraints");
}

void Constraints::fix_dofs(const Dofs& dofs, double value) {
  const Vector values = detail::allocate<double*>(exec_, "tenon::constraints::given", dofs.size());
  Kokkos::deep_copy(exec_, values, value);
  fix_dofs(dofs, values);
}

void Constraints::fix_dofs(const Dofs& dofs, const Vector& values) {
  if (dofs.size() != values.size()) {
    detail::fail("Constraints: there are ", dofs.size(), " dofs to fix, but ", values.size(),
                 " values");
  }
  detail::fix_listed(exec_, dofs, values, is_fixed_, values_);
}

}  // namespace tenon
