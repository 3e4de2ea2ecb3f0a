// An integrand's signature says what kind of form it is.
#pragma once

#include <tenon/form/detail/stages/pointwise.hpp>
#include <tenon/form/form.hpp>

namespace tenon::detail {

/// Whether `Result` is a Flux against a Test<V>, of numbers that convert to `Real`.
template <class Result, class V, class Real>
inline constexpr bool is_flux_for = false;
template <class T, class V, class Real>
inline constexpr bool is_part_for = std::is_same_v<T, NoPart> ||
                                    (Number<V> && Number<T> && std::is_convertible_v<T, Real>);
template <class T, class V, class Real>
inline constexpr bool is_part_for<Vec3Of<T>, Vec3Of<V>, Real> = is_part_for<T, V, Real>;
template <class OfValue, class OfGrad, class V, class Real>
inline constexpr bool is_flux_for<Flux<OfValue, OfGrad>, V, Real> =
    is_part_for<OfValue, V, Real>&& is_part_for<OfGrad, Vec3Of<V>, Real>;
template <class V>
inline constexpr bool is_flux_for<EnergyFlux<V>, V, Dual> = true;

/// An argument that only an `auto` parameter takes.
using OnlyAuto = NoPart*;
/// One that any parameter of a stated type takes, other than a Point unless it `MayBePoint`.
template <bool MayBePoint = true, class = void>
struct AnyArgument {
  template <class T>
  requires(MayBePoint || !std::is_same_v<T, Point>) operator T() const;
};

/// Its own operator wins over the integrand's on the object, and loses on an OnlyAuto, which it
/// takes as a `Lesser`. So a call is ambiguous if the integrand takes that, which shows without
/// compiling the integrand's body.
template <class F, class Lesser, class... Arguments>
struct Rival : F {
  using F::operator();
  void operator()(std::conditional_t<std::is_same_v<Arguments, OnlyAuto>, Lesser, Arguments>...);
};

/// nvcc breaks such a tie by the worst conversion of each, so there is a rival for either kind.
template <class F, class... All>
concept TakesAuto = !std::is_invocable_v<Rival<F, const NoPart*, All...>&, const All&...> ||
                    !std::is_invocable_v<Rival<F, std::any, All...>&, const All&...>;

/// Whether a class has a call operator. If so, the name is ambiguous in one that inherits a second.
struct WithOperator {
  void operator()();
};
template <class F>
struct TwoOperators : F, WithOperator {};
template <class F>
concept HasOperator = std::is_class_v<F> && !std::is_final_v<F> && !requires {
  &TwoOperators<F>::operator();
};

/// Which call of an Assembler a form is for.
enum class Assembly { functional, vector, matrix, residual, jacobian };

/// How an integrand is called. It is false if the integrand does not fit.
struct Usage {
  Takes takes = Takes::absent;
  bool gives_flux = false;

  constexpr explicit operator bool() const { return takes != Takes::absent; }
};

template <class AnyTerm>
struct Signature;

template <bool IsInterior, class F, class... Readers>
struct Signature<Term<IsInterior, F, Readers...>> {
  /// With `auto` for a function, every kind of form would seem to fit.
  static constexpr bool has_auto_function() {
    using Any = AnyArgument<>;
    if constexpr (HasOperator<F>) {
      return TakesAuto<F, OnlyAuto, Any, AnyArgument<true, Readers>...> ||
             TakesAuto<F, OnlyAuto, Any, Any, AnyArgument<true, Readers>...> ||
             TakesAuto<F, AnyArgument<false>, OnlyAuto, Any, AnyArgument<true, Readers>...>;
    } else {
      return false;
    }
  }

  /// In an assembly whose trial and test functions have the values `U` and `V`. An integrand that
  /// fits two functions of one type is never tried on one of each, for which a template may not
  /// compile.
  template <Assembly J, class U, class V>
  static constexpr Usage in() {
    constexpr bool is_mixed = !std::is_same_v<U, V>;
    if constexpr (J == Assembly::functional) {
      return {Number<U> && Number<V> && returns<double> ? Takes::nothing : Takes::absent};
    } else if constexpr (J == Assembly::vector) {
      return is_mixed ? Usage() : as<Takes::nothing, V, double>();
    } else if constexpr (J == Assembly::matrix) {
      if constexpr (!is_mixed || !bilinear<U, U> || !bilinear<V, V>) return bilinear<U, V>;
    } else if constexpr (!is_mixed || !in_residual<U, U>()) {
      return in_residual<U, V>();
    }
    return {};
  }

 private:
  /// Whether it takes the `Functions`, a Point and its inputs, and returns a `Result`.
  template <class Result, class... Functions>
  static constexpr bool returns =
      std::is_invocable_r_v<Result, const F&,
                            const std::conditional_t<IsInterior, Sides<Functions>, Functions>&...,
                            const Point&, typename Readers::Value...>;

  /// It fits if it takes the `Functions`, and then takes a Test<V> or gives the flux against one.
  template <Takes Kind, class V, class Real, class... Functions>
  static constexpr Usage as() {
    if constexpr (returns<Real, Functions..., Test<V>>) {
      return {Kind};
    } else if constexpr (!IsInterior && returns<void, Functions...>) {
      using Result = std::invoke_result_t<const F&, const Functions&..., const Point&,
                                          typename Readers::Value...>;
      if (is_flux_for<std::remove_cvref_t<Result>, V, Real>) return {Kind, true};
    }
    return {};
  }

  template <class U, class V>
  static constexpr Usage bilinear = as<Takes::trial, V, double, Trial<U>>();

  template <class U, class V>
  static constexpr Usage in_residual() {
    if constexpr (constexpr Usage own = as<Takes::unknown, V, Dual, Unknown<U>>(); own) {
      return own;
    } else if constexpr (bilinear<U, V>) {
      return bilinear<U, V>;
    } else {
      return as<Takes::nothing, V, double>();
    }
  }
};

}  // namespace tenon::detail
