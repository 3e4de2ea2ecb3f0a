// Stages 3 and 6 in closed form, for linear tetrahedra and trilinear hexahedra.
//
// A function is held by its *modes*: the factors of 1, ξ, η and ζ on a tetrahedron. A hexahedron
// has the 8 products of those, about its centre, and bit k of a mode is the power of axis k. Bit k
// of one of its vertices, or of its 8 Gauss points, is the side along that axis.
#pragma once

#include <tenon/form/detail/rule.hpp>

namespace tenon::detail {

/// Calls `mix(low, high)` for the pairs of entries along each of a hexahedron's axes in turn.
template <class T, class Mix>
TENON_INLINE void along_edges(T (&values)[8], const Mix& mix) {
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < 24; ++k) {
    const int bit = 1 << k / 8;
    if ((k % 8 & bit) == 0) mix(values[k % 8], values[k % 8 | bit]);
  }
}

/// From the first vertex's value and the others' differences from it. On a tetrahedron those are
/// the modes already.
template <class T, int N>
TENON_INLINE void to_modes(T (&values)[N]) {
  if constexpr (N == 8) {
    const T first = values[0];
    values[0] = {};
    along_edges(values, [](T& low, T& high) {
      high = high - low;
      low += 0.5 * high;
    });
    values[0] += first;
  }
}

/// From integrals against the modes to those against the vertices' functions.
template <class T, int N>
TENON_INLINE void to_vertices(T (&sums)[N]) {
  if constexpr (N == 4) {
    sums[0] = sums[0] - sums[1] - sums[2] - sums[3];
  } else {
    along_edges(sums, [](T& low, T& high) {
      const T mean = low;
      low = 0.5 * mean - high;
      high += 0.5 * mean;
    });
  }
}

/// The terms along the reference axes at `place`, from `mode(m)`.
template <class T, int N, class Mode>
TENON_INLINE Terms<T> interpolate_modes(const Mode& mode, const Vec3& place) {
  const double x = place[0];
  const double y = place[1];
  const double z = place[2];
  if constexpr (N == 4) {
    return {{{mode(1), mode(2), mode(3)}}, mode(0) + x * mode(1) + y * mode(2) + z * mode(3)};
  } else {
    const auto line = [&](int m) -> T { return mode(m) + x * mode(m + 1); };
    const T along_z = line(4) + y * line(6);
    return {{{mode(1) + y * mode(3) + z * (mode(5) + y * mode(7)), line(2) + z * line(6), along_z}},
            line(0) + y * line(2) + z * along_z};
  }
}

/// Its transpose, for the terms of a flux that `term_range` gives the test function.
template <class T, int N>
TENON_INLINE void integrate_modes(T (&sums)[N], const Terms<T>& flux, const RulePoint& point,
                                  const TermRange& term_range) {
  const double weight = point.weight;
  const auto [x, y, z] = point.place.entries;
  if constexpr (N == 4) {
    if (term_range.has_test(value_term)) sums[0] += weight * flux.value;
    repeat<3>([&](int a) {
      if (term_range.has_test(a)) sums[1 + a] += weight * flux[a];
      if (term_range.has_test(value_term)) sums[1 + a] += weight * point.place[a] * flux.value;
    });
  } else {
    const double across[] = {weight, weight * y, weight * z, weight * y * z};
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < 4; ++k) {
      T line = {};
      if (term_range.has_test(value_term)) line = across[k] * flux.value;
      if (term_range.has_slopes()) {
        if (k % 2 == 1) line += across[k - 1] * flux[1];
        if (k / 2 == 1) line += across[k - 2] * flux[2];
        sums[2 * k + 1] += across[k] * flux[0];
      }
      sums[2 * k] += line;
      sums[2 * k + 1] += x * line;
    }
  }
}

/// One block of an element matrix, between the modes: (test, trial).
template <class Real, int N>
struct ModeMatrix {
  Real sums[N][N] = {};

  /// For a tetrahedron: adds one point, whose `tensor(entry)` lacks the rule's weight.
  template <class Tensor>
  TENON_INLINE void add_point(const TermRange& term_range, const Tensor& tensor,
                              const RulePoint& point) {
    term_range.each([&](int a, int b) {
      const Real& value = tensor(TermRange::entry(a, b));
      // A slope belongs to one mode, and the value to all.
      const auto factor = [&](int term, int mode) {
        return term != value_term || mode == 0 ? 1 : point.place[mode - 1];
      };
      TENON_UNROLL_ALWAYS
      for (int k = 0; k < N * N; ++k) {
        if ((a == value_term || k / N == a + 1) && (b == value_term || k % N == b + 1))
          sums[k / N][k % N] += point.weight * factor(a, k / N) * factor(b, k % N) * value;
      }
    });
  }

  /// For a hexahedron: adds all 8 points, from `tensor(point, entry)`. A product of two modes'
  /// terms is the same at all of them but for its sign, so 8 signed sums of an entry serve all.
  template <class Tensor>
  TENON_INLINE void add_gauss_points(const TermRange& term_range, const Tensor& tensor) {
    term_range.each([&](int a, int b) {
      Real moments[8];
      repeat<8>([&](int q) { moments[q] = tensor(q, TermRange::entry(a, b)); });
      along_edges(moments, [](Real& low, Real& high) {
        const Real sum = low + high;
        high = high - low;
        low = sum;
      });
      // A derivative takes its bit from a mode, and is 0 for a mode without it.
      const int test_bit = 1 << a & 7;
      const int trial_bit = 1 << b & 7;
      TENON_UNROLL_ALWAYS
      for (int k = 0; k < 64; ++k) {
        const int test = k / 8 ^ test_bit;
        const int trial = k % 8 ^ trial_bit;
        if ((test & test_bit) == 0 && (trial & trial_bit) == 0)
          sums[k / 8][k % 8] += size_of(test) * size_of(trial) * moments[test ^ trial];
      }
    });
  }

  /// Calls `store(test vertex, trial vertex, value)`.
  template <class Store>
  TENON_INLINE void finish(const Store& store) {
    repeat<N>([&](int i) { to_vertices(sums[i]); });
    repeat<N>([&](int j) {
      Real column[N];
      repeat<N>([&](int i) { column[i] = sums[i][j]; });
      to_vertices(column);
      repeat<N>([&](int i) { store(i, j, column[i]); });
    });
  }

 private:
  /// The magnitude of a mode at the Gauss points, which lie 1/√12 from the centre along each axis.
  TENON_INLINE static constexpr double size_of(int mode) {
    constexpr double step = 0.28867513459481288225;
    return (mode % 2 > 0 ? step : 1) * (mode / 2 % 2 > 0 ? step : 1) * (mode / 4 > 0 ? step : 1);
  }
};

}  // namespace tenon::detail
