// Views as plain memory, for kernels that apply the strides themselves.
#pragma once

#include <functional>
#include <tenon/check/kernel_view.hpp>

namespace tenon::detail {

/// A caller's View, in any layout.
template <class T, int Rank = 1>
using StridedView = KernelView<T, Rank, Kokkos::LayoutStride>;

/// The memory from a view's first entry to its last.
template <class T, int Rank, class Layout>
KernelView<T> memory_of(const KernelView<T, Rank, Layout>& view) {
  Index span = 1;
  for (int r = 0; r < Rank; ++r) span += (view.extent(r) - 1) * view.stride(r);
  return {view.origin().derived(), view.data(), {{view.empty() ? 0 : span}}, {{1}}};
}

template <class T>
bool overlap(const KernelView<T>& a, const KernelView<T>& b) {
  const std::less<const T*> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

/// The same bytes, as another type for which they are aligned.
template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION KernelView<To> reinterpret(const KernelView<From>& view) {
  return {view.origin().derived(),
          reinterpret_cast<To*>(view.data()),
          {{view.size() * Index{sizeof(From)} / Index{sizeof(To)}}},
          {{1}}};
}

/// The same entries, with dimension `R` as two: `outer` runs of `inner`.
template <int R, class T>
StridedView<T, 3> split(const StridedView<T, 2>& view, Index outer, Index inner) {
  const Index step = view.stride(R);
  const auto origin = view.origin().derived();
  if (R == 0) {
    return {origin,
            view.data(),
            {{outer, inner, view.extent(1)}},
            {{inner * step, step, view.stride(1)}}};
  }
  return {origin,
          view.data(),
          {{view.extent(0), outer, inner}},
          {{view.stride(0), inner * step, step}}};
}

/// All entries from `begin` on.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION KernelView<T> tail(const KernelView<T>& view, Located<Index> begin) {
  return view.part(begin, view.size() - begin.value);
}

/// Starts to load an entry into a host's cache. An index out of range does no harm.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch(const KernelView<T>& view, Index index) {
  prefetch_address(reinterpret_cast<std::uintptr_t>(view.data()) + index * sizeof(T));
}

}  // namespace tenon::detail
