// An integrand on both sides of a facet, as one that has each function on one side.
#pragma once

#include <tenon/form/detail/point_passes.hpp>
#include <tenon/form/detail/readers.hpp>

namespace tenon::detail {

template <class Function>
KOKKOS_FORCEINLINE_FUNCTION Sides<Function> placed(int side, const Function& own,
                                                   const Function& other = {{}, {}}) {
  return side == 0 ? Sides<Function>{own, other} : Sides<Function>{other, own};
}

template <class F>
struct Interior {
  F f;
  int test_side = 0;
  int trial_side = 0;

  template <class... Arguments>
  using Result = std::invoke_result_t<const F&, const Arguments&...>;

  template <class U, class V, class... In>
  KOKKOS_FORCEINLINE_FUNCTION Result<Sides<Trial<U>>, Sides<Test<V>>, Point, In...> operator()(
      const Trial<U>& u, const Test<V>& v, const Point& p, const In&... inputs) const {
    return f(placed(trial_side, u), placed(test_side, v), p, inputs...);
  }
  template <class V, class... In>
  KOKKOS_FORCEINLINE_FUNCTION Result<Sides<Test<V>>, Point, In...> operator()(
      const Test<V>& v, const Point& p, const In&... inputs) const {
    return f(placed(test_side, v), p, inputs...);
  }
  template <class... In>
  KOKKOS_FORCEINLINE_FUNCTION Result<Point, In...> operator()(const Point& p,
                                                              const In&... inputs) const {
    return f(p, inputs...);
  }
};

/// The same at a solution, whose other side comes as the first input.
template <class F>
struct InteriorAtSolution {
  Interior<F> own;

  explicit InteriorAtSolution(const Interior<F>& integrand) : own(integrand) {}

  template <class W, class V, class U, class... In>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const Trial<W>& u, const Test<V>& v, const Point& p,
                                              const Known<U>& other, const In&... inputs) const {
    const Trial<W> rest = ResidualPass<U, V, F, !std::is_same_v<W, U>>::argument(other);
    return own.f(placed(own.trial_side, u, rest), placed(own.test_side, v), p, inputs...);
  }
};

template <class F>
inline constexpr bool is_interior = false;
template <class F>
inline constexpr bool is_interior<Interior<F>> = true;
template <class F>
inline constexpr bool is_interior<InteriorAtSolution<F>> = true;

template <class F>
struct WithSolution : std::type_identity<F> {};
template <class F>
struct WithSolution<Interior<F>> : std::type_identity<InteriorAtSolution<F>> {};
/// What a residual or a Jacobian calls for the integrand F.
template <class F>
using AtSolution = typename WithSolution<F>::type;

template <class Source>
const Source& on_both_sides(const Source& source) {
  return source;
}
template <class V>
BothSides<V> on_both_sides(const Field<V>& field) {
  return {field};
}

}  // namespace tenon::detail
