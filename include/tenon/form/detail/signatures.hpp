// An integrand's signature says what kind of form it is.
#pragma once

#include <tenon/form/detail/stages/pointwise.hpp>
#include <tenon/form/form.hpp>

namespace tenon::detail {

/// Whether `Result` is a Flux against a test function whose values are `V`, of numbers that convert
/// to `Real`.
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

/// An argument that only an `auto` parameter takes.
struct OnlyAutoBase {};
struct OnlyAuto : OnlyAutoBase {};
/// One that any parameter of a stated type takes, other than a Point unless it `MayBePoint`.
template <bool MayBePoint = true, class = void>
struct AnyArgument {
  template <class T>
  requires(MayBePoint || !std::is_same_v<T, Point>) operator T() const;
};

/// Its own operator wins over the integrand's on the object, and loses on an OnlyAuto. So a call is
/// ambiguous if the integrand takes that, which shows without compiling the integrand's body.
template <class F, class... Arguments>
struct Rival : F {
  using F::operator();
  void operator()(
      const std::conditional_t<std::is_same_v<Arguments, OnlyAuto>, OnlyAutoBase, Arguments>&...);
};

template <class F, class... Arguments>
inline constexpr bool takes_auto =
    !std::is_invocable_v<Rival<F, Arguments...>&, const Arguments&...>;

template <class AnyTerm>
struct Signature;

template <bool IsInterior, class F, class... Inputs>
struct Signature<Term<IsInterior, F, Inputs...>> {
  /// With `auto` for a function, every kind of form would seem to fit.
  static constexpr bool has_auto_function() {
    using Any = AnyArgument<>;
    if constexpr (has_operator()) {
      return takes_auto<F, OnlyAuto, Any, AnyArgument<true, Inputs>...> ||
             takes_auto<F, OnlyAuto, Any, Any, AnyArgument<true, Inputs>...> ||
             takes_auto<F, AnyArgument<false>, OnlyAuto, Any, AnyArgument<true, Inputs>...>;
    } else {
      return false;
    }
  }

  /// Whether it takes the `Functions`, a Point and its inputs, and returns a `Result`.
  template <class Result, class... Functions>
  static constexpr bool returns =
      std::is_invocable_r_v<Result, const F&,
                            const std::conditional_t<IsInterior, Sides<Functions>, Functions>&...,
                            const Point&, ValueOf<Inputs>...>;

  template <class V, class Real, class... Functions>
  static constexpr bool gives_flux() {
    if constexpr (!IsInterior && returns<void, Functions...>) {
      using Result =
          std::invoke_result_t<const F&, const Functions&..., const Point&, ValueOf<Inputs>...>;
      return is_flux_for<std::remove_cvref_t<Result>, V, Real>;
    } else {
      return false;
    }
  }

  /// Whether it takes the `Functions`, and then takes a Test<V> or gives the flux against one.
  template <class V, class Real, class... Functions>
  static constexpr bool has_test() {
    if constexpr (returns<Real, Functions..., Test<V>>) {
      return true;
    } else {
      return gives_flux<V, Real, Functions...>();
    }
  }

  template <class V>
  static constexpr bool is_linear = has_test<V, double>();
  template <class U, class V>
  static constexpr bool is_bilinear = has_test<V, double, Trial<U>>();
  template <class U, class V>
  static constexpr bool is_nonlinear = has_test<V, Dual, Unknown<U>>();

  /// A generic integrand, which takes two scalars or two vectors, may not compile for one of each.
  template <class U, class V>
  static constexpr Takes in_matrix() {
    if constexpr (!std::is_same_v<U, V> && is_bilinear<U, U> && is_bilinear<V, V>) {
      return Takes::absent;
    } else {
      return is_bilinear<U, V> ? Takes::trial : Takes::absent;
    }
  }

  template <class U, class V>
  static constexpr Takes in_residual() {
    if constexpr (is_nonlinear<U, V>) {
      return Takes::unknown;
    } else if constexpr (is_bilinear<U, V>) {
      return Takes::trial;
    } else {
      return is_linear<V> ? Takes::nothing : Takes::absent;
    }
  }

  template <Takes Kind, class U, class V>
  static constexpr bool takes_no_test() {
    if constexpr (Kind == Takes::unknown) {
      return !returns<Dual, Unknown<U>, Test<V>>;
    } else if constexpr (Kind == Takes::trial) {
      return !returns<double, Trial<U>, Test<V>>;
    } else {
      return !returns<double, Test<V>>;
    }
  }

 private:
  struct WithOperator {
    void operator()();
  };
  template <class Base>
  struct Both : Base, WithOperator {};
  static constexpr bool has_operator() {
    if constexpr (std::is_class_v<F> && !std::is_final_v<F>) {
      return !requires { &Both<F>::operator(); };
    } else {
      return false;
    }
  }
};

}  // namespace tenon::detail
