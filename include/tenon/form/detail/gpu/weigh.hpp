// Stages 4 and 5 as the GPU's driver joins them. The test and the trial terms are taken along the
// reference axes from the start, so their results need only a weight.
#pragma once

#include <tenon/form/detail/stages/pointwise.hpp>

namespace tenon::detail {

/// It also gives a value.
template <class Sum, class At>
TENON_INLINE auto weighted_flux(const Sum& form, const At& at, double weight, Reads& reads) {
  using V = std::conditional_t<Sum::rank == 0, Vec3, typename Sum::TestValue>;
  Terms<V> sum;
  const auto add = [&](const Terms<V>& flux, double factor, bool is_first) {
    accumulate(sum.slope, factor * weight * flux.slope, is_first);
    accumulate(sum.value, factor * weight * flux.value, is_first);
  };
  form.template each_term<Check::both>(at, reads, add);
  return sum;
}

/// Calls `store(trial component, trial term, column, is_first)` for the tensor's columns, once for
/// each term of the form. There are `trials` components, from `first_trial` on. A scalar gets all
/// its terms, and a vector those that the kernel joins.
template <class Sum, class At, class Store>
TENON_INLINE void weighted_tensor(const Sum& form, const At& at, double weight, int first_trial,
                                  int trials, Reads& reads, const Store& store) {
  using U = typename Sum::TrialValue;
  const auto add = [&](const auto& flux_of, double factor, bool is_first) {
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
      int b = at.pass.kernel.term_range.first;
      TENON_NO_UNROLL
      do {
        const Terms<double> seed = seed_of(b);
        int trial = first_trial;
        TENON_NO_UNROLL
        do {
          const auto du = terms_of<U>([&](int a, int c) { return c == trial ? seed[a] : 0; });
          store(trial, b, flux_of(du), is_first);
        } while (++trial < first_trial + trials);
      } while (++b < at.pass.kernel.term_range.trial_end);
    }
  };
  form.template each_term<Check::both>(at, reads, add);
}

}  // namespace tenon::detail
