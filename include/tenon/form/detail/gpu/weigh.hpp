// Stages 4 and 5 as the GPU's driver joins them. The test and the trial terms are taken along the
// reference axes from the start, so their results need only a weight.
#pragma once

#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// Sets an entry for the first term of a form, and adds to it for the others.
template <class T>
TENON_INLINE void accumulate(T& entry, const T& value, bool is_first) {
  entry = is_first ? value : entry + value;
}

template <class AnyPointwise, class At>
TENON_INLINE auto weighted_flux(const AnyPointwise& form, const At& at, double weight,
                                Reads& reads) {
  using V = typename AnyPointwise::TestValue;
  Terms<V> sum;
  form.template each_term<Check::both>(
      at, reads, [&](const Terms<V>& flux, double factor, bool is_first) {
        TENON_UNROLL
        for (int a = 0; a < basis_terms; ++a)
          accumulate<V>(sum[a], factor * weight * flux[a], is_first);
      });
  return sum;
}

/// Calls `store(trial component, trial term, column, is_first)` for the tensor's columns, once for
/// each term of the form. The components are from `first_trial` up to `end_trial`. A scalar gets
/// all its terms, and a vector those that `joins` has.
template <class AnyPointwise, class At, class Store>
TENON_INLINE void weighted_tensor(const AnyPointwise& form, const At& at, double weight,
                                  const Joins& joins, int first_trial, int end_trial, Reads& reads,
                                  const Store& store) {
  using U = typename AnyPointwise::TrialValue;
  form.template each_term<Check::both>(
      at, reads, [&](const auto& flux_of, double factor, bool is_first) {
        // The flux is linear in the direction, so that can carry the weight.
        const auto seed_of = [&](int b) {
          Terms<double> seed{{}, b == value_term ? factor * weight : 0};
          TENON_UNROLL
          for (int a = 0; a < 3; ++a) {
            if (a == b) seed.slope = factor * weight * at.trial_axes()[a];
          }
          return seed;
        };
        if constexpr (Number<U>) {
          TENON_UNROLL
          for (int b = 0; b < basis_terms; ++b) store(0, b, flux_of(seed_of(b)), is_first);
        } else {
          // Both loops are sure to run, so the work that their passes share can move out of them.
          int b = joins.first;
          TENON_NO_UNROLL
          do {
            const Terms<double> seed = seed_of(b);
            int trial = first_trial;
            TENON_NO_UNROLL
            do {
              store(trial, b,
                    flux_of(terms_of<U>([&](int a, int c) { return c == trial ? seed[a] : 0; })),
                    is_first);
            } while (++trial < end_trial);
          } while (++b < joins.trial_end);
        }
      });
}

}  // namespace tenon::detail
