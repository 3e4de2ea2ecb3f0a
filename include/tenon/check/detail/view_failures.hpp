// The messages of a checked view. Each takes its arguments by value, so that a kernel builds them
// only once a check has failed.
#pragma once

#include <tenon/check/detail/abort.hpp>
#include <tenon/check/detail/origin.hpp>

namespace tenon::detail {

/// Counts, or one index for each dimension.
template <int Rank>
struct PerDimension {
  Index values[Rank] = {};

  KOKKOS_FORCEINLINE_FUNCTION Index& operator[](int r) { return values[r]; }
  KOKKOS_FORCEINLINE_FUNCTION Index operator[](int r) const { return values[r]; }
  KOKKOS_INLINE_FUNCTION IndexTuple tuple() const { return IndexTuple(values); }
  KOKKOS_INLINE_FUNCTION Shape shape() const { return {tuple()}; }
};

// NOLINTBEGIN(performance-unnecessary-value-param)

template <int Rank>
[[noreturn]] TENON_COLD void fail_access(Place place, Origin<true> origin,
                                         PerDimension<Rank> extents, PerDimension<Rank> indices) {
  if (!origin.is_reachable()) {
    TENON_DETAIL_ABORT_AT(
        place, nullptr,
        "wrong memory space: {} '{}' is in {} memory, but index {} is used on the {}; "
        "copy it with Kokkos::create_mirror_view_and_copy",
        origin.noun(), origin.label(), compiling_for_device ? "host" : "device", indices.tuple(),
        compiling_for_device ? "device" : "host");
  }
  int r = 0;
  while (r + 1 < Rank && indices[r] >= 0 && indices[r] < extents[r]) ++r;
  TENON_DETAIL_ABORT_AT(
      place, nullptr,
      "out of bounds: index {} of {} '{}', whose extents are {}: in dimension {}, "
      "{} must be at least 0 and less than {}",
      indices.tuple(), origin.noun(), origin.label(), extents.shape(), r, indices[r], extents[r]);
}

template <int Rank>
[[noreturn]] TENON_COLD void fail_range(Place place, Origin<true> origin,
                                        PerDimension<Rank> extents, int r, Index begin, Index end) {
  TENON_DETAIL_ABORT_AT(place, nullptr,
                        "out of bounds: subview of {} '{}', whose extents are {}: in dimension {}, "
                        "the range [{}, {}) must lie within [0, {})",
                        origin.noun(), origin.label(), extents.shape(), r, begin, end, extents[r]);
}

template <int Rank, int NewRank>
[[noreturn]] TENON_COLD void fail_conversion(Place place, Origin<true> origin,
                                             PerDimension<Rank> extents, PerDimension<Rank> strides,
                                             PerDimension<NewRank> new_extents,
                                             PerDimension<NewRank> new_strides) {
  TENON_DETAIL_ABORT_AT(
      place, nullptr,
      "mismatched views: {} '{}' has extents {} and strides {}, so it cannot become "
      "one with extents {} and strides {}",
      origin.noun(), origin.label(), extents.shape(), strides.tuple(), new_extents.shape(),
      new_strides.tuple());
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace tenon::detail
