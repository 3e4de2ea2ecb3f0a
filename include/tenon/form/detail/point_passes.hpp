// The work at one quadrature point: the only step that knows the physics. A *pass* is called as
// `pass(batch, i, inputs...)`.
#pragma once

#include <tenon/form/detail/point_batch.hpp>

namespace tenon::detail {

/// The function whose only term that is not 0 is `term`, which is 1.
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

/// `scale` times a function with no special direction, and no term that is 0.
template <class V, Role R>
KOKKOS_FORCEINLINE_FUNCTION FunctionAtPoint<V, R> mixed(const Vec3 (&axes)[3], int components,
                                                        double scale) {
  constexpr double lean = R == Role::test ? 0.23 : -0.37;
  const auto value = [&](int c) { return c < components ? scale * (0.71 + lean * c) : 0.0; };
  const auto gradient = [&](int c) {
    return value(c) * (axes[c] + lean * axes[(c + 1) % 3] + 0.59 * axes[(c + 2) % 3]);
  };
  if constexpr (Number<V>) {
    return {value(0), gradient(0)};
  } else {
    return {vec_of(value), vec_of(gradient)};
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

KOKKOS_FORCEINLINE_FUNCTION void report(const PointBatch& batch, Index i, CellFault fault) {
  // Asking for the cell has all cells checked, so that the lowest is named.
  batch.frames(i).point.cell();
  batch.faults.report(batch.frames(i).cell, fault);
}

/// Whether `at(true)`, with its arguments scaled, is `factor` times `at(false)`. A value that is
/// not finite is another fault.
template <class At>
KOKKOS_FORCEINLINE_FUNCTION bool scales_by(const PointBatch& batch, double factor, const At& at) {
  double plain = 0;
  double scaled = 0;
  TENON_NO_UNROLL
  for (int call = 0; call < batch.linearity_calls; ++call) {
    plain = scaled;
    scaled = at(call > 0);
  }
  return !isfinite(plain) ||
         fabs(scaled / factor - plain) <= linearity_tolerance * fabs(plain) + linearity_floor;
}

/// Stores `entry(v)` for each unit test function. It must be linear.
template <class V, class Entry>
KOKKOS_FORCEINLINE_FUNCTION void write_vector(const PointBatch& batch, Index i,
                                              const Entry& entry) {
  const PointFrame& frame = batch.frames(i);
  const double weight = batch.factor * frame.weight;
  const int size = basis_terms * (Number<V> ? 1 : batch.components);
  bool finite = true;
  for (int test = 0; test < size; ++test) {
    const double value = weight * entry(unit<V, Role::test>(frame, test));
    finite &= isfinite(value);
    batch.out(i, test) = value;
  }
  if (!scales_by(batch, test_scale, [&](bool scaled) {
        return entry(
            mixed<V, Role::test>(frame.gradient, batch.components, scaled ? test_scale : 1));
      })) {
    report(batch, i, CellFault::not_linear);
  } else if (!finite) {
    report(batch, i, CellFault::not_finite);
  }
}

/// Stores `entry(u, v)` for each pair of unit functions. Returns whether all are finite.
template <class V, class Entry>
KOKKOS_FORCEINLINE_FUNCTION bool write_tensor(const PointBatch& batch, Index i,
                                              const Entry& entry) {
  const PointFrame& frame = batch.frames(i);
  const double weight = batch.factor * frame.weight;
  const int size = basis_terms * (Number<V> ? 1 : batch.components);
  bool finite = true;
  unsigned uses = 0;
  for (int trial = 0; trial < size; ++trial) {
    const auto u = unit<V, Role::trial>(frame, trial);
    for (int test = 0; test < size; ++test) {
      const double value = weight * entry(u, unit<V, Role::test>(frame, test));
      finite &= isfinite(value);
      batch.out(i, test * size + trial) = value;
      if (value != 0)
        uses |= (BlockUse::of(test) | BlockUse::of(trial))
                << BlockUse::shift(test / basis_terms, trial / basis_terms);
    }
  }
  batch.uses(i) = uses;
  return finite;
}

template <class V, class F>
struct BilinearPass {
  F f;

  template <class... Inputs>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const PointBatch& batch, Index i,
                                              const Inputs&... inputs) const {
    const PointFrame& frame = batch.frames(i);
    const Point p = frame.point;
    const auto entry = [&](const Trial<V>& u, const Test<V>& v) -> double {
      return f(u, v, p, inputs...);
    };
    const bool finite = write_tensor<V>(batch, i, entry);
    if (!scales_by(batch, trial_scale * test_scale, [&](bool scaled) {
          return entry(
              mixed<V, Role::trial>(frame.gradient, batch.components, scaled ? trial_scale : 1),
              mixed<V, Role::test>(frame.gradient, batch.components, scaled ? test_scale : 1));
        })) {
      report(batch, i, CellFault::not_linear);
    } else if (!finite) {
      report(batch, i, CellFault::not_finite);
    }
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
    const bool finite = write_tensor<V>(batch, i, [&](const Trial<V>& direction, const Test<V>& v) {
      return Dual(f(seeded(at, direction), v, p, inputs...)).derivative;
    });
    if (!finite) report(batch, i, CellFault::not_finite);
  }
};

/// Stores the doubles of a number, a Vec3 or a Mat3 from entry `first` on.
KOKKOS_FORCEINLINE_FUNCTION void store(const PointBatch& batch, Index i, int first, double value) {
  batch.out(i, first) = value;
  if (batch.frames(i).weight != 0 && !isfinite(value)) report(batch, i, CellFault::not_finite);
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
