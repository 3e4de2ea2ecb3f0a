// The work at one quadrature point: the only step that knows the physics. A *pass* is called as
// `pass(batch, i, inputs...)`.
#pragma once

#include <tenon/form/detail/point_batch.hpp>

namespace tenon::detail {

/// The function whose only term that is not 0 is `term`, which is 1. Term -1 gives the function 0.
template <class V, Role R>
KOKKOS_FORCEINLINE_FUNCTION FunctionAtPoint<V, R> unit(const PointFrame& frame, int term) {
  const int derivative = term % basis_terms - 1;
  const double value = derivative == -1 ? 1 : 0;
  const Vec3 gradient = derivative >= 0 ? frame.gradient[derivative] : Vec3{};
  if constexpr (Number<V>) {
    return {value, gradient};
  } else {
    const int component = term / basis_terms;
    return {vec_of([&](int c) { return c == component ? value : 0.0; }),
            vec_of([&](int c) { return c == component ? gradient : Vec3{}; })};
  }
}

KOKKOS_FORCEINLINE_FUNCTION Dual seeded(double value, double direction) {
  return {value, direction};
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto seeded(const Vec<T>& value, const Vec<T>& direction) {
  return vec_of([&](int k) { return seeded(value[k], direction[k]); });
}
template <class V>
KOKKOS_FORCEINLINE_FUNCTION Unknown<V> seeded(const Known<V>& u, const Trial<V>& direction) {
  return {seeded(u.value(), direction.value()), seeded(u.grad(), direction.grad())};
}

/// Reports what is wrong with the results at one point.
struct Verdict {
  bool finite = true;
  bool linear = true;

  KOKKOS_FORCEINLINE_FUNCTION void report(const PointBatch& batch, Index i) const {
    if (finite && linear) return;
    batch.faults.report(batch.frames(i).cell,
                        finite ? CellFault::not_linear : CellFault::not_finite);
  }
};

/// Stores `entry(v)` for each unit test function. It must be 0 for the function 0.
template <class V, class Entry>
KOKKOS_FORCEINLINE_FUNCTION void write_vector(const PointBatch& batch, Index i,
                                              const Entry& entry) {
  const PointFrame& frame = batch.frames(i);
  const double weight = batch.factor * frame.weight;
  const int size = basis_terms * (Number<V> ? 1 : batch.components);
  Verdict verdict;
  for (int test = -1; test < size; ++test) {
    const double value = weight * entry(unit<V, Role::test>(frame, test));
    verdict.finite &= isfinite(value);
    if (test < 0) {
      verdict.linear = value == 0;
    } else {
      batch.out(i, test) = value;
    }
  }
  verdict.report(batch, i);
}

/// The same for `entry(u, v)`. Term `first` is -1 to check that it is linear, or else 0.
template <class V, class Entry>
KOKKOS_FORCEINLINE_FUNCTION void write_tensor(const PointBatch& batch, Index i, int first,
                                              const Entry& entry) {
  const PointFrame& frame = batch.frames(i);
  const double weight = batch.factor * frame.weight;
  const int size = basis_terms * (Number<V> ? 1 : batch.components);
  Verdict verdict;
  unsigned uses = 0;
  for (int trial = first; trial < size; ++trial) {
    const auto u = unit<V, Role::trial>(frame, trial);
    for (int test = first; test < size; ++test) {
      const double value = weight * entry(u, unit<V, Role::test>(frame, test));
      verdict.finite &= isfinite(value);
      if (test < 0 || trial < 0) {
        verdict.linear &= value == 0;
        continue;
      }
      batch.out(i, test * size + trial) = value;
      if (value != 0)
        uses |= (BlockUse::of(test) | BlockUse::of(trial))
                << BlockUse::shift(test / basis_terms, trial / basis_terms);
    }
  }
  batch.uses(i) = uses;
  verdict.report(batch, i);
}

template <class V, class F>
struct BilinearPass {
  F f;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i,
                                              const Inputs&... inputs) const {
    const Point p = batch.frames(i).point;
    write_tensor<V>(batch, i, -1, [&](const Trial<V>& u, const Test<V>& v) -> double {
      return f(u, v, p, inputs...);
    });
  }
};

template <class V, class F>
struct LinearPass {
  F f;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i,
                                              const Inputs&... inputs) const {
    const Point p = batch.frames(i).point;
    write_vector<V>(batch, i, [&](const Test<V>& v) -> double { return f(v, p, inputs...); });
  }
};

/// A nonlinear or a bilinear integrand at the solution `at`.
template <class V, class F, bool Nonlinear>
struct ResidualPass {
  F f;

  KOKKOS_FORCEINLINE_FUNCTION static auto argument(const Known<V>& at) {
    if constexpr (Nonlinear) {
      return seeded(at, Trial<V>({}, {}));
    } else {
      return Trial<V>(at.value(), at.grad());
    }
  }

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i, const Known<V>& at,
                                              const Inputs&... inputs) const {
    const Point p = batch.frames(i).point;
    const auto u = argument(at);
    write_vector<V>(batch, i, [&](const Test<V>& v) { return Dual(f(u, v, p, inputs...)).value; });
  }
};

template <class V, class F>
struct JacobianPass {
  F f;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i, const Known<V>& at,
                                              const Inputs&... inputs) const {
    const Point p = batch.frames(i).point;
    write_tensor<V>(batch, i, 0, [&](const Trial<V>& direction, const Test<V>& v) {
      return Dual(f(seeded(at, direction), v, p, inputs...)).derivative;
    });
  }
};

/// Stores the doubles of a number, a Vec3 or a Mat3 from entry `first` on.
KOKKOS_FORCEINLINE_FUNCTION void store(const PointBatch& batch, Index i, int first, double value) {
  batch.out(i, first) = value;
  if (batch.frames(i).weight != 0) Verdict{isfinite(value)}.report(batch, i);
}
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void store(const PointBatch& batch, Index i, int first,
                                       const Vec<T>& value) {
  constexpr int each = Number<T> ? 1 : 3;
  for (int k = 0; k < 3; ++k) store(batch, i, first + k * each, value[k]);
}

/// Stores the integrand's own value, with no weight.
template <class F>
struct ValuePass {
  F f;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i,
                                              const Inputs&... inputs) const {
    store(batch, i, 0, f(batch.frames(i).point, inputs...));
  }
};

/// Writes it to a PointData.
template <class T, class F>
struct DataPass {
  F f;
  KernelView<T> values;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i,
                                              const Inputs&... inputs) const {
    const T result = f(batch.frames(i).point, inputs...);
    values(batch.frames(i).datum) = result;
  }
};

}  // namespace tenon::detail
