// A stable sort for a few large buckets, where `sort_into_buckets` suits many small ones.
#pragma once

#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {

struct alignas(8) SortKey {
  int key;
  int item;
};

/// The keys are below `num_keys`, and each of their bits takes one scan. `items` is overwritten.
template <class Exec, class MemorySpace>
Array<SortKey*, MemorySpace> radix_sorted(const Exec& exec, Array<SortKey*, MemorySpace> items,
                                          Index num_keys) {
  auto spare = allocate<SortKey*, MemorySpace>(exec, items.label(), items.size());
  for (Index bit = 1; bit < num_keys; bit *= 2) {
    const KernelView<const SortKey> from = items;
    const KernelView<SortKey> to = spare;
    const auto is_low = KOKKOS_LAMBDA(Index i) { return (from(i).key & bit) == 0; };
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
