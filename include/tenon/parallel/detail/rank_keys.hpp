// Sorting by the lanes of one group.
#pragma once

#include <tenon/check/kernel_view.hpp>
#include <tenon/parallel/detail/lanes.hpp>

namespace tenon::detail {

/// Up to this many keys, counting the smaller ones needs no sync and beats a sorting network.
inline constexpr int max_counted_keys = 256;

KOKKOS_FORCEINLINE_FUNCTION void exchange_entries(const KernelView<int>& values, Index i, Index j) {
  const int first = values(i);
  values(i) = values(j);
  values(j) = first;
}

/// A bitonic network whose comparisons all point one way, so `count` need not be a power of two.
template <class Exec, class Swap>
KOKKOS_INLINE_FUNCTION void sort_keys(const Lanes<Exec>& lanes, const KernelView<int>& keys,
                                      int count, const Swap& swap_also) {
  for (Index width = 1; width < count; width *= 2) {
    for (int gap = static_cast<int>(width); gap > 0; gap /= 2) {
      const int partner_bits = gap == width ? gap + (gap - 1) : gap;
      lanes.share(count / 2 + gap / 2 + 1, [&](int pair) {
        const Index low = 2 * Index{pair} - (pair & (gap - 1));
        const Index high = low ^ partner_bits;
        if (high >= count) return;
        const int a = keys(low);
        const int b = keys(high);
        if (a < b) return;
        keys(low) = b;
        keys(high) = a;
        swap_also(low, high);
      });
      lanes.sync();
    }
  }
}

/// Calls `visit(i, rank)` for each of `count` distinct keys, where `rank` counts the keys below
/// `keys(i)`. It may first reorder them, calling `swap_also(i, j)` for each exchange.
/// Above `max_counted_keys`, the group must be the only one in its wave.
template <class Exec, class Swap, class Visit>
KOKKOS_INLINE_FUNCTION void rank_keys(const Lanes<Exec>& lanes, const KernelView<int>& keys,
                                      int count, const Swap& swap_also, const Visit& visit) {
  if (count > max_counted_keys) {
    sort_keys(lanes, keys, count, swap_also);
    lanes.share(count, [&](int i) { visit(i, i); });
    return;
  }
  lanes.share(count, [&](int i) {
    const int key = keys(i);
    int rank = 0;
    for (int j = 0; j < count; ++j) rank += keys(j) < key ? 1 : 0;
    visit(i, rank);
  });
}

}  // namespace tenon::detail
