#pragma once

#include <optional>
#include <tenon/check/error_record.hpp>
#include <tenon/form/detail/block_tables.hpp>
#include <tenon/form/forms.hpp>
#include <tenon/space/space.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

/// Assembles forms on a space. It keeps the plan and the workspace, so make it once for a mesh.
///
/// Each call waits for the assembler's instance, and throws an Error if a cell is tangled at a
/// quadrature point or its integrand is not finite. The output is then as it was.
class Assembler {
 public:
  /// The rule is exact to `quadrature_degree`, from 0 to 30. The default is twice the order.
  Assembler(const DefaultExec& exec, const Space& space,
            std::optional<int> quadrature_degree = std::nullopt);

  const Space& space() const { return space_; }

  /// Zeros. All matrices of one assembler share their graph.
  Matrix make_matrix() const;
  Vector make_vector() const;

  void assemble(const Matrix& matrix, const Mass& form, Update update = Update::overwrite);
  void assemble(const Matrix& matrix, const Diffusion& form, Update update = Update::overwrite);
  void assemble(const Matrix& matrix, const Elasticity& form, Update update = Update::overwrite);
  void assemble(const Vector& vector, const Source& form, Update update = Update::overwrite);

 private:
  template <class Integrand>
  void assemble_matrix(const Matrix& matrix, const Integrand& integrand, Update update);

  DefaultExec exec_;
  Space space_;
  std::vector<detail::BlockTables> tables_;
  AssemblyPlan<std::int64_t> plan_;
  std::vector<ElementMatrices<>> element_matrices_;
  /// Holds the data at the quadrature points of one batch of cells.
  detail::Array<double*> workspace_;
  ErrorRecord<DefaultMemory> errors_;
};

}  // namespace tenon
