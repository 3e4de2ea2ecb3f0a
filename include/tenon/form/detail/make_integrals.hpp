// From a form, whose terms have their types, to the integrals that the compiled code runs.
#pragma once

#include <tenon/form/detail/pipeline.hpp>
#include <tenon/form/detail/signatures.hpp>

#ifdef TENON_HAS_GPU
#include <tenon/form/detail/gpu/driver.hpp>
#else
#include <tenon/form/detail/cpu/lanes.hpp>
#endif

namespace tenon::detail {

/// The Integral that runs `form`.
template <class Sum>
Integral integral_of(const Sum& form, const std::vector<Input>& inputs,
                     const Measure& measure = {}) {
  Integral integral{Sum::rank, has_vectors<Sum> ? 3 : 1, measure, inputs};
#ifdef TENON_HAS_GPU
  integral.launch = [form](const DefaultExec& exec, const Pass& pass, std::span<const Source> all) {
    Kokkos::Array<Source, Sum::sources> sources;
    std::copy_n(all.begin(), Sum::sources, sources.data());
    launch_pass(exec, pass, sources, form);
  };
#else
  integral.evaluate = [form](PointPack& pack) { evaluate_lanes(form, pack); };
#endif
  return integral;
}

/// The Integral of one function of a point, which gives a number, a Vec3 or a Mat3.
template <bool HasSides = false, class F, class... Inputs>
Integral integral_of_values(const F& function, const Inputs&... inputs) {
  using Own = PointTerm<Takes::nothing, false, F, ReaderOf<Inputs>...>;
  std::vector<Input> all;
  const Own term{function, List<ReaderOf<Inputs>...>{add_input<false>(all, inputs)...}};
  return integral_of(Pointwise<0, Scalar, Scalar, HasSides, Own>{List<Own>(term)}, all);
}

/// A *pair* gives the types of a trial and a test function's values, as one bit for each Vec3.
template <int Pair>
using TrialOf = std::conditional_t<(Pair & 1) != 0, Vec3, Scalar>;
template <int Pair>
using TestOf = std::conditional_t<(Pair & 2) != 0, Vec3, Scalar>;

/// `U` is the type of the solution, in an assembly that has one.
template <Assembly J, class U, int Pair, class AnyTerm>
constexpr Usage usage_of() {
  if constexpr (J < Assembly::residual || std::is_same_v<U, TrialOf<Pair>>)
    return Signature<AnyTerm>::template in<J, TrialOf<Pair>, TestOf<Pair>>();
  return {};
}

/// Terms of one kind are summed at each point, by one kernel.
struct TermKind {
  /// -1 for a term that adds nothing.
  int pair;
  /// It has the degree of its rule.
  Measure measure;

  bool operator==(const TermKind&) const = default;
};

/// Takes the first pair that `fits` the integrand and the pipeline's spaces. Throws if there is
/// none, or if the term's group or inputs do not suit the mesh.
TermKind kind_of(Pipeline& pipeline, Assembly assembly, const std::array<bool, 4>& fits,
                 Measure measure, double factor, const std::vector<Input>& inputs);

/// An integrand's `check(space)`, if it has one, may throw.
template <Assembly J, class U, class AnyTerm>
TermKind kind_of(Pipeline& pipeline, const AnyTerm& term) {
  constexpr Usage all[] = {usage_of<J, U, 0, AnyTerm>(), usage_of<J, U, 1, AnyTerm>(),
                           usage_of<J, U, 2, AnyTerm>(), usage_of<J, U, 3, AnyTerm>()};
  constexpr bool fits = all[0] || all[1] || all[2] || all[3];
  static_assert(
      fits || J != Assembly::functional,
      "Tenon: for a number, an integrand takes (Point p, inputs...) and returns a double.");
  static_assert(fits || J != Assembly::vector,
                "Tenon: for a vector, an integrand takes (Test<V> v, Point p, inputs...) and "
                "returns a double, or has no Test and returns a flux; V is Scalar or Vec3.");
  static_assert(
      fits || J != Assembly::matrix,
      "Tenon: for a matrix, an integrand takes (Trial<V> u, Test<V> v, Point p, "
      "inputs...) and returns a double, or has no Test and returns a flux; V is Scalar or Vec3.");
  static_assert(fits || J < Assembly::residual,
                "Tenon: in a residual, an integrand takes (Unknown<V> u, Test<V> v, Point p, "
                "inputs...) and returns a Dual, or has no Test and returns a flux, or is bilinear "
                "or linear, or "
                "is an energy, which takes (Varied<V> u, Point p, inputs...) and returns a Dual2; "
                "V is that of the Field, and a template cannot deduce it from an Unknown<V>.");
  if constexpr (requires { term.integrand.check(pipeline.space()); })
    term.integrand.check(pipeline.space());
  TermKind kind = kind_of(pipeline, J, {!!all[0], !!all[1], !!all[2], !!all[3]}, term.measure,
                          term.factor, term.inputs);
  // A linear term has no derivative.
  if (J == Assembly::jacobian && all[kind.pair].takes == Takes::nothing) kind.pair = -1;
  return kind;
}

/// A term as the kernels of one pair have it. It adds its inputs to `inputs`.
template <Assembly J, class U, int Pair, bool IsInterior, bool Own, class F, class... Readers>
auto point_term(const Term<Own, F, Readers...>& term, bool is_active, std::vector<Input>& inputs) {
  constexpr Usage usage = usage_of<J, U, Pair, Term<Own, F, Readers...>>();
  if constexpr (Own != IsInterior || !usage ||
                (J == Assembly::jacobian && usage.takes == Takes::nothing)) {
    return AbsentTerm();
  } else {
    for (const Input& input : term.inputs) inputs.push_back(is_active ? input : Input());
    return PointTerm<usage.takes, usage.gives_flux, F, Readers...>{term.integrand, term.readers,
                                                                   term.factor, is_active};
  }
}

/// Adds an Integral for each kind of term that has this pair and, on interior facets, for each side
/// of its functions. `kinds` are those of the terms.
template <Assembly J, class U, int Pair, bool IsInterior, class... AllTerms>
void add_sums(Integrals& all, const Form<AllTerms...>& form, const std::vector<TermKind>& kinds,
              const AnyField* solution) {
  constexpr int rank = J == Assembly::functional                          ? 0
                       : J == Assembly::vector || J == Assembly::residual ? 1
                                                                          : 2;
  std::vector<Input> inputs;
  using Sum = Pointwise<rank, TrialOf<Pair>, TestOf<Pair>, IsInterior,
                        decltype(point_term<J, U, Pair, IsInterior>(std::declval<AllTerms>(), true,
                                                                    inputs))...>;
  if constexpr (Sum::present > 0) {
    for (auto kind = kinds.begin(); kind != kinds.end(); ++kind) {
      const bool is_first = std::find(kinds.begin(), kind, *kind) == kind;
      if (!is_first || kind->pair != Pair || kind->measure.is_interior != IsInterior) continue;
      inputs.clear();
      for (int side = 0; side < Sum::solutions; ++side) inputs.push_back({*solution, side});
      auto own = kinds.begin();
      const auto sum = [&](const AllTerms&... terms) {
        return Sum{decltype(Sum::terms){
            point_term<J, U, Pair, IsInterior>(terms, *own++ == *kind, inputs)...}};
      };
      Integral integral = integral_of(std::apply(sum, form.terms), inputs, kind->measure);
      for (int sides = 0; sides < (IsInterior ? 1 << rank : 1); ++sides) {
        integral.measure.test_side = sides % 2;
        integral.measure.trial_side = sides / 2;
        all.push_back(integral);
      }
    }
  }
}

/// A form's integrals for one assembly, on the spaces of a pipeline.
template <Assembly J, class U, class... AllTerms>
Integrals make_integrals(Pipeline& pipeline, const Form<AllTerms...>& form,
                         const AnyField* solution) {
  Integrals all;
  constexpr bool has_auto =
      J != Assembly::functional && (... || Signature<AllTerms>::has_auto_function());
  static_assert(
      !has_auto,
      "Tenon: an integrand's Trial, Test and Unknown may not be auto, since their "
      "types say what kind of form it is; write Trial<Scalar>, or Trial<V> in a template.");
  if constexpr (!has_auto) {
    const auto kinds_of = [&](auto&... terms) {
      return std::vector<TermKind>{kind_of<J, U>(pipeline, terms)...};
    };
    const auto kinds = std::apply(kinds_of, form.terms);
    [&]<int... K>(std::integer_sequence<int, K...>) {
      (add_sums<J, U, K / 2, K % 2 == 1>(all, form, kinds, solution), ...);
    }
    (std::make_integer_sequence<int, 8>());
  }
  return all;
}

}  // namespace tenon::detail
