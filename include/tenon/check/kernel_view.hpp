// How kernels see memory. Every access in Tenon's own kernels goes through a KernelView.
#pragma once

#include <tenon/check/detail/view_shape.hpp>
#include <tenon/config.hpp>

namespace tenon {

/// A handle on the memory of a Kokkos::View, for a kernel to capture. It owns nothing, so the View
/// must outlive the kernel.
///
/// If `Checked`, a wrong use aborts with the label, the indices, the extents and the caller's file
/// and line. Otherwise it holds only a pointer and a shape.
template <class T, int Rank = 1, class Layout = Kokkos::LayoutRight, bool Checked = bounds_check>
class KernelView : detail::Origin<Checked> {
  static_assert(Rank >= 1 && Rank <= IndexTuple::max_size,
                "Tenon: a KernelView has 1 to 8 dimensions.");
  using Origin = detail::Origin<Checked>;
  using Dimensions = detail::PerDimension<Rank>;
  using FirstIndex = detail::Located<Index>;
  /// Makes a negative index a huge one, so that one comparison checks both bounds.
  using Unsigned = std::uint64_t;
  using Each = std::make_integer_sequence<int, Rank>;
  static constexpr int unit = detail::unit_dimension<Layout, Rank>;

 public:
  KernelView() = default;

  /// On the host only. A strided View must have a stride of 1 where `Layout` does; that is always
  /// checked.
  template <class Data, class... Properties>
  KernelView(const Kokkos::View<Data, Properties...>& view, const char* file = __builtin_FILE(),
             int line = __builtin_LINE())
      : KernelView(Origin::of(view), view.data(), detail::extents_of<Rank>(view),
                   detail::strides_of<Rank>(view)) {
    constexpr int its_unit =
        detail::unit_dimension<typename Kokkos::View<Data, Properties...>::array_layout, Rank>;
    static_assert(unit < 0 || its_unit < 0 || unit == its_unit,
                  "Tenon: a KernelView has the layout of its View, or LayoutStride.");
    if constexpr (unit >= 0 && its_unit < 0) {
      if (extents_[unit] <= 1 || strides_[unit] == 1 || empty()) return;
      detail::fail_conversion({file, line}, detail::Origin<true>::of(view), extents_, strides_,
                              extents_, detail::packed_strides<Layout>(extents_));
    }
  }

  /// Adds const, or forgets the layout.
  template <class Other, class OtherLayout>
  requires(std::is_convertible_v<Other (*)[], T (*)[]> &&
           (unit < 0 ||
            unit == detail::unit_dimension<OtherLayout, Rank>)) KOKKOS_FORCEINLINE_FUNCTION
      KernelView(const KernelView<Other, Rank, OtherLayout, Checked>& other)
      : Origin(other.origin()), data_(other.data()) {
    for (int r = 0; r < Rank; ++r) {
      extents_[r] = other.extent(r);
      strides_[r] = other.stride(r);
    }
  }

  /// A flat array with no gaps. `label` must be a literal, or last as long as the view.
  template <std::integral... Extents>
  KOKKOS_FORCEINLINE_FUNCTION KernelView(detail::Located<const char*> label, T* data,
                                         Extents... extents)
      : Origin(label.value),
        data_(data),
        extents_{{static_cast<Index>(extents)...}},
        strides_(detail::packed_strides<Layout>(extents_)) {
    static_assert(sizeof...(Extents) == Rank, "Tenon: a view needs one extent for each dimension.");
    if constexpr (Checked) {
      if ((... || (static_cast<Index>(extents) < 0))) {
        TENON_DETAIL_ABORT_AT(label.place, nullptr,
                              "view '{}' has extents {}; none may be negative", label.value,
                              extents_.shape());
      }
    }
  }

  template <class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(FirstIndex first, Rest... rest) const {
    static_assert(sizeof...(Rest) + 1 == Rank && (... && !std::is_floating_point_v<Rest>),
                  "Tenon: a view needs one integer index for each dimension.");
    return entry(Each(), first.place.file, first.place.line, first.value,
                 static_cast<Index>(rest)...);
  }

  /// Takes an index, a pair [begin, end) or Kokkos::ALL for each dimension, as Kokkos::subview
  /// does.
  template <class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION auto subview(detail::FirstSlice<true> first, Rest... rest) const {
    return slice<detail::Sliced<Layout, true, detail::IsIndex<Rest>...>>(first, rest...);
  }
  template <class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION auto subview(detail::FirstSlice<false> first, Rest... rest) const {
    return slice<detail::Sliced<Layout, false, detail::IsIndex<Rest>...>>(first, rest...);
  }

  /// `count` entries of a rank-1 view, from `begin` on.
  KOKKOS_FORCEINLINE_FUNCTION KernelView part(FirstIndex begin, Index count) const {
    static_assert(Rank == 1, "Tenon: part is for views of rank 1; use subview.");
    check_range(Each(), begin.place.file, begin.place.line, 0, begin.value, begin.value + count);
    return {Origin::derived(), data_ + begin.value * stride(0), {{count}}, strides_};
  }

  /// The same entries in another shape. There must be no gaps between them.
  template <std::integral... Rest>
  KOKKOS_FORCEINLINE_FUNCTION auto reshape(FirstIndex first, Rest... rest) const {
    constexpr int rank = 1 + sizeof...(Rest);
    using NewLayout =
        std::conditional_t < unit<0, Kokkos::LayoutRight, detail::PlainLayout<Layout, rank>>;
    const detail::PerDimension<rank> extents{{first.value, static_cast<Index>(rest)...}};
    const auto strides = detail::packed_strides<NewLayout>(extents);
    if constexpr (Checked) {
      if (first.value < 0 || (... || (static_cast<Index>(rest) < 0)) ||
          detail::product(extents) != size() ||
          !detail::same_places(extents_, strides_, detail::packed_strides<Layout>(extents_))) {
        detail::fail_conversion(first.place, origin(), extents_, strides_, extents, strides);
      }
    }
    return KernelView<T, rank, NewLayout, Checked>(Origin::derived(), data_, extents, strides);
  }

  KOKKOS_FORCEINLINE_FUNCTION T* data() const { return data_; }
  KOKKOS_FORCEINLINE_FUNCTION Index extent(int r) const { return r < Rank ? extents_[r] : 1; }
  KOKKOS_FORCEINLINE_FUNCTION Index stride(int r) const { return r == unit ? 1 : strides_[r]; }
  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return detail::product(extents_); }
  KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return size() == 0; }

  /// @private
  KOKKOS_FORCEINLINE_FUNCTION const Origin& origin() const { return *this; }
  /// @private
  KOKKOS_FORCEINLINE_FUNCTION KernelView(const Origin& from, T* data, const Dimensions& extents,
                                         const Dimensions& strides)
      : Origin(from), data_(data), extents_(extents), strides_(strides) {}

 private:
  template <int... R, class... Indices>
  KOKKOS_FORCEINLINE_FUNCTION T& entry(std::integer_sequence<int, R...> /*each*/,
                                       [[maybe_unused]] const char* file, [[maybe_unused]] int line,
                                       Indices... indices) const {
    if constexpr (Checked) {
      if (!Origin::is_reachable() || (... || (Unsigned(indices) >= Unsigned(extents_[R])))) {
        detail::fail_access(file, line, Origin::copy(), extents_[R]..., indices...);
      }
    }
    return data_[(... + (indices * stride(R)))];
  }

  template <int... R>
  KOKKOS_FORCEINLINE_FUNCTION void check_range(std::integer_sequence<int, R...> /*each*/,
                                               [[maybe_unused]] const char* file,
                                               [[maybe_unused]] int line, [[maybe_unused]] int r,
                                               [[maybe_unused]] Index begin,
                                               [[maybe_unused]] Index end) const {
    if constexpr (Checked) {
      if (Unsigned(begin) > Unsigned(end) || Unsigned(end) > Unsigned(extents_[r])) {
        detail::fail_range(file, line, Origin::copy(), r, begin, end, extents_[R]...);
      }
    }
  }

  template <class Result, class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION auto slice(const detail::Located<detail::Slice>& first,
                                         Rest... rest) const {
    static_assert(
        sizeof...(Rest) + 1 == Rank && Result::rank > 0,
        "Tenon: a subview needs one argument for each dimension, and at least one range.");
    const detail::Slice slices[] = {first.value, rest...};
    detail::PerDimension<Result::rank> extents;
    detail::PerDimension<Result::rank> strides;
    Index offset = 0;
    TENON_UNROLL
    for (int r = 0, kept = 0; r < Rank; ++r) {
      const Index end = slices[r].is_all ? extents_[r] : slices[r].end;
      check_range(Each(), first.place.file, first.place.line, r, slices[r].begin, end);
      offset += slices[r].begin * stride(r);
      if (slices[r].is_index) continue;
      extents[kept] = end - slices[r].begin;
      strides[kept++] = stride(r);
    }
    return KernelView<T, Result::rank, typename Result::layout, Checked>(
        Origin::derived(), data_ + offset, extents, strides);
  }

  T* data_ = nullptr;
  Dimensions extents_;
  Dimensions strides_;
};

namespace detail {

template <class View>
using LayoutOf = PlainLayout<typename View::array_layout, rank_of<View>>;

}  // namespace detail

template <class Data, class... Properties, class View = Kokkos::View<Data, Properties...>>
KernelView(const Kokkos::View<Data, Properties...>&)
    -> KernelView<typename View::value_type, detail::rank_of<View>, detail::LayoutOf<View>>;

/// Checks in every build.
template <class T, int Rank = 1, class Layout = Kokkos::LayoutRight>
using CheckedView = KernelView<T, Rank, Layout, true>;

/// A CheckedView of `view`. Call it on the host.
template <class View>
CheckedView<typename View::value_type, detail::rank_of<View>, detail::LayoutOf<View>> checked(
    const View& view) {
  return view;
}

}  // namespace tenon
