// Converts between Kokkos View types, and aborts with both shapes if they do not fit.
#pragma once

#include <tenon/check/detail/view_shape.hpp>

namespace tenon {

/// Converts one Kokkos::View to another type on the host, as an assignment would. If the target's
/// fixed extents or its layout do not fit, it aborts with both shapes, in every build.
template <class Target, class Source>
Target view_cast(const Source& source, const char* file = __builtin_FILE(),
                 int line = __builtin_LINE()) {
  using Layout = typename Target::array_layout;
  constexpr int rank = detail::rank_of<Target>;
  const auto extents = detail::extents_of<rank>(source);
  const auto strides = detail::strides_of<rank>(source);
  auto wanted = extents;
  bool fits = true;
  for (int r = Target::traits::rank_dynamic; r < rank; ++r) {
    wanted[r] = static_cast<Index>(Target::static_extent(r));
    fits = fits && wanted[r] == extents[r];
  }
  const auto packed = detail::packed_strides<Layout>(wanted);
  if (std::is_same_v<typename Source::array_layout, Kokkos::LayoutStride> &&
      detail::unit_dimension<Layout, rank> >= 0) {
    for (int r = 0; r < rank; ++r) fits = fits && strides[r] == packed[r];
  }
  if (!fits)
    detail::fail_conversion({file, line}, detail::Origin<true>::of(source), extents, strides,
                            wanted, packed);
  return source;
}

}  // namespace tenon
