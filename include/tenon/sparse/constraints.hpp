#pragma once

#include <tenon/check/detail/data_of.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

/// Dofs whose values are given. Copies share their arrays, and every call waits.
class Constraints {
 public:
  using Dofs = Kokkos::View<const int*, DefaultMemory>;

  /// Nothing is fixed yet. The components tell a solver which dofs belong to one node.
  Constraints(const DefaultExec& exec, int num_dofs, Components components = {});

  const DefaultExec& exec() const { return exec_; }
  int num_dofs() const { return data_.size(); }

  /// A dof that is fixed again takes the later value. For a dof out of range, or a value that is
  /// not finite, these throw an Error and change nothing.
  void fix_dofs(const Dofs& dofs, double value = 0);
  void fix_dofs(const Dofs& dofs, const Vector& values);

  /// By dof: whether it is fixed, and to what. A free dof's value is 0.
  Kokkos::View<const std::uint8_t*, DefaultMemory> is_fixed() const { return is_fixed_; }
  Kokkos::View<const double*, DefaultMemory> values() const { return values_; }

  /// Changes A u = b in place, for a solver that knows no constraints. Fixed rows and columns
  /// become 0 but for their diagonals, so the pattern and any symmetry stay. Throws an Error, and
  /// changes nothing, if a fixed row has no diagonal entry.
  void eliminate(const Matrix& A, const Vector& b) const;

 private:
  friend detail::Access;
  DefaultExec exec_;
  detail::DofLayout data_;
  Kokkos::View<std::uint8_t*, DefaultMemory> is_fixed_;
  Vector values_;
  [[maybe_unused]] bool is_part_ = false;
};

namespace detail {

/// Throws unless the vectors have `size` entries.
void check_vectors(const char* caller, int size, std::initializer_list<Vector> vectors);

/// Throws unless A is square, and it and the vectors have `size` rows.
void check_system(const char* caller, int size, const Matrix& A,
                  std::initializer_list<Vector> vectors);

}  // namespace detail
}  // namespace tenon
