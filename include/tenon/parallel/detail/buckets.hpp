// A parallel, stable counting sort, which groups an array's indices by their integer keys.
#pragma once

#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/rank_keys.hpp>
#include <tenon/parallel/detail/team_shape.hpp>

namespace tenon::detail {

/// The indices of an array, grouped by its values.
template <class MemorySpace>
struct Buckets {
  /// Bucket b is `members(offsets(b))` up to `members(offsets(b + 1))`, in ascending order.
  Array<int*, MemorySpace> offsets;
  Array<int*, MemorySpace> members;
  int largest = 0;
};

/// A stable counting sort of `keys`, which are below `num_buckets`. Negative ones are left out.
template <class MemorySpace, class Exec>
Buckets<MemorySpace> sort_into_buckets(const Exec& exec, const KernelView<const int>& keys,
                                       int num_buckets) {
  const Index count = keys.extent(0);
  Buckets<MemorySpace> buckets{
      allocate<int*, MemorySpace>(exec, "tenon::buckets::offsets", Index{num_buckets} + 1),
      allocate<int*, MemorySpace>(exec, "tenon::buckets::members", count)};
  const auto size_array =
      zeros<int*, MemorySpace>(exec, "tenon::buckets::sizes", Index{num_buckets} + 1);
  const auto unsorted_array = allocate<int*, MemorySpace>(exec, "tenon::buckets::unsorted", count);
  const KernelView offsets = buckets.offsets;
  const KernelView members = buckets.members;
  const KernelView sizes = size_array;
  const KernelView unsorted = unsorted_array;

  // `members` holds each index's order of arrival until the last step replaces it.
  launch_for(
      "tenon::buckets::count", range(exec, count), KOKKOS_LAMBDA(Index i) {
        if (keys(i) >= 0) members(i) = Kokkos::atomic_fetch_add(&sizes(keys(i)), 1);
      });
  const auto size = KOKKOS_LAMBDA(Index b) { return sizes(b); };
  const Index kept = lay_out(
      "tenon::buckets::offsets", exec, Index{num_buckets} + 1, size,
      KOKKOS_LAMBDA(Index b, Index before, Index) { offsets(b) = static_cast<int>(before); });
  buckets.largest = static_cast<int>(largest("tenon::buckets::largest", exec, num_buckets, size));
  launch_for(
      "tenon::buckets::place", range(exec, count), KOKKOS_LAMBDA(Index i) {
        if (keys(i) >= 0) unsorted(offsets(keys(i)) + members(i)) = static_cast<int>(i);
      });

  constexpr int lanes_for_small_buckets = 8;
  const Machine machine = Machine::of(exec);
  const auto shape = TeamShape::of<Exec>(
      machine, num_buckets,
      buckets.largest > max_counted_keys ? machine.wave_width : lanes_for_small_buckets);
  launch_for(
      "tenon::buckets::sort", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        worker.for_each_item([&](Index b, bool active) {
          if (!active) return;
          const int begin = offsets(b);
          const KernelView<int> own = unsorted.part(begin, sizes(b));
          rank_keys(
              worker.lanes(), own, sizes(b), [](Index, Index) {},
              [&](int i, int rank) { members(begin + rank) = own(i); });
        });
      });
  fence(exec, "tenon::buckets::release");
  buckets.members = Kokkos::subview(buckets.members, Kokkos::pair<Index, Index>(0, kept));
  return buckets;
}

}  // namespace tenon::detail
