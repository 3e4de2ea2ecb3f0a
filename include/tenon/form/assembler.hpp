// The class that assembles forms into matrices, vectors and numbers.
#pragma once

#include <memory>
#include <tenon/check/detail/data_of.hpp>
#include <tenon/form/detail/block_form.hpp>
#include <tenon/form/detail/make_integrals.hpp>
#include <tenon/form/matrix_free.hpp>
#include <tenon/restriction/update.hpp>

namespace tenon {

class Assembler;

namespace detail {

struct AssemblerState;

Pipeline& pipeline_of(Assembler& assembler);
/// Over all ranks.
double sum_functionals(Pipeline& pipeline, const Integrals& all);

}  // namespace detail

/// Which dofs a matrix has entries for: those of one cell, or also those of two that share a facet,
/// as an interior integral needs.
enum class Coupling { cells, facets };

/// Assembles forms on a space. It keeps the plans and the workspace, so make it once for a mesh.
///
/// A form is a Form, or a bare integrand for its integral over all cells. Each call waits. Bad
/// arguments throw an Error before the output changes. A cell that is tangled, or whose integrand
/// is not finite, throws too, and leaves the output to be assembled again.
class Assembler {
  using Assembly = detail::Assembly;

 public:
  /// The rule is exact to `quadrature_degree`, from 0 to 30. Without one, a term takes the rule of
  /// its point data, or else twice the highest order among the space, its inputs and the geometry.
  Assembler(const DefaultExec& exec, const Space& space,
            std::optional<int> quadrature_degree = std::nullopt);

  /// For two spaces on one mesh: a column for each dof of `trial`, and a row for each of `test`.
  Assembler(const DefaultExec& exec, const Space& trial, const Space& test,
            std::optional<int> quadrature_degree = std::nullopt);

  const DefaultExec& exec() const;
  /// That of the test functions.
  const Space& space() const;
  const Space& trial_space() const;
  /// That of a term with no inputs.
  int quadrature_degree() const;

  /// Zeros. An assembler's matrices of one coupling share their graph, which the first one builds.
  Matrix make_matrix(Coupling coupling = Coupling::cells) const;
  /// For a Lagrange or discontinuous space on its own, and no interior integral.
  MatrixFree make_matrix_free() const;
  Vector make_vector() const;

  /// A bilinear form: `(Trial<V> u, Test<V> v, Point p, inputs...)`.
  template <class AnyForm>
  void assemble(const Matrix& matrix, const AnyForm& form, Update update = Update::overwrite) {
    sum(matrix, integrals<Assembly::matrix>(form), update);
  }
  template <class AnyForm>
  void assemble(const MatrixFree& matrix, const AnyForm& form, Update update = Update::overwrite) {
    sum(matrix, integrals<Assembly::matrix>(form), update);
  }

  /// A linear form: `(Test<V> v, Point p, inputs...)`.
  template <class AnyForm>
  void assemble(const Vector& vector, const AnyForm& form, Update update = Update::overwrite) {
    sum(vector, integrals<Assembly::vector>(form), update);
  }

  /// A functional: `(Point p, inputs...)`.
  template <class AnyForm>
  double integrate(const AnyForm& form) {
    return detail::sum_functionals(detail::pipeline_of(*this),
                                   integrals<Assembly::functional>(form));
  }

  /// A nonlinear form at `u`: `(Unknown<V> u, Test<V> v, Point p, inputs...)`. It may also have
  /// bilinear and linear terms, and energies: `(Varied<V> u, Point p, inputs...)`.
  template <class AnyForm, class V>
  void assemble_residual(const Vector& residual, const AnyForm& form, const Field<V>& u) {
    sum(residual,
        integrals<Assembly::residual, V>(detail::block_form<0, 0>(form, std::tuple(u)),
                                         &detail::data_of(u)),
        Update::overwrite);
  }

  /// Its derivative by `u`, by automatic differentiation, into a Matrix or a MatrixFree.
  template <class AnyMatrix, class AnyForm, class V>
  void assemble_jacobian(const AnyMatrix& jacobian, const AnyForm& form, const Field<V>& u) {
    sum(jacobian,
        integrals<Assembly::jacobian, V>(detail::block_form<0, 0>(form, std::tuple(u)),
                                         &detail::data_of(u)),
        Update::overwrite);
  }

 private:
  friend detail::Access;
  friend class BlockAssembler;
  explicit Assembler(std::shared_ptr<detail::AssemblerState> state) : data_(std::move(state)) {}

  /// `U` is the type of the solution `u`, if there is one.
  template <Assembly J, class U = Scalar, class AnyForm>
  detail::Integrals integrals(const AnyForm& form, const detail::AnyField* u = nullptr) {
    if (u != nullptr) check_space("the unknown field", u->space);
    return detail::make_integrals<J, U>(detail::pipeline_of(*this), detail::as_form(form), u);
  }

  void check_space(const char* what, const Space& on) const;
  void sum(const Matrix& matrix, detail::Integrals all, Update update);
  void sum(const MatrixFree& matrix, const detail::Integrals& all, Update update);
  void sum(const Vector& vector, const detail::Integrals& all, Update update);

  std::shared_ptr<detail::AssemblerState> data_;
};

}  // namespace tenon
