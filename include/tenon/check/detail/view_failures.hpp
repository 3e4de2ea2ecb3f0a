// The messages of a checked view. Those for kernels' inner loops take plain numbers: given whole
// structs, g++ keeps them in memory and stores to them at every access.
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

/// `numbers` are the extents, then the indices.
template <class... Numbers>
[[noreturn]] TENON_COLD void fail_access(const char* file, int line, Origin<true> origin,
                                         Numbers... numbers) {
  constexpr int rank = sizeof...(Numbers) / 2;
  const Place place{file, line};
  const Index all[] = {numbers...};
  PerDimension<rank> extents;
  PerDimension<rank> indices;
  for (int r = 0; r < rank; ++r) {
    extents[r] = all[r];
    indices[r] = all[rank + r];
  }
  if (!origin.is_reachable()) {
    TENON_DETAIL_ABORT_AT(
        place, nullptr,
        "wrong memory space: {} '{}' is in {} memory, but index {} is used on the {}; "
        "copy it with Kokkos::create_mirror_view_and_copy",
        origin.noun(), origin.label(), compiling_for_device ? "host" : "device", indices.tuple(),
        compiling_for_device ? "device" : "host");
  }
  int r = 0;
  while (r + 1 < rank && indices[r] >= 0 && indices[r] < extents[r]) ++r;
  TENON_DETAIL_ABORT_AT(
      place, nullptr,
      "out of bounds: index {} of {} '{}', whose extents are {}: in dimension {}, "
      "{} must be at least 0 and less than {}",
      indices.tuple(), origin.noun(), origin.label(), extents.shape(), r, indices[r], extents[r]);
}

template <class... Extents>
[[noreturn]] TENON_COLD void fail_range(const char* file, int line, Origin<true> origin, int r,
                                        Index begin, Index end, Extents... extents) {
  const Place place{file, line};
  const Shape shape{IndexTuple(extents...)};
  TENON_DETAIL_ABORT_AT(place, nullptr,
                        "out of bounds: subview of {} '{}', whose extents are {}: in dimension {}, "
                        "the range [{}, {}) must lie within [0, {})",
                        origin.noun(), origin.label(), shape, r, begin, end,
                        shape.extents.values[r]);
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
