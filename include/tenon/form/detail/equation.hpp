// How one term of a form takes the unknown fields of a system, and how it is called.
#pragma once

#include <tenon/form/detail/signatures.hpp>

namespace tenon::detail {

template <int K>
using Int = std::integral_constant<int, K>;

template <class... All>
struct Types {};

template <int K, class First, class... Rest>
TENON_INLINE const auto& nth(const First& first, const Rest&... rest) {
  if constexpr (K == 0) {
    return first;
  } else {
    return nth<K - 1>(rest...);
  }
}

/// What follows an integrand's unknowns, and so what it gives. A linear or a bilinear one is
/// `other`.
enum class Gives { energy, all_tests, own_test, own_flux, other };

/// `Vs` are the types of the fields. A term with one unknown or one Test belongs to field `Owner`.
template <class AnyTerm, int Owner, class... Vs>
struct Equation;

template <bool IsInterior, class F, class... Readers, int Owner, class... Vs>
struct Equation<Term<IsInterior, F, Readers...>, Owner, Vs...> {
  using Integrand = F;
  using Inputs = Types<typename Readers::Value...>;
  template <int K>
  using TypeOf = std::tuple_element_t<K, std::tuple<Vs...>>;
  template <class Function>
  using On = std::conditional_t<IsInterior, Sides<Function>, Function>;

  static constexpr int fields = sizeof...(Vs);
  static constexpr int owner = Owner;
  static constexpr bool is_interior = IsInterior;

  template <class Result, class... Functions>
  static constexpr bool returns = std::is_invocable_r_v<Result, const F&, const On<Functions>&...,
                                                        const Point&, typename Readers::Value...>;

  template <class... Us>
  static constexpr bool is_energy_of() {
    if constexpr (IsInterior || Signature<Term<IsInterior, F, Readers...>>::has_auto_function()) {
      return false;
    } else {
      return returns<Dual2, Varied<Us>...>;
    }
  }

  /// If it takes unknowns of the types `Us`.
  template <class... Us>
  static constexpr Gives gives_for() {
    if constexpr (is_energy_of<Us...>()) {
      return Gives::energy;
    } else if constexpr (returns<Dual, Unknown<Us>..., Test<TypeOf<Owner>>>) {
      return Gives::own_test;
    } else if constexpr (returns<Dual, Unknown<Us>..., Test<Us>...>) {
      return Gives::all_tests;
    } else {
      return returns<void, Unknown<Us>...> ? Gives::own_flux : Gives::other;
    }
  }

  static constexpr bool takes_all() {
    if constexpr (fields == 1) {
      return false;
    } else {
      return gives_for<Vs...>() != Gives::other;
    }
  }
  static constexpr Gives gives() {
    if constexpr (takes_all()) {
      return gives_for<Vs...>();
    } else {
      return gives_for<TypeOf<Owner>>();
    }
  }
  /// Whether the pipeline takes it as it is.
  static constexpr bool is_plain() { return !takes_all() && !is_energy_of<TypeOf<Owner>>(); }

  /// Whether it adds to the equation of field `row`, and may change there with field `column`.
  static constexpr bool is_in(int row, int column) {
    if constexpr (takes_all()) {
      return row == Owner || gives() == Gives::energy || gives() == Gives::all_tests;
    } else {
      return row == Owner && column == Owner;
    }
  }
};

/// The same as constants, which a kernel may read, and the call.
template <class AnyEquation>
struct Caller {
  static constexpr bool takes_all = AnyEquation::takes_all();
  static constexpr Gives gives = AnyEquation::gives();
  /// The fields that the integrand takes.
  using Taken = std::conditional_t<takes_all, std::make_integer_sequence<int, AnyEquation::fields>,
                                   std::integer_sequence<int, AnyEquation::owner>>;

  /// `u(Int<K>())` and `v(Int<K>())` give field K's unknown and its Test.
  template <int... K, class U, class V, class... Inputs>
  TENON_INLINE static auto call(std::integer_sequence<int, K...> /*taken*/,
                                const typename AnyEquation::Integrand& integrand, const U& u,
                                [[maybe_unused]] const V& v, const Point& p,
                                const Inputs&... inputs) {
    if constexpr (gives == Gives::all_tests) {
      return Dual(integrand(u(Int<K>())..., v(Int<K>())..., p, inputs...));
    } else if constexpr (gives == Gives::own_test) {
      return Dual(integrand(u(Int<K>())..., v(Int<AnyEquation::owner>()), p, inputs...));
    } else if constexpr (gives == Gives::energy) {
      return Dual2(integrand(u(Int<K>())..., p, inputs...));
    } else {
      return integrand(u(Int<K>())..., p, inputs...);
    }
  }
};

/// A function as a Varied, whose slopes are `slope(term, component)` where `varies(term,
/// component)`.
template <class T, class Varies, class Slope>
TENON_INLINE Varied<T> varied(const Terms<T>& terms, const Witness& witness, const Varies& varies,
                              const Slope& slope) {
  return argument<Role::varied>(terms_of<WithNumbers<Dual2, T>>([&](int a, int c) {
                                  return Dual2(component(terms[a], c), slope(a, c), varies(a, c));
                                }),
                                witness);
}

/// A term like `term`, with another integrand, which takes the `first` inputs before the term's
/// own.
template <class Integrand, bool IsInterior, class F, class... Readers, class... First>
auto with_integrand(const Term<IsInterior, F, Readers...>& term, const Integrand& integrand,
                    const First&... first) {
  using Result = Term<IsInterior, Integrand, ReaderOf<First, IsInterior>..., Readers...>;
  std::vector<Input> inputs;
  (add_input<IsInterior>(inputs, first), ...);
  inputs.insert(inputs.end(), term.inputs.begin(), term.inputs.end());
  return spread(term.readers, [&](const Readers&... readers) {
    return Result{integrand,
                  decltype(Result::readers){ReaderOf<First, IsInterior>()..., readers...}, inputs,
                  term.measure, term.factor};
  });
}

/// The Form of all terms in the tuples that `change(term, Int<owner>())` gives. `forms` is one
/// form, or a std::tuple with one for each field.
template <int Owner = 0, class AnyForm, class Change>
auto changed_terms(const AnyForm& form, const Change& change) {
  const auto all = std::apply(
      [&](const auto&... terms) { return std::tuple_cat(change(terms, Int<Owner>())...); },
      as_form(form).terms);
  return std::apply(
      [](const auto&... terms) {
        return Form<std::remove_cvref_t<decltype(terms)>...>{{terms...}};
      },
      all);
}
template <class... Forms, class Change>
auto changed_terms(const std::tuple<Forms...>& forms, const Change& change) {
  return [&]<int... K>(std::integer_sequence<int, K...>) {
    return (... + changed_terms<K>(std::get<K>(forms), change));
  }
  (std::make_integer_sequence<int, sizeof...(Forms)>());
}

}  // namespace tenon::detail
