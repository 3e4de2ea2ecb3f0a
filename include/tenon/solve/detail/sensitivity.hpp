// The integrands of an adjoint: an objective's value, and the derivative of a term by one of its
// inputs.
#pragma once

#include <tenon/form/detail/equation.hpp>

namespace tenon::detail {

/// An input as it is passed to be differentiated by. It stays as it is if it cannot be.
template <class Real, class Reader>
struct SeededInput {
  using Type = typename Reader::Value;
};
template <class Real>
struct SeededInput<Real, ParameterReader> {
  using Type = Real;
};
template <class Real, class V>
struct SeededInput<Real, FieldReader<V, false>> {
  using Type = std::conditional_t<std::is_same_v<Real, Dual>, Unknown<V>, Varied<V>>;
};

/// Which inputs an equation's integrand takes as numbers with derivatives.
template <class Eq>
struct SeededInputs;

template <bool IsInterior, class F, class... Readers, int Owner, class... Vs>
struct SeededInputs<Equation<Term<IsInterior, F, Readers...>, Owner, Vs...>> {
  using Eq = Equation<Term<IsInterior, F, Readers...>, Owner, Vs...>;
  static constexpr Gives gives = Caller<Eq>::gives;
  using Real = std::conditional_t<gives == Gives::energy, Dual2, Dual>;
  using Places = std::make_integer_sequence<int, sizeof...(Readers)>;
  template <int K>
  using TypeOf = typename Eq::template TypeOf<K>;

  template <int At, class... Functions, int... M>
  static constexpr bool takes_after(std::integer_sequence<int, M...> /*places*/) {
    return std::is_invocable_v<
        const F&, const Functions&..., const Point&,
        std::conditional_t<M == At, typename SeededInput<Real, Readers>::Type,
                           typename Readers::Value>...>;
  }

  template <int At, int... K>
  static constexpr bool takes_seed(std::integer_sequence<int, K...> /*taken*/) {
    using Reader = std::tuple_element_t<At, std::tuple<Readers...>>;
    if constexpr (IsInterior || gives == Gives::other ||
                  std::is_same_v<typename SeededInput<Real, Reader>::Type,
                                 typename Reader::Value>) {
      return false;
    } else if constexpr (gives == Gives::energy) {
      return takes_after<At, Varied<TypeOf<K>>...>(Places());
    } else if constexpr (gives == Gives::all_tests) {
      return takes_after<At, Unknown<TypeOf<K>>..., Test<TypeOf<K>>...>(Places());
    } else if constexpr (gives == Gives::own_test) {
      return takes_after<At, Unknown<TypeOf<K>>..., Test<TypeOf<Owner>>>(Places());
    } else {
      return takes_after<At, Unknown<TypeOf<K>>...>(Places());
    }
  }

  template <int... M>
  static constexpr std::uint64_t bits_of(std::integer_sequence<int, M...> /*places*/) {
    return (std::uint64_t{0} | ... |
            (std::uint64_t{takes_seed<M>(typename Caller<Eq>::Taken())} << M));
  }
  /// One for each input.
  static constexpr std::uint64_t bits = bits_of(Places());
};

/// A bit for each of a term's inputs that has these values. Throws if the integrand does not take
/// one of those with derivatives, which it does for the bits in `seedable`.
std::uint64_t find_input(const std::vector<Input>& inputs, const Vector& values,
                         std::uint64_t seedable, bool is_interior);

/// The energy at the fields.
template <class Eq, class Fields, class Inputs = typename Eq::Inputs>
struct EnergyValue;

template <class Eq, class... Vs, class... Inputs>
struct EnergyValue<Eq, Types<Vs...>, Types<Inputs...>> {
  typename Eq::Integrand integrand;

  TENON_INLINE double operator()(const Point& p, const Known<Vs>&... fields,
                                 const Inputs&... inputs) const {
    const auto u = [&](auto k) { return nth<decltype(k)::value>(fields...); };
    return value_of(Caller<Eq>::call(typename Caller<Eq>::Taken(), integrand, u, 0, p, inputs...));
  }
};

/// The derivative of one term, by the inputs whose bits are `seeded`. An objective's term is taken
/// as it is, and a residual's against the adjoint fields. `By` is the type of the field that is
/// seeded, or else Parameter.
template <class Eq, bool IsObjective, class By, class Fields, class Inputs = typename Eq::Inputs>
struct Sensitivity;

template <class Eq, bool IsObjective, class By, class... Vs, class... Inputs>
struct Sensitivity<Eq, IsObjective, By, Types<Vs...>, Types<Inputs...>> {
  using Own = Caller<Eq>;
  static constexpr std::uint64_t seedable = SeededInputs<Eq>::bits;
  static constexpr bool is_energy = Own::gives == Gives::energy;

  typename Eq::Integrand integrand;
  std::uint64_t seeded;

  /// A number for a Parameter, and else the flux against that field's test functions.
  TENON_INLINE auto operator()(const Point& p, const Known<Vs>&... fields,
                               const Known<Vs>&... adjoints, const Inputs&... inputs) const {
    const auto along = [&](int term, int c) {
      return derivative(std::make_integer_sequence<int, sizeof...(Inputs)>(), term, c, p, fields...,
                        adjoints..., inputs...);
    };
    if constexpr (std::is_same_v<By, Parameter>) {
      return along(value_term, 0);
    } else {
      Terms<By> terms;
      TENON_NO_UNROLL
      for (int k = 0; k < basis_terms * component_count<By>; ++k)
        component(terms[k % basis_terms], k / basis_terms) =
            along(k % basis_terms, k / basis_terms);
      return times_value(terms.value) + times_grad(swapped(terms.slope));
    }
  }

 private:
  TENON_INLINE static auto with_seed(double x, bool is_seeded, int /*term*/ = 0, int /*c*/ = 0) {
    if constexpr (is_energy) {
      return Dual2(Dual(x, is_seeded ? 1 : 0), {}, false);
    } else {
      return Dual(x, is_seeded ? 1 : 0);
    }
  }
  template <class V>
  TENON_INLINE static auto with_seed(const Known<V>& input, bool is_seeded, int term, int c) {
    const Terms<V> terms = Unseen::terms(input);
    return argument < is_energy
               ? Role::varied
               : Role::trial >
                     (terms_of<WithNumbers<typename SeededInputs<Eq>::Real, V>>([&](int a, int d) {
                        return with_seed(component(terms[a], d), is_seeded && a == term && d == c);
                      }),
                      Unseen::witness(input));
  }

  template <int M, class Value>
  TENON_INLINE decltype(auto) input_at(const Value& input, [[maybe_unused]] int term,
                                       [[maybe_unused]] int c) const {
    if constexpr ((seedable >> M & 1) != 0) {
      return with_seed(input, (seeded >> M & 1) != 0, term, c);
    } else {
      return input;
    }
  }

  template <int... M>
  TENON_INLINE double derivative(std::integer_sequence<int, M...> /*places*/, int term, int c,
                                 const Point& p, const Known<Vs>&... fields,
                                 const Known<Vs>&... adjoints, const Inputs&... inputs) const {
    const auto v = [&](auto k) {
      const auto& own = nth<decltype(k)::value>(adjoints...);
      return Test<typename Eq::template TypeOf<decltype(k)::value>>(own.value(), own.grad());
    };
    const auto u = [&](auto k) {
      const auto& own = nth<decltype(k)::value>(fields...);
      if constexpr (is_energy) {
        const auto slopes = Unseen::terms(v(k));
        return varied(
            Unseen::terms(own), Unseen::witness(own), [](int, int) { return !IsObjective; },
            [&](int a, int d) { return component(slopes[a], d); });
      } else {
        return Unknown<typename Eq::template TypeOf<decltype(k)::value>>(own);
      }
    };
    const auto result =
        Own::call(typename Own::Taken(), integrand, u, v, p, input_at<M>(inputs, term, c)...);
    if constexpr (is_energy) {
      return (IsObjective ? result.value : result.slope).derivative;
    } else if constexpr (Own::gives == Gives::own_flux) {
      const auto test = v(Int<Eq::owner>());
      return (times(result.of_value, test.value()) + times(result.of_grad, test.grad())).derivative;
    } else {
      return result.derivative;
    }
  }

  template <class Part, class T>
  TENON_INLINE static Dual times([[maybe_unused]] const Part& part,
                                 [[maybe_unused]] const T& test) {
    if constexpr (std::is_same_v<Part, NoPart>) {
      return 0;
    } else {
      return inner(part, test);
    }
  }
};

}  // namespace tenon::detail
