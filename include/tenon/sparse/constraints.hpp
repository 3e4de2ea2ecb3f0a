// Dofs with prescribed values, given by number, and their elimination from a linear system.
#pragma once

#include <memory>
#include <tenon/check/detail/data_of.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

class LinearConstraints;
class Space;

namespace detail {

/// Tells one space from all others in the program. It is empty for dofs that have no space.
using SpaceName = std::string;

struct ConstraintsData {
  DofLayout dofs;
  SpaceName space = {};
  /// Whether the dofs are one rank's share of more.
  bool is_part = false;
  /// If the dofs are the free ones of linear constraints: those, and the layout of all their dofs.
  std::shared_ptr<const LinearConstraints> ties = {};
  DofLayout with_tied = {};
  /// The spaces that have these dofs, tied ones too, one after another. They tell a solver where
  /// the dofs lie.
  std::vector<std::shared_ptr<const Space>> fields = {};
};

}  // namespace detail

/// Dofs whose values are given. Copies share their arrays, and every call waits.
class Constraints {
 public:
  using Dofs = Kokkos::View<const int*, DefaultMemory>;

  /// Nothing is fixed yet. The components tell a solver which dofs belong to one node.
  Constraints(const DefaultExec& exec, int num_dofs, Components components = {});

  const DefaultExec& exec() const { return exec_; }
  int num_dofs() const { return data_.dofs.size(); }

  /// A dof that is fixed again takes the later value. For a dof out of range, or a value that is
  /// not finite, these throw an Error and change nothing.
  void fix_dofs(const Dofs& dofs, double value = 0);
  void fix_dofs(const Dofs& dofs, const Vector& values);

  /// By dof: whether it is fixed, and to what. A free dof's value is 0.
  Kokkos::View<const std::uint8_t*, DefaultMemory> is_fixed() const { return is_fixed_; }
  Kokkos::View<const double*, DefaultMemory> values() const { return values_; }

  /// Changes A u = b in place, for a solver that knows no constraints. Fixed rows and columns
  /// become 0 but for their diagonals, so the pattern and any symmetry stay. Throws an Error, and
  /// changes nothing, if a fixed row has no diagonal entry, or if A has been eliminated before and
  /// no longer has the columns that this b needs.
  void eliminate(const Matrix& A, const Vector& b) const;

  /// @private How the dofs are laid out by node and component.
  const detail::DofLayout& layout() const { return data_.dofs; }
  /// @private
  const detail::SpaceName& space_name() const { return data_.space; }
  /// @private Whether the dofs are one rank's share of more.
  bool is_part() const { return data_.is_part; }

 private:
  friend detail::Access;
  DefaultExec exec_;
  detail::ConstraintsData data_;
  Kokkos::View<std::uint8_t*, DefaultMemory> is_fixed_;
  Vector values_;
};

namespace detail {

/// Throws unless the vectors have `size` entries.
void check_vectors(const char* caller, int size, std::initializer_list<Vector> vectors);

/// Throws unless A is square, and it and the vectors have `size` rows.
void check_system(const char* caller, int size, const Matrix& A,
                  std::initializer_list<Vector> vectors);

/// The label of the values of a matrix on this space, and the space that such a label names.
std::string matrix_label(const SpaceName& space);
SpaceName space_of(const Matrix& A);

/// Throws if two of the things are on different spaces. Each comes with a word for it.
void require_one_space(const char* caller,
                       std::initializer_list<std::pair<const char*, SpaceName>> things);

/// Throws if `eliminate` has taken columns from A that it has not moved into this b.
void require_columns(const char* caller, const Constraints& constraints, const Matrix& A,
                     const Vector& b);

/// Call it before A is filled. Throws if that would add to a matrix from which `eliminate` has
/// taken columns that a right side needs: the sum would hide that they are gone.
void require_whole_sum(const DefaultExec& exec, const Matrix& A, Update update);

}  // namespace detail
}  // namespace tenon
