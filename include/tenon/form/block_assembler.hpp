// Assembly of mixed problems, such as Stokes flow: several fields in one matrix and one vector.
#pragma once

#include <tenon/form/detail/unknowns.hpp>
#include <tenon/sparse/constraints.hpp>

namespace tenon {

/// Assembles several fields on one mesh into one matrix. Each field's dofs follow those of the one
/// before. Copies share their plans.
class BlockAssembler {
 public:
  /// Without a degree, each block chooses one as an Assembler of its two spaces does.
  BlockAssembler(const DefaultExec& exec, const std::vector<Space>& spaces,
                 std::optional<int> quadrature_degree = std::nullopt);

  /// Zeros, with entries in every block.
  Matrix make_matrix(Coupling coupling = Coupling::cells) const;
  Vector make_vector() const;

  /// It assembles into its own block of such a matrix, and overwrites no other. It takes the `part`
  /// of a vector that belongs to its row.
  Assembler& block(int row, int column);

  /// One field's entries. They share the vector's memory.
  Vector part(const Vector& vector, int field) const;

  /// Constraints on the whole system, from those on some of its fields.
  Constraints join(const std::vector<std::pair<int, Constraints>>& by_field) const;

  /// The residual of all `fields` at once. `forms` is one form, or a std::tuple with one for each
  /// field's equation. docs/coupled-forms.md has their integrands.
  template <class Forms, class... Vs>
  void assemble_residual(const Vector& residual, const Forms& forms,
                         const std::tuple<Field<Vs>...>& fields) {
    detail::Unknowns(data_, fields).assemble_residual(residual, forms);
  }

  /// Its derivative by all fields, by automatic differentiation.
  template <class Forms, class... Vs>
  void assemble_jacobian(const Matrix& jacobian, const Forms& forms,
                         const std::tuple<Field<Vs>...>& fields) {
    detail::Unknowns(data_, fields).assemble_jacobian(jacobian, forms);
  }

 private:
  friend detail::Access;
  void check_field(int field) const;

  /// The blocks, row by row.
  std::vector<Assembler> data_;
};

}  // namespace tenon
