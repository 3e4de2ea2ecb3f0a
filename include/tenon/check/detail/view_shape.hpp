// The arithmetic of extents and strides, for views of any layout.
#pragma once

#include <tenon/check/detail/view_failures.hpp>

namespace tenon::detail {

/// The dimension whose stride is 1, or -1 if the layout promises none.
template <class Layout, int Rank>
inline constexpr int unit_dimension = std::is_same_v<Layout, Kokkos::LayoutRight>  ? Rank - 1
                                      : std::is_same_v<Layout, Kokkos::LayoutLeft> ? 0
                                                                                   : -1;

/// With one dimension, left and right are the same layout, and have one name.
template <class Layout, int Rank>
using PlainLayout =
    std::conditional_t<Rank == 1 && unit_dimension<Layout, 1> == 0, Kokkos::LayoutRight, Layout>;

template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION Index product(const PerDimension<Rank>& extents) {
  Index result = 1;
  for (int r = 0; r < Rank; ++r) result *= extents[r];
  return result;
}

/// The strides of an array with no gaps: by columns for LayoutLeft, and otherwise by rows.
template <class Layout, int Rank>
KOKKOS_FORCEINLINE_FUNCTION PerDimension<Rank> packed_strides(const PerDimension<Rank>& extents) {
  PerDimension<Rank> strides;
  Index stride = 1;
  for (int k = 0; k < Rank; ++k) {
    const int r = std::is_same_v<Layout, Kokkos::LayoutLeft> ? k : Rank - 1 - k;
    strides[r] = stride;
    stride *= extents[r];
  }
  return strides;
}

/// Whether two sets of strides put every entry in the same place.
template <int Rank>
KOKKOS_INLINE_FUNCTION bool same_places(const PerDimension<Rank>& extents,
                                        const PerDimension<Rank>& a, const PerDimension<Rank>& b) {
  for (int r = 0; r < Rank; ++r) {
    if (extents[r] > 1 && a[r] != b[r]) return product(extents) == 0;
  }
  return true;
}

template <int Rank, class View>
auto extents_of(const View& view) {
  static_assert(rank_of<View> == Rank, "Tenon: a conversion cannot change a View's rank.");
  PerDimension<Rank> extents;
  for (int r = 0; r < Rank; ++r) extents[r] = static_cast<Index>(view.extent(r));
  return extents;
}

template <int Rank, class View>
auto strides_of(const View& view) {
  PerDimension<Rank> strides;
  for (int r = 0; r < Rank; ++r) strides[r] = static_cast<Index>(view.stride(r));
  return strides;
}

template <class T>
concept IsIndex = std::is_integral_v<T> || std::is_enum_v<T>;

/// What a subview takes of one dimension: one index, which drops it, a pair, or Kokkos::ALL.
struct Slice {
  Index begin = 0;
  Index end = 0;
  bool is_all = false;
  bool is_index = false;

  template <IsIndex Integer>
  KOKKOS_FORCEINLINE_FUNCTION Slice(Integer index)
      : begin(static_cast<Index>(index)),
        end(static_cast<Index>(static_cast<std::uint64_t>(index) + 1)),
        is_index(true) {}
  template <class Pair, class = typename Pair::first_type>
  KOKKOS_FORCEINLINE_FUNCTION Slice(const Pair& range)
      : begin(static_cast<Index>(range.first)), end(static_cast<Index>(range.second)) {}
  KOKKOS_FORCEINLINE_FUNCTION Slice(decltype(Kokkos::ALL) /*all*/) : is_all(true) {}
};

/// The first slice of a subview, with its caller's place. Its type says whether it is an index.
template <bool DropsDimension>
struct FirstSlice : Located<Slice> {
  template <class From>
  requires(IsIndex<From> == DropsDimension) KOKKOS_FORCEINLINE_FUNCTION
      FirstSlice(From from, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : Located(from, file, line) {}
};

template <bool... Flags>
constexpr bool flag_at(int r) {
  const bool flags[] = {Flags...};
  return r >= 0 && flags[r];
}

/// A subview keeps its parent's layout if it keeps the dimension whose stride is 1.
template <class Layout, bool... DropsDimension>
struct Sliced {
  static constexpr int rank = (0 + ... + (DropsDimension ? 0 : 1));
  static constexpr int unit = unit_dimension<Layout, sizeof...(DropsDimension)>;
  static constexpr bool keeps_unit = unit >= 0 && !flag_at<DropsDimension...>(unit);
  using layout = std::conditional_t<keeps_unit, PlainLayout<Layout, rank>, Kokkos::LayoutStride>;
};

}  // namespace tenon::detail
