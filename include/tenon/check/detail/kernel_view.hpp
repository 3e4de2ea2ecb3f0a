// How Tenon's kernels see memory. Every access in a kernel goes through these types.
#pragma once

#include <cstdint>
#include <tenon/compat/kokkos.hpp>
#include <type_traits>

namespace tenon::detail {

using Index = std::int64_t;

/// A row-major array that owns nothing.
template <class T, int Rank = 1>
class KernelView {
 public:
  KernelView() = default;

  template <class... Extents>
  KOKKOS_FORCEINLINE_FUNCTION KernelView(const char* /*label*/, T* data, Extents... extents)
      : data_(data), extents_{static_cast<Index>(extents)...} {
    static_assert(sizeof...(Extents) == Rank);
  }

  template <class Data, class... Properties>
  KernelView(const Kokkos::View<Data, Properties...>& view) : data_(view.data()) {
    using View = Kokkos::View<Data, Properties...>;
    using Layout = typename View::array_layout;
    static_assert(rank_of<View> == Rank);
    static_assert(std::is_same_v<Layout, Kokkos::LayoutRight> ||
                  (Rank == 1 && std::is_same_v<Layout, Kokkos::LayoutLeft>));
    for (int r = 0; r < Rank; ++r) extents_[r] = static_cast<Index>(view.extent(r));
  }

  template <class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index first, Rest... rest) const {
    static_assert(sizeof...(Rest) + 1 == Rank);
    [[maybe_unused]] int r = 0;
    ((first = first * extents_[++r] + rest), ...);
    return data_[first];
  }

  /// `count` entries from `begin` on.
  KOKKOS_FORCEINLINE_FUNCTION KernelView part(Index begin, Index count) const {
    static_assert(Rank == 1);
    return KernelView("", data_ + begin, count);
  }

  /// All entries from `begin` on.
  KOKKOS_FORCEINLINE_FUNCTION KernelView from(Index begin) const {
    return part(begin, extents_[0] - begin);
  }

  /// Starts to load an entry into a host's cache. An index out of range does no harm.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] Index index) const {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
    const auto address = reinterpret_cast<std::uintptr_t>(data_) + index * sizeof(T);
    __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(*-no-int-to-ptr)
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION T* data() const { return data_; }
  KOKKOS_FORCEINLINE_FUNCTION Index extent(int r) const { return extents_[r]; }
  KOKKOS_FORCEINLINE_FUNCTION bool empty() const { return extents_[0] == 0; }

 private:
  T* data_ = nullptr;
  Index extents_[Rank] = {};
};

template <class Data, class... Properties>
KernelView(const Kokkos::View<Data, Properties...>&)
    -> KernelView<typename Kokkos::View<Data, Properties...>::value_type,
                  rank_of<Kokkos::View<Data, Properties...>>>;

/// A caller's View in any layout. It owns nothing.
template <class T, int Rank = 1>
class StridedView {
 public:
  StridedView() = default;

  template <class Data, class... Properties>
  StridedView(const Kokkos::View<Data, Properties...>& view) : data_(view.data()) {
    static_assert(rank_of<Kokkos::View<Data, Properties...>> == Rank);
    for (int r = 0; r < Rank; ++r) {
      extents_[r] = static_cast<Index>(view.extent(r));
      strides_[r] = static_cast<Index>(view.stride(r));
    }
  }

  template <class... Rest>
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index first, Rest... rest) const {
    static_assert(sizeof...(Rest) + 1 == Rank);
    [[maybe_unused]] int r = 0;
    first *= strides_[0];
    ((first += rest * strides_[++r]), ...);
    return data_[first];
  }

  /// The memory from the first entry to the last, for a kernel that applies the strides itself.
  KernelView<T> flat(const char* label) const {
    Index span = 1;
    for (int r = 0; r < Rank; ++r) {
      if (extents_[r] == 0) return {};
      span += (extents_[r] - 1) * strides_[r];
    }
    return KernelView<T>(label, data_, span);
  }

  KOKKOS_FORCEINLINE_FUNCTION Index extent(int r) const { return extents_[r]; }
  KOKKOS_FORCEINLINE_FUNCTION Index stride(int r) const { return strides_[r]; }

 private:
  T* data_ = nullptr;
  Index extents_[Rank] = {};
  Index strides_[Rank] = {};
};

}  // namespace tenon::detail
