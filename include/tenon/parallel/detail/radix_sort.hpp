#pragma once

#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {

/// Sorts `items` stably by `key(item)`, which is below `num_keys`. It takes one scan for each bit
/// of the keys, so it suits a few large buckets, where `sort_into_buckets` suits many small ones.
template <class Exec, class T, class MemorySpace, class Key>
Array<T*, MemorySpace> radix_sorted(const Exec& exec, Array<T*, MemorySpace> items, Index num_keys,
                                    const Key& key) {
  if (num_keys <= 1) return items;
  auto spare = allocate<T*, MemorySpace>(exec, items.label(), items.size());
  for (Index bit = 1; bit < num_keys; bit *= 2) {
    const KernelView<const T> from = items;
    const KernelView<T> to = spare;
    const auto is_low = KOKKOS_LAMBDA(Index i) { return (key(from(i)) & bit) == 0; };
    const Index low = total("tenon::radix_sort::count", exec, from.size(), is_low);
    lay_out(
        "tenon::radix_sort::move", exec, from.size(), is_low,
        KOKKOS_LAMBDA(Index i, Index before, Index own) {
          to(own != 0 ? before : low + i - before) = from(i);
        });
    std::swap(items, spare);
  }
  fence(exec, "tenon::radix_sort::release");
  return items;
}

}  // namespace tenon::detail
