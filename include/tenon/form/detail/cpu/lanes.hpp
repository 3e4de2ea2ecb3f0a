// The pointwise stage on a CPU: a loop over a pack's lanes, for the compiler to vectorise.
#pragma once

#include <tenon/form/detail/cpu/point_pack.hpp>

namespace tenon::detail {

/// One lane, as the `at` of inputs.hpp.
struct LanePoint : PassPoint {
  const PointPack& pack;
  std::span<const Source> sources = pack.sources;
  int lane;

  LanePoint(const PointPack& all, int own)
      : PassPoint{all.pass, all.item, all.cells.cell[own], all.q}, pack(all), lane(own) {}

  Point point(Reads* reads) const {
    return point_at(vec_of([&](int k) { return pack.x[k].lane[lane]; }),
                    vec_of([&](int k) { return pack.normal[k].lane[lane]; }), pack.size.lane[lane],
                    reads);
  }
  template <class V>
  Terms<V> field(int input) const {
    return terms_of<V>([&](int a, int c) { return pack.fields(input)[3 * a + c].lane[lane]; });
  }
  static AlongXyz test_axes() { return {}; }
};

/// Sets one lane of `row` to `factor` times the terms, or adds that.
template <class V>
void write_lane(const Terms<V>& terms, double factor, bool is_first, TermsPack& row, int lane) {
  TENON_UNROLL_ALWAYS
  for (int k = 0; k < basis_terms * component_count<V>; ++k) {
    const int a = k / component_count<V>;
    const int c = k % component_count<V>;
    accumulate(row[3 * a + c].lane[lane], factor * component(terms[a], c), is_first);
  }
}

/// A scalar's four unit directions are unrolled, so that the lanes can be vectorised. A vector's
/// twelve make a loop, which the work that they share is moved out of.
template <class U, class FluxOf>
void write_tensor(const FluxOf& flux_of, double factor, bool is_first, PointPack& pack, int lane) {
  if constexpr (Number<U>) {
    TENON_UNROLL_ALWAYS
    for (int b = 0; b < basis_terms; ++b) {
      const auto unit = terms_of<U>([&](int a, int /*c*/) { return a == b ? 1.0 : 0.0; });
      write_lane(flux_of(unit), factor, is_first, pack.out[Index{3} * b], lane);
    }
  } else {
    static constexpr double one_hot[2 * all_terms] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    const int end = 3 * pack.pass.kernel.term_range.trial_end;
    TENON_INDEPENDENT_LANES
    for (int seed = 3 * pack.pass.kernel.term_range.first; seed < end; ++seed) {
      const auto unit =
          terms_of<U>([&](int a, int c) { return one_hot[all_terms + seed - 3 * a - c]; });
      write_lane(flux_of(unit), factor, is_first, pack.out[seed], lane);
    }
  }
}

template <class Sum>
TENON_INLINE_CALLS __attribute__((noinline)) void settle_doubts(const Sum& form, PointPack& pack) {
  for (int lane = 0; lane < pack.lanes; ++lane) {
    if ((pack.reads[lane] & Read::maybe_not_linear) == 0) continue;
    form.template each_term<Check::careful>(LanePoint(pack, lane), pack.reads[lane],
                                            [](const auto&... /*result*/) {});
  }
}

/// No store can change its copy of the form, so what is the same in all lanes is computed once.
template <class Sum>
TENON_INLINE_CALLS void evaluate_lanes(const Sum form, PointPack& pack) {
  const int lanes = pack.lanes;
  Reads all = 0;
  TENON_INDEPENDENT_LANES
  for (int lane = 0; lane < lanes; ++lane) {
    Reads reads = 0;
    const auto write = [&](const auto& result, double factor, bool is_first) {
      if constexpr (Sum::rank == 2) {
        write_tensor<typename Sum::TrialValue>(result, factor, is_first, pack, lane);
      } else {
        write_lane(result, factor, is_first, pack.out[0], lane);
      }
    };
    form.template each_term<Check::quick>(LanePoint(pack, lane), reads, write);
    pack.reads[lane] = reads;
    all |= reads;
  }
  if constexpr (Sum::rank > 0) {
    if ((all & Read::maybe_not_linear) != 0) settle_doubts(form, pack);
  }
}

}  // namespace tenon::detail
