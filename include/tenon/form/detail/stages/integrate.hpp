// Stage 6, integrate: from the fluxes or tensors at points to an element's vector or matrix, for
// any basis. axes.hpp and first_order.hpp are quicker on the cells that they serve.
#pragma once

#include <tenon/form/detail/terms.hpp>

namespace tenon::detail {

/// Adds one point to a test function's entry of an element vector.
template <class T>
TENON_INLINE void integrate_flux(T& sum, const Terms<double>& test, const Terms<T>& flux,
                                 const Joins& joins = {}) {
  TENON_UNROLL_ALWAYS
  for (int a = 0; a < basis_terms; ++a) {
    if (joins.has_test(a)) sum += test[a] * flux[a];
  }
}

/// Some entries of one block of an element matrix: as many as stay in registers.
template <class Real, int Rows, int Columns>
struct Tile {
  Real sums[Rows][Columns] = {};

  /// Calls `use(row, column, sum)` for each entry.
  template <class Use>
  TENON_INLINE void each(const Use& use) {
    TENON_UNROLL_ALWAYS
    for (int k = 0; k < Rows * Columns; ++k)
      use(k / Columns, k % Columns, sums[k / Columns][k % Columns]);
  }

  /// Adds one point. `test(row)` and `trial(column)` give the Terms of the tile's functions.
  template <class Tensor, class TestTerms, class TrialTerms>
  TENON_INLINE void add_point(const Joins& joins, const Tensor& tensor, const TestTerms& test,
                              const TrialTerms& trial) {
    Terms<double> trials[Columns];
    TENON_UNROLL_ALWAYS
    for (int j = 0; j < Columns; ++j) trials[j] = trial(j);
    const auto add_term = [&](int a) {
      Real flux[Columns];
      const auto add_entry = [&](int b, bool is_first) {
        const Real& entry = tensor(Joins::entry(a, b));
        TENON_UNROLL_ALWAYS
        for (int j = 0; j < Columns; ++j)
          flux[j] = is_first ? trials[j][b] * entry : flux[j] + trials[j][b] * entry;
      };
      if (a != value_term || joins.has_slopes()) {
        TENON_UNROLL_ALWAYS
        for (int b = 0; b < 3; ++b) add_entry(b, b == 0);
        if (joins.has_trial(value_term)) add_entry(value_term, false);
      } else {
        add_entry(value_term, true);
      }
      each([&](int i, int j, Real& sum) { sum += test(i)[a] * flux[j]; });
    };
    if (joins.has_slopes()) {
      TENON_UNROLL_ALWAYS
      for (int a = 0; a < 3; ++a) add_term(a);
    }
    if (joins.has_test(value_term)) add_term(value_term);
  }
};

/// Some entries of a block whose `tensor(entry)` is the same at all points of an affine cell.
/// `integral(i, entry)` is that of the two functions' terms over the reference cell, for sum i.
template <class Real, int N, class Tensor, class Integral>
TENON_INLINE void integrate_uniform(const Joins& joins, const Tensor& tensor,
                                    const Integral& integral, Real (&sums)[N]) {
  TENON_UNROLL_ALWAYS
  for (int i = 0; i < N; ++i) sums[i] = 0;
  joins.each([&](int a, int b) {
    const Real& entry = tensor(Joins::entry(a, b));
    TENON_UNROLL_ALWAYS
    for (int i = 0; i < N; ++i) sums[i] += integral(i, Joins::entry(a, b)) * entry;
  });
}

}  // namespace tenon::detail
