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

/// A value, as the first entries of some slopes.
TENON_INLINE Terms<Vec3> as_terms(const Mat3& value) { return {value}; }
TENON_INLINE Terms<Vec3> as_terms(const Vec3& value) { return as_terms(Mat3{{value, {}, {}}}); }
TENON_INLINE Terms<Vec3> as_terms(double value) { return as_terms(Vec3{{value, 0, 0}}); }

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
          evaluate<Which, First::takes, First::gives_flux>(
              call, at, reads, [&](const auto& result) { use(result, list.first.factor); });
        });
      }
    }
    if constexpr (sizeof...(Rest) > 0)
      visit<Which, Input + First::sources>(list.rest, at, reads, use);
  }

  /// On an interior facet, `own` is on one side and 0 on the other.
  template <Role R, class T>
  TENON_INLINE static auto place(const Terms<T>& own, int side, const Witness& witness) {
    if constexpr (IsInterior) {
      return Sides<FunctionAtPoint<T, R>>{argument<R>(side == 0 ? own : Terms<T>{}, witness),
                                          argument<R>(side == 0 ? Terms<T>{} : own, witness)};
    } else {
      return argument<R>(own, witness);
    }
  }

  /// The solution as an integrand takes it. An Unknown's derivative is along `direction`.
  template <Takes Kind, class At>
  TENON_INLINE static auto solution(const At& at, const Terms<U> (&known)[2],
                                    const Terms<U>& direction, Reads& reads) {
    return on_sides<IsInterior>([&](int side) {
      const Witness witness =
          at.sources[side].witness(&reads, Read::trial_value, Read::trial_gradient);
      if constexpr (Kind == Takes::trial) {
        return argument<Role::trial>(known[side], witness);
      } else {
        using Seeded = std::conditional_t<Number<U>, Dual, Vec3Of<Dual>>;
        const bool is_seeded = !IsInterior || side == at.pass.trial.side;
        const auto entry = [&](int a, int c) {
          return Dual(component(known[side][a], c), is_seeded ? component(direction[a], c) : 0);
        };
        return argument<Role::trial>(terms_of<Seeded>(entry), witness);
      }
    });
  }

  template <bool IsDerivative>
  TENON_INLINE static double part_of(const Dual& number) {
    return IsDerivative ? number.derivative : number.value;
  }

  template <bool IsDerivative, class OfValue, class OfGrad>
  TENON_INLINE static Terms<V> terms_in(const Flux<OfValue, OfGrad>& flux, Reads& reads) {
    Terms<V> terms;
    if constexpr (!std::is_same_v<OfValue, NoPart>) {
      reads |= Read::test_value;
      terms.value = from_components<V>(
          [&](int c) { return part_of<IsDerivative>(component(flux.of_value, c)); });
    }
    if constexpr (!std::is_same_v<OfGrad, NoPart>) {
      reads |= Read::test_gradient;
      terms.slope = vec_of([&](int a) {
        return from_components<V>(
            [&](int c) { return part_of<IsDerivative>(component(swapped(flux.of_grad)[a], c)); });
      });
    }
    return terms;
  }

  /// The flux at the trial function `u`, if there is one, along `at.test_axes()`. An integrand that
  /// returns a number is called with each test term on its own. The calls are unrolled, so that
  /// they share their work.
  template <bool GivesFlux, bool IsDerivative, class Call, class At, class... Function>
  TENON_INLINE static Terms<V> flux_at(const Call& call, const At& at, Reads& reads,
                                       const Function&... u) {
    Reads own = 0;
    Terms<V> terms;
    if constexpr (GivesFlux) {
      terms = pull_back(at.test_axes(), terms_in<IsDerivative>(call(u...), own));
    } else {
      const Witness witness{&own, Read::test_value, Read::test_gradient};
      terms = terms_of<V>([&](int a, int c) {
        const auto test = terms_of<V>([&](int b, int d) {
          if (d != c || (a == value_term) != (b == value_term)) return 0.0;
          return a == value_term ? 1.0 : entry_of(at.test_axes(), a, b);
        });
        return part_of<IsDerivative>(
            call(u..., place<Role::test>(test, at.pass.test.side, witness)));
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
  template <bool GivesFlux, class Call, class... Function>
  TENON_INLINE static double number_at(const Call& call, int side, double scale,
                                       const Function&... u) {
    const Terms<V> v = mixed_terms<V>(false, scale);
    if constexpr (GivesFlux) {
      Reads unused = 0;
      const Terms<V> flux = terms_in<false>(call(u...), unused);
      return inner(flux.slope, v.slope) + inner(flux.value, v.value);
    } else {
      return part_of<false>(call(u..., place<Role::test>(v, side, {})));
    }
  }

  /// A vector's flux may not load a component that the space lacks, beyond rounding in the others.
  TENON_INLINE static Reads check_components(const V& load, int count) {
    constexpr double rounding = 1e-8;
    const auto size = [&](int c, bool is_kept) {
      return (c < count) == is_kept ? fabs(component(load, c)) : 0;
    };
    const double kept = size(0, true) + size(1, true);
    return !Number<V> && size(1, false) + size(2, false) > rounding * kept
               ? Read::no_component | Read::cell
               : 0;
  }

  template <Check Which, bool ChecksTest, bool GivesFlux, class Call, class At, class Use,
            class... Function>
  TENON_INLINE static void use_flux(const Call& call, const At& at, Reads& reads, const Use& use,
                                    const Function&... u) {
    if constexpr (ChecksTest) {
      reads |= check_linearity<Which, false>([&](double /*trial*/, double test) {
        return number_at<false>(call, at.pass.test.side, test, u...);
      });
    }
    if constexpr (Which != Check::careful) {
      const Terms<V> flux = flux_at<GivesFlux, false>(call, at, reads, u...);
      reads |= check_components(flux.value, at.pass.test.components());
      use(flux);
    }
  }

  template <Check Which, Takes Kind, bool GivesFlux, class Call, class At, class Use>
  TENON_INLINE static void evaluate(const Call& call, const At& at, Reads& reads, const Use& use) {
    if constexpr (Kind == Takes::trial) {
      reads |= check_linearity<Which, true>([&](double trial, double test) {
        return number_at<GivesFlux>(
            call, at.pass.test.side, test,
            place<Role::trial>(mixed_terms<U>(true, trial), at.pass.trial.side, {}));
      });
    }
    if constexpr (Rank == 0) {
      use(as_terms(call()));
    } else if constexpr (Kind == Takes::nothing) {
      use_flux<Which, !GivesFlux, GivesFlux>(call, at, reads, use);
    } else if constexpr (Rank == 2 && Kind == Takes::trial) {
      const Witness witness{&reads, Read::trial_value, Read::trial_gradient};
      use([&](const Terms<U>& direction) {
        return flux_at<GivesFlux, false>(
            call, at, reads, place<Role::trial>(direction, at.pass.trial.side, witness));
      });
    } else {
      const Terms<U> known[] = {at.template field<U>(0),
                                IsInterior ? at.template field<U>(solutions - 1) : Terms<U>{}};
      if constexpr (Rank == 1) {
        use_flux<Which, Kind == Takes::unknown && !GivesFlux, GivesFlux>(
            call, at, reads, use, solution<Kind>(at, known, {}, reads));
      } else {
        use([&](const Terms<U>& direction) {
          return flux_at<GivesFlux, true>(call, at, reads,
                                          solution<Kind>(at, known, direction, reads));
        });
      }
    }
  }
};

template <class AnyPointwise>
inline constexpr bool has_vectors =
    !Number<typename AnyPointwise::TestValue> || !Number<typename AnyPointwise::TrialValue>;

}  // namespace tenon::detail
