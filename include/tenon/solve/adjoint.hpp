// Derivatives of an objective of the solution, by the inputs of the problem.
#pragma once

#include <tenon/form/block_assembler.hpp>
#include <tenon/solve/detail/sensitivity.hpp>
#include <tenon/solve/solve.hpp>

namespace tenon {
namespace detail {

/// The caller's solver, or the constraints for a new one.
class AdjointSolver {
 public:
  AdjointSolver(const Solver& solver) : given_(solver) {}
  AdjointSolver(const Constraints& constraints) : given_(constraints) {}

  Solver get(const std::function<Matrix()>& make_matrix) const;

 private:
  std::variant<Solver, Constraints> given_;
};

/// Σ x(i) y(i), with the same bits for any threads.
double repeatable_dot(const Vector& x, const Vector& y);

[[noreturn]] void fail_no_input();

}  // namespace detail

/// The objective at one solution, and its derivatives there. `adjoint` makes one. It shares the
/// solution and the inputs, so ask it before they change.
template <class Objective, class Forms, class... Vs>
class Adjoint {
 public:
  /// @private
  Adjoint(const detail::Unknowns<Vs...>& unknowns, const Objective& objective, const Forms& forms,
          const detail::AdjointSolver& given)
      : unknowns_(unknowns),
        objective_(objective),
        forms_(forms),
        adjoint_(unknowns.make_vector()) {
    const detail::ProfilingRegion region("tenon::adjoint");
    const Solver solver = given.get([&] { return unknowns.template make_matrix<Forms>(); });
    std::visit([&](const auto& J) { unknowns.assemble_jacobian(J, forms); }, solver.matrix());
    const Vector load = unknowns.make_vector();
    unknowns.assemble_residual(load, objective);
    value_ = value_of_objective();
    result_ = solver.solve_transposed(load, adjoint_);
  }

  /// The objective's value.
  double value() const { return value_; }
  /// That of the adjoint solve.
  const SolveResult& result() const { return result_; }

  /// The derivative of the objective by each dof of an input field.
  template <class V>
  Vector gradient(const Field<V>& by) const {
    Assembler assembler(unknowns_.block(0, 0).exec(), by.space());
    Vector all = assembler.make_vector();
    assembler.assemble(all, derivative<V>(by.values()));
    return all;
  }

  double gradient(const Parameter& by) const {
    return unknowns_.block(0, 0).integrate(derivative<Parameter>(detail::data_of(by)));
  }

 private:
  using Places = std::make_integer_sequence<int, sizeof...(Vs)>;

  /// `term` with another integrand, which first takes the solution, and the `more` fields. It keeps
  /// the rule that it has in the residual.
  template <class Eq, class AnyTerm, class Integrand, class... More>
  auto on_solution(AnyTerm term, const Integrand& integrand, const More&... more) const {
    return std::apply(
        [&](const Field<Vs>&... fields) {
          auto inputs = term.inputs;
          if constexpr (Eq::takes_all()) (detail::add_input<false>(inputs, fields), ...);
          Assembler own = unknowns_.block(Eq::owner, Eq::owner);
          term.measure.degree = detail::pipeline_of(own).degree(term.measure.degree, inputs);
          return std::tuple(detail::with_integrand(term, integrand, fields..., more...));
        },
        unknowns_.fields);
  }

  /// The objective's energies as functionals, or else its linear terms.
  template <bool OfEnergies>
  auto part_of_objective() const {
    return detail::changed_terms(objective_, [&]<class AnyTerm, int Owner>(const AnyTerm& term,
                                                                           detail::Int<Owner>) {
      using Eq = detail::Equation<AnyTerm, Owner, Vs...>;
      using V = typename Eq::template TypeOf<Owner>;
      constexpr bool is_energy = Eq::gives() == detail::Gives::energy;
      static_assert(
          is_energy || !!detail::Signature<AnyTerm>::template in<detail::Assembly::vector, V, V>(),
          "Tenon: a term of an objective takes (Varied<V> u, Point p, inputs...) and returns a "
          "Dual2, or is linear.");
      if constexpr (is_energy != OfEnergies) {
        return std::tuple();
      } else if constexpr (is_energy) {
        return on_solution<Eq>(term, detail::EnergyValue<Eq, detail::Types<Vs...>>{term.integrand});
      } else {
        return std::tuple(term);
      }
    });
  }

  double value_of_objective() const {
    static_assert(
        !requires { std::tuple_size<Objective>::value; }, "Tenon: an objective is one form.");
    Assembler first = unknowns_.block(0, 0);
    const Vector linear = first.make_vector();
    first.assemble(linear, part_of_objective<false>());
    return first.integrate(part_of_objective<true>()) +
           detail::repeatable_dot(linear, std::get<0>(unknowns_.fields));
  }

  template <class By, bool IsObjective, class AnyForms, int... K>
  auto derivative_of(const AnyForms& forms, const Vector& by, bool& is_found,
                     std::integer_sequence<int, K...> /*places*/) const {
    const std::tuple adjoints{
        Field<Vs>(std::get<K>(unknowns_.fields).space(), unknowns_.part(adjoint_, K))...};
    return detail::changed_terms(forms, [&]<class AnyTerm, int Owner>(const AnyTerm& term,
                                                                      detail::Int<Owner>) {
      using Eq = detail::Equation<AnyTerm, Owner, Vs...>;
      constexpr std::uint64_t seedable = detail::SeededInputs<Eq>::bits;
      const std::uint64_t seeded = detail::find_input(term.inputs, by, seedable, Eq::is_interior);
      is_found |= seeded != 0;
      if constexpr (seedable == 0) {
        return std::tuple();
      } else {
        using Own = detail::Sensitivity<Eq, IsObjective, By, detail::Types<Vs...>>;
        return std::apply(
            [&](const auto&... more) {
              return on_solution<Eq>(term, Own{term.integrand, seeded}, more...);
            },
            adjoints);
      }
    });
  }

  template <class By>
  auto derivative(const Vector& by) const {
    bool is_found = false;
    const auto direct = derivative_of<By, true>(objective_, by, is_found, Places());
    const auto through_solution = derivative_of<By, false>(forms_, by, is_found, Places());
    if (!is_found) detail::fail_no_input();
    return direct - through_solution;
  }

  detail::Unknowns<Vs...> unknowns_;
  Objective objective_;
  Forms forms_;
  Vector adjoint_;
  double value_ = 0;
  SolveResult result_;
};

/// Solves the adjoint problem of an `objective`, at a `u` that solves `form` = 0. `supports` are
/// the problem's Dirichlet values, or a Solver, whose matrix then gets the Jacobian and keeps its
/// set-up if that was its matrix already.
template <class Objective, class AnyForm, class V>
Adjoint<Objective, AnyForm, V> adjoint(Assembler& assembler, const Objective& objective,
                                       const AnyForm& form, const Field<V>& u,
                                       const detail::AdjointSolver& supports) {
  return {{{assembler}, std::tuple(u)}, objective, form, supports};
}

/// The same for several fields.
template <class Objective, class Forms, class... Vs>
Adjoint<Objective, Forms, Vs...> adjoint(BlockAssembler& system, const Objective& objective,
                                         const Forms& forms, const std::tuple<Field<Vs>...>& fields,
                                         const detail::AdjointSolver& supports) {
  return {{detail::data_of(system), fields}, objective, forms, supports};
}

}  // namespace tenon
