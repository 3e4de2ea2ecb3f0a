// Turns energies, and residuals of several fields, into the residuals that the pipeline takes: of
// one unknown, against one Test, with the other fields as inputs.
#pragma once

#include <tenon/form/detail/equation.hpp>

namespace tenon::detail {

/// An equation's part in row `I`, with field `J` as the unknown. The `Others` are the rest of its
/// fields.
template <class Eq, int I, int J, class Others, class Inputs = typename Eq::Inputs>
struct BlockIntegrand;

template <class Eq, int I, int J, class... Others, class... Inputs>
struct BlockIntegrand<Eq, I, J, Types<Others...>, Types<Inputs...>> {
  using Own = Caller<Eq>;
  using Row = typename Eq::template TypeOf<I>;
  template <int K>
  using UnknownOf = typename Eq::template On<Unknown<typename Eq::template TypeOf<K>>>;
  template <int K>
  using TestAt = typename Eq::template On<Test<typename Eq::template TypeOf<K>>>;
  static constexpr bool takes_test =
      Own::gives == Gives::all_tests || Own::gives == Gives::own_test;

  typename Eq::Integrand integrand;

  void check(const Space& space) const {
    if constexpr (I == Eq::owner && requires { integrand.check(space); }) integrand.check(space);
  }

  TENON_INLINE Dual operator()(const UnknownOf<J>& w, const TestAt<I>& v, const Point& p,
                               const Others&... others, const Inputs&... inputs) const
      requires(takes_test) {
    const auto test = [&](auto k) {
      if constexpr (k.value == I) {
        return v;
      } else {
        using V = typename Eq::template TypeOf<decltype(k)::value>;
        return on_sides<Eq::is_interior>([](int /*side*/) { return Test<V>({}, {}); });
      }
    };
    return Own::call(
        typename Own::Taken(), integrand, [&](auto k) { return unknown(k, w, others...); }, test, p,
        inputs...);
  }

  TENON_INLINE auto operator()(const UnknownOf<J>& w, const Point& p, const Others&... others,
                               const Inputs&... inputs) const requires(!takes_test) {
    if constexpr (Own::gives == Gives::energy) {
      return flux_of_energy(w, p, others..., inputs...);
    } else {
      return Own::call(
          typename Own::Taken(), integrand, [&](auto k) { return unknown(k, w, others...); }, 0, p,
          inputs...);
    }
  }

 private:
  template <int K>
  TENON_INLINE static const auto& field(Int<K> /*k*/, const UnknownOf<J>& w,
                                        const Others&... others) {
    return nth<(K == J ? 0 : K < J ? K + 1 : K)>(w, others...);
  }

  template <int K>
  TENON_INLINE static UnknownOf<K> unknown(Int<K> k, const UnknownOf<J>& w,
                                           const Others&... others) {
    if constexpr (Eq::is_interior) {
      return {field(k, w, others...).inside, field(k, w, others...).outside};
    } else {
      return field(k, w, others...);
    }
  }

  /// The energy's slope along each term of field I. The calls are unrolled, and share their work.
  TENON_INLINE EnergyFlux<Row> flux_of_energy(const UnknownOf<J>& w, const Point& p,
                                              const Others&... others,
                                              const Inputs&... inputs) const {
    Reads reads = 0;
    auto terms = terms_of<WithNumbers<Dual, Row>>([&](int a, int c) {
      const auto u = [&](auto k) {
        const auto& own = field(k, w, others...);
        constexpr bool is_row = decltype(k)::value == I;
        // Not const, as in TermAtPoint::solution.
        Witness witness{&reads, Read::test_value, Read::test_gradient};
        if constexpr (!is_row) witness = Unseen::witness(own);
        auto given = Unseen::terms(own);
        return varied(
            given, witness, [&](int b, int d) { return is_row && a == b && c == d; },
            [](int, int) { return 1.0; });
      };
      Dual2 energy = Own::call(typename Own::Taken(), integrand, u, 0, p, inputs...);
      // An energy that is not finite, as in an inverted cell, must show though its slope may be.
      const double fault = 0 * value_of(energy);
      if (reads == 0 && fault != 0) reads = Read::test_value;
      return Dual(energy.slope.value + fault, energy.slope.derivative);
    });
    // The field's own witness would note the same, but g++ could then not vectorise the seeds.
    Witness own = Unseen::witness(field(Int<I>(), w, others...));
    reads |= ((reads & Read::test_value) != 0 ? own.of_value : 0) |
             ((reads & Read::test_gradient) != 0 ? own.of_gradient : 0);
    return {terms, reads};
  }
};

template <class Eq, int I, int J, class AnyTerm, class Fields, int... K>
auto block_term(const AnyTerm& term, const Fields& fields,
                std::integer_sequence<int, K...> /*others*/) {
  using Others =
      Types<typename Eq::template On<Known<typename Eq::template TypeOf<(K < J ? K : K + 1)>>>...>;
  return with_integrand(term, BlockIntegrand<Eq, I, J, Others>{term.integrand},
                        std::get<(K < J ? K : K + 1)>(fields)...);
}

/// The terms of `forms` that are in row `I` and column `J` of a system with these fields.
template <int I, int J, class Forms, class... Vs>
auto block_form(const Forms& forms, const std::tuple<Field<Vs>...>& fields) {
  return changed_terms(forms, [&]<class AnyTerm, int Owner>(const AnyTerm& term, Int<Owner>) {
    using Eq = Equation<AnyTerm, Owner, Vs...>;
    if constexpr (!Eq::is_in(I, J)) {
      return std::tuple();
    } else if constexpr (Eq::is_plain()) {
      return std::tuple(term);
    } else {
      return std::tuple(block_term<Eq, I, J>(term, fields, std::make_integer_sequence < int,
                                             Eq::takes_all() ? Eq::fields - 1 : 0 > ()));
    }
  });
}

}  // namespace tenon::detail
