// Stage 4, pointwise: the only one that knows the physics. From the inputs at a point, it gets an
// integrand's value, its flux, or its flux's derivative in any direction.
//
// Integrands take doubles and Duals, and they branch, so this stage has no SIMD type.
#pragma once

#include <tenon/form/detail/inputs.hpp>
#include <tenon/form/detail/pass.hpp>
#include <tenon/form/detail/stages/linearity.hpp>
#include <tenon/form/detail/stages/pull_back.hpp>
#include <tenon/form/flux.hpp>

namespace tenon::detail {

/// What an integrand takes before its Test. With `absent`, the term has no part in a kernel.
enum class Takes { absent, nothing, trial, unknown };

/// One term of a form.
template <Takes Kind, bool GivesFlux, class F, class... Readers>
struct PointTerm {
  static constexpr Takes takes = Kind;
  static constexpr bool gives_flux = GivesFlux;
  static constexpr int sources = List<Readers...>::sources;

  F integrand;
  List<Readers...> readers;
  double factor = 1;
  /// Only the terms over the same items, with the same rule, run together.
  bool is_active = true;
};

struct AbsentTerm {
  static constexpr Takes takes = Takes::absent;
  static constexpr int sources = 0;
};

/// The flux of an energy. Only its `reads` tell which of its parts are there.
template <class V>
struct EnergyFlux {
  Terms<WithNumbers<Dual, V>> terms;
  Reads reads;
};

/// A value, as the first entries of some slopes.
TENON_INLINE Terms<Vec3> as_terms(const Mat3& value) { return {value}; }
TENON_INLINE Terms<Vec3> as_terms(const Vec3& value) { return as_terms(Mat3{{value, {}, {}}}); }
TENON_INLINE Terms<Vec3> as_terms(double value) { return as_terms(Vec3{{value, 0, 0}}); }

/// One term of a `Sum` at one point. `call(functions...)` adds its Point and its inputs.
template <class Sum, class AnyTerm, class Call, class At>
struct TermAtPoint {
  using U = typename Sum::TrialValue;
  using V = typename Sum::TestValue;

  const Call& call;
  const At& at;
  Reads& reads;

  template <Check Which, class Use>
  TENON_INLINE void evaluate(const Use& use) const {
    if constexpr (AnyTerm::takes == Takes::trial) {
      reads |= check_linearity<Which, true>([&](double trial, double test) {
        return number_at(test, place<Role::trial>(mixed_terms<U>(true, trial), {}));
      });
    }
    if constexpr (Sum::rank == 0) {
      use(as_terms(call()));
    } else if constexpr (AnyTerm::takes == Takes::nothing) {
      use_flux<Which>(use);
    } else if constexpr (Sum::rank == 2 && AnyTerm::takes == Takes::trial) {
      const Witness witness{&reads, Read::trial_value, Read::trial_gradient};
      use([&](const Terms<U>& u) { return flux_at(place<Role::trial>(u, witness)); });
    } else {
      const Terms<U> known[] = {
          at.template field<U>(0),
          Sum::has_sides ? at.template field<U>(Sum::solutions - 1) : Terms<U>{}};
      if constexpr (Sum::rank == 1) use_flux<Which>(use, solution(known, {}));
      if constexpr (Sum::rank == 2)
        use([&](const Terms<U>& du) { return flux_at(solution(known, du)); });
    }
  }

  /// On an interior facet, `own` is on one side and 0 on the other.
  template <Role R, class T>
  TENON_INLINE auto place(const Terms<T>& own, const Witness& witness) const {
    const int side = R == Role::test ? at.pass.test.side : at.pass.trial.side;
    return on_sides<Sum::has_sides>([&](int which) {
      return argument<R>(!Sum::has_sides || which == side ? own : Terms<T>{}, witness);
    });
  }

  /// The solution as an integrand takes it. An Unknown's derivative is along `direction`.
  TENON_INLINE auto solution(const Terms<U> (&known)[2], const Terms<U>& direction) const {
    return on_sides<Sum::has_sides>([&](int side) {
      // If it were const, g++ would keep it in memory, and could not vectorise the lanes.
      Witness witness = at.sources[side].witness(&reads, Read::trial_value, Read::trial_gradient);
      if constexpr (AnyTerm::takes == Takes::trial) {
        return argument<Role::trial>(known[side], witness);
      } else {
        const bool is_seeded = !Sum::has_sides || side == at.pass.trial.side;
        const auto entry = [&](int a, int c) {
          return Dual(component(known[side][a], c), is_seeded ? component(direction[a], c) : 0);
        };
        return argument<Role::trial>(terms_of<WithNumbers<Dual, U>>(entry), witness);
      }
    });
  }

  /// A Jacobian wants the derivative of what the integrand returns.
  TENON_INLINE static double wanted(const Dual& number) {
    return Sum::rank == 2 && AnyTerm::takes == Takes::unknown ? number.derivative : number.value;
  }

  template <class OfValue, class OfGrad>
  TENON_INLINE static Terms<V> terms_in(const Flux<OfValue, OfGrad>& flux, Reads& own) {
    const auto part = [](const auto& given) {
      return from_components<V>([&](int c) { return wanted(component(given, c)); });
    };
    Terms<V> terms;
    if constexpr (!std::is_same_v<OfValue, NoPart>) {
      own |= Read::test_value;
      terms.value = part(flux.of_value);
    }
    if constexpr (!std::is_same_v<OfGrad, NoPart>) {
      own |= Read::test_gradient;
      terms.slope = vec_of([&](int a) { return part(swapped(flux.of_grad)[a]); });
    }
    return terms;
  }

  TENON_INLINE static Terms<V> terms_in(const EnergyFlux<V>& flux, Reads& own) {
    own |= flux.reads;
    return terms_of<V>([&](int a, int c) { return wanted(component(flux.terms[a], c)); });
  }

  /// The flux at the trial function `u`, if there is one, along `at.test_axes()`. An integrand that
  /// returns a number is called with each test term on its own. The calls are unrolled, so that
  /// they share their work.
  template <class... Function>
  TENON_INLINE Terms<V> flux_at(const Function&... u) const {
    Reads own = 0;
    Terms<V> terms;
    if constexpr (AnyTerm::gives_flux) {
      terms = pull_back(at.test_axes(), terms_in(call(u...), own));
    } else {
      const Witness witness{&own, Read::test_value, Read::test_gradient};
      terms = terms_of<V>([&](int a, int c) {
        const auto test = terms_of<V>([&](int b, int d) {
          if (d != c || (a == value_term) != (b == value_term)) return 0.0;
          return a == value_term ? 1.0 : entry_of(at.test_axes(), a, b);
        });
        return wanted(call(u..., place<Role::test>(test, witness)));
      });
      // An integrand may return NaN before it reads its Test, and that must reach the element.
      if (own == 0 && component(terms.value, 0) != 0) own = Read::test_value | Read::test_gradient;
    }
    // A compiler may not take x × 0 for 0, but it sees this.
    if ((own & Read::test_value) == 0) terms.value = {};
    if ((own & Read::test_gradient) == 0) terms.slope = {};
    reads |= own;
    return terms;
  }

  /// The integrand's number at `u` and a mixed test function.
  template <class... Function>
  TENON_INLINE double number_at(double scale, const Function&... u) const {
    const Terms<V> v = mixed_terms<V>(false, scale);
    if constexpr (AnyTerm::gives_flux) {
      Reads unused = 0;
      const Terms<V> flux = terms_in(call(u...), unused);
      return inner(flux.slope, v.slope) + inner(flux.value, v.value);
    } else {
      return wanted(call(u..., place<Role::test>(v, {})));
    }
  }

  /// A vector's flux may not load a component that the space lacks, beyond rounding in the others.
  template <Check Which, class Use, class... Function>
  TENON_INLINE void use_flux(const Use& use, const Function&... u) const {
    if constexpr (AnyTerm::takes != Takes::trial && !AnyTerm::gives_flux) {
      reads |= check_linearity<Which, false>(
          [&](double /*trial*/, double test) { return number_at(test, u...); });
    }
    if constexpr (Which != Check::careful) {
      constexpr double rounding = 1e-8;
      const Terms<V> flux = flux_at(u...);
      const auto load = [&](int c, bool is_kept) {
        return (c < at.pass.test.components()) == is_kept ? fabs(component(flux.value, c)) : 0;
      };
      const bool is_lost =
          load(1, false) + load(2, false) > rounding * (load(0, true) + load(1, true));
      reads |= !Number<V> && is_lost ? Read::no_component | Read::cell : 0;
      use(flux);
    }
  }
};

/// The sum of some terms at one point. It gives a value if `Rank` is 0, a flux if it is 1, and a
/// tensor if it is 2. `U` and `V` are the types of the trial and test functions' values.
template <int Rank, class U, class V, bool IsInterior, class... PointTerms>
struct Pointwise {
  using TrialValue = U;
  using TestValue = V;
  static constexpr int rank = Rank;
  static constexpr int present = (0 + ... + (PointTerms::takes != Takes::absent ? 1 : 0));
  /// Whether a pass may be on interior facets, and whether it may be on cells.
  static constexpr bool has_sides = IsInterior;
  static constexpr bool may_be_plain = !IsInterior;
  /// The solution comes first among the sources, once for each side.
  static constexpr bool has_solution = (... || (PointTerms::takes == Takes::unknown ||
                                                (PointTerms::takes == Takes::trial && Rank == 1)));
  static constexpr int solutions = !has_solution ? 0 : IsInterior ? 2 : 1;
  static constexpr int sources = solutions + List<PointTerms...>::sources;

  List<PointTerms...> terms;

  /// Calls `use(result, factor, is_first)` for each active term. The result is the Terms of a value
  /// or a flux, or a function from a trial function's Terms to those of a flux.
  template <Check Which, class At, class Use>
  TENON_INLINE void each_term(const At& at, Reads& reads, const Use& use) const {
    bool is_first = true;
    visit<Which, solutions>(terms, at, reads, [&](const auto& result, double factor) {
      use(result, factor, is_first);
      is_first = false;
    });
  }

 private:
  template <Check Which, int Input, class First, class... Rest, class At, class Use>
  TENON_INLINE static void visit(const List<First, Rest...>& list, const At& at, Reads& reads,
                                 const Use& use) {
    if constexpr (First::takes != Takes::absent) {
      if (present == 1 || list.first.is_active) {
        // A value may keep its Point, so that gets no pointer.
        Reads* const seen = Rank == 0 ? nullptr : &reads;
        read_inputs<Input>(list.first.readers, at, seen, [&](const auto&... inputs) {
          const Point p = at.point(seen);
          const auto call = [&](const auto&... functions) {
            return list.first.integrand(functions..., p, inputs...);
          };
          const TermAtPoint<Pointwise, First, decltype(call), At> term{call, at, reads};
          term.template evaluate<Which>(
              [&](const auto& result) { use(result, list.first.factor); });
        });
      }
    }
    if constexpr (sizeof...(Rest) > 0)
      visit<Which, Input + First::sources>(list.rest, at, reads, use);
  }
};

/// Here and in the drivers, a `Sum` is a Pointwise.
template <class Sum>
inline constexpr bool has_vectors =
    !Number<typename Sum::TestValue> || !Number<typename Sum::TrialValue>;

}  // namespace tenon::detail
