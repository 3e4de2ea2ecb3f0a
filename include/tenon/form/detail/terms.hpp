// The small arrays that pass between the stages of a form.
//
// A function's *terms* at a point are its three derivatives and its value. A *flux* is what
// multiplies the test function's terms, and a *tensor* is the derivative of a flux by the trial
// function's terms. The part of a tensor that joins two components is a *block*.
#pragma once

#include <tenon/algebra/tensor.hpp>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/form/detail/reads.hpp>

namespace tenon::detail {

/// Calls `body(k)` for each k below `N`, unrolled, so that k is a constant. If `N` is 0, it is a
/// loop up to `count`.
template <int N, class Body>
TENON_INLINE void repeat(const Body& body, int count = 0) {
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < N; ++k) body(k);
  TENON_NO_UNROLL
  for (int k = 0; N == 0 && k < count; ++k) body(k);
}

/// Sets an entry for the first term of a sum, and adds to it for the others.
template <class T>
TENON_INLINE void accumulate(T& entry, const T& value, bool is_first) {
  entry = is_first ? value : entry + value;
}

/// The terms before it are the derivatives.
inline constexpr int value_term = 3;

/// `T` is a number, or a Vec3Of numbers. The alignment lets a GPU load two doubles at once.
template <class T>
struct alignas(alignof(T) < 16 ? 16 : alignof(T)) Terms {
  Vec3Of<T> slope = {};
  T value = {};

  TENON_INLINE T& operator[](int term) { return term == value_term ? value : slope[term]; }
  TENON_INLINE const T& operator[](int term) const {
    return term == value_term ? value : slope[term];
  }
};

template <class T>
inline constexpr int component_count = Number<T> ? 1 : 3;

/// A number is its own first component.
template <class T>
TENON_INLINE auto& component(T& value, [[maybe_unused]] int c) {
  if constexpr (Number<std::remove_const_t<T>>) {
    return value;
  } else {
    return value[c];
  }
}

/// The number or the vector whose components are `entry(c)`.
template <class T, class Entry>
TENON_INLINE T from_components(const Entry& entry) {
  if constexpr (Number<T>) {
    return entry(0);
  } else {
    return {{entry(0), entry(1), entry(2)}};
  }
}

/// The terms whose entries are `entry(term, component)`.
template <class T, class Entry>
TENON_INLINE Terms<T> terms_of(const Entry& entry) {
  const auto term = [&](int a) { return from_components<T>([&](int c) { return entry(a, c); }); };
  return {{{term(0), term(1), term(2)}}, term(value_term)};
}

/// Which entries of a block may be other than 0: those whose test term is from `first` up to
/// `test_end`, and whose trial term is from `first` up to `trial_end`. There are four cases:
/// derivatives alone; those and the trial's value; all terms; and values alone.
struct TermRange {
  int first = 0;
  int test_end = basis_terms;
  int trial_end = basis_terms;

  static constexpr int most_entries = basis_terms * basis_terms;

  /// The least case that has all the terms that an integrand has read.
  TENON_INLINE static TermRange of(Reads reads) {
    const bool has_slopes = (reads & (Read::test_gradient | Read::trial_gradient)) != 0;
    const bool has_all = !has_slopes || (reads & Read::test_value) != 0;
    return {has_slopes ? 0 : value_term, has_all ? basis_terms : value_term,
            has_all || (reads & Read::trial_value) != 0 ? basis_terms : value_term};
  }

  /// Entries are numbered so that each case is one range of them.
  TENON_INLINE static constexpr int entry(int test_term, int trial_term) {
    return test_term == value_term ? 12 + trial_term : 3 * trial_term + test_term;
  }
  TENON_INLINE int first_entry() const { return has_slopes() ? 0 : 15; }
  TENON_INLINE int size() const { return (test_end - first) * (trial_end - first); }

  TENON_INLINE bool has_slopes() const { return first == 0; }
  TENON_INLINE bool has_test(int term) const {
    return term == value_term ? test_end == basis_terms : has_slopes();
  }
  TENON_INLINE bool has_trial(int term) const {
    return term == value_term ? trial_end == basis_terms : has_slopes();
  }

  /// Calls `use(term)` for the test's terms, as constants.
  template <class Use>
  TENON_INLINE void each_test(const Use& use) const {
    if (has_slopes()) repeat<3>(use);
    if (has_test(value_term)) use(value_term);
  }

  /// Calls `use(test term, trial term)` for those entries. Once inlined, the terms are constants.
  template <class Use>
  TENON_INLINE void each(const Use& use) const {
    if (has_slopes()) {
      repeat<9>([&](int k) { use(k % 3, k / 3); });
      if (has_trial(value_term)) repeat<3>([&](int a) { use(a, value_term); });
      if (has_test(value_term)) repeat<3>([&](int b) { use(value_term, b); });
    }
    if (has_test(value_term)) use(value_term, value_term);
  }
};

}  // namespace tenon::detail
