// Stage 6, integrate: from the fluxes or tensors at points to an element's vector or matrix, for
// any basis. axes.hpp and first_order.hpp are quicker on the cells that they serve.
#pragma once

#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// Adds one point to a test function's entry of an element vector.
template <class T>
TENON_INLINE void integrate_flux(T& sum, const Terms<double>& test, const Terms<T>& flux,
                                 const TermRange& term_range = {}) {
  term_range.each_test([&](int a) { sum += test[a] * flux[a]; });
}

/// Some entries of one block of an element matrix: as many as stay in registers.
template <class Real, int Rows, int Columns>
struct Tile {
  Real sums[Rows][Columns] = {};

  /// Calls `use(row, column, sum)` for each entry.
  template <class Use>
  TENON_INLINE void each(const Use& use) {
    repeat<Rows>([&](int i) { repeat<Columns>([&](int j) { use(i, j, sums[i][j]); }); });
  }

  /// Adds one point. `test(row)` and `trial(column)` give the Terms of the tile's functions.
  template <class Tensor, class TestTerms, class TrialTerms>
  TENON_INLINE void add_point(const TermRange& term_range, const Tensor& tensor,
                              const TestTerms& test, const TrialTerms& trial) {
    Terms<double> trials[Columns];
    repeat<Columns>([&](int j) { trials[j] = trial(j); });
    term_range.each_test([&](int a) {
      Real flux[Columns];
      const auto add = [&](int b, bool is_first) {
        const Real& entry = tensor(TermRange::entry(a, b));
        repeat<Columns>([&](int j) { accumulate(flux[j], trials[j][b] * entry, is_first); });
      };
      if (a != value_term || term_range.has_slopes()) {
        repeat<3>([&](int b) { add(b, b == 0); });
        if (term_range.has_trial(value_term)) add(value_term, false);
      } else {
        add(value_term, true);
      }
      each([&](int i, int j, Real& sum) { sum += test(i)[a] * flux[j]; });
    });
  }
};

/// Some entries of a block whose `tensor(entry)` is the same at all points of an affine cell.
/// `integral(i, entry)` is that of the two functions' terms over the reference cell, for sum i.
template <class Real, int N, class Tensor, class Integral>
TENON_INLINE void integrate_uniform(const TermRange& term_range, const Tensor& tensor,
                                    const Integral& integral, Real (&sums)[N]) {
  repeat<N>([&](int i) { sums[i] = 0; });
  term_range.each([&](int a, int b) {
    const Real& entry = tensor(TermRange::entry(a, b));
    repeat<N>([&](int i) { sums[i] += integral(i, TermRange::entry(a, b)) * entry; });
  });
}

}  // namespace tenon::detail
