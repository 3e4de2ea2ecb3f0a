// A multi-reducer's memory: its values, and replicas of them that spread the contention.
#pragma once

#include <tenon/parallel/detail/arrays.hpp>
#include <tenon/parallel/detail/combine.hpp>
#include <tenon/parallel/detail/divisor.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {

template <class T, class MemorySpace>
struct Tallies {
  Array<T*, MemorySpace> values;
  /// (replica, bin), padded. Between reductions they hold the identity. There may be none.
  Array<T**, MemorySpace> replicas;

  Index bins() const { return static_cast<Index>(values.size()); }
  Index num_replicas() const { return static_cast<Index>(replicas.extent(0)); }

  /// (replica, bin): the replicas, or the values as the only one. Both carry the values' label.
  KernelView<T, 2> target(bool use_replicas) const {
    const KernelView<T> own = values;
    if (!use_replicas) return own.reshape(1, bins());
    return {own.origin(),
            replicas.data(),
            {{num_replicas(), bins()}},
            {{static_cast<Index>(replicas.extent(1)), 1}}};
  }
};

template <class Exec, class T>
void set_all(const Exec& exec, const KernelView<T>& entries, T value) {
  launch_for(
      "tenon::MultiReducer::set", range(exec, entries.size()),
      KOKKOS_LAMBDA(Index i) { entries(i) = value; });
}

/// A host gives each thread a replica, and needs no atomics. A GPU's threads share a few.
template <Reduction R, class T, class MemorySpace, class Exec>
Tallies<T, MemorySpace> make_tallies(const Exec& exec, const std::string& label, Index bins) {
  constexpr Index most_host_bytes = Index{1} << 30;
  constexpr Index most_gpu_bytes = Index{2} << 20;
  constexpr Index most_gpu_replicas = 32;
  // Neighbouring replicas stay out of each other's cache lines, and out of the pairs of lines that
  // a CPU fetches together.
  constexpr Index padding = 128 / sizeof(T);
  const Index row = (divide_up(bins, padding) + 1) * padding;
  const Index row_bytes = row * Index{sizeof(T)};
  Index replicas = min(most_gpu_bytes / row_bytes, most_gpu_replicas);
  if (runs_on_host<Exec>) {
    replicas = exec.concurrency() * row_bytes <= most_host_bytes ? exec.concurrency() : 0;
  } else if (replicas == 1) {
    replicas = 0;
  }
  Tallies<T, MemorySpace> tallies{
      allocate<T*, MemorySpace>(exec, label, bins),
      allocate<T**, MemorySpace>(exec, "tenon::MultiReducer::replicas", replicas, row)};
  set_all<Exec, T>(exec, tallies.values, identity<R, T>);
  set_all(exec, KernelView(tallies.replicas).reshape(replicas * row), identity<R, T>);
  return tallies;
}

/// The gather for a host. A thread takes a tile of bins through one replica after another, which
/// streams through memory and can use SIMD.
template <Reduction R, class Exec, class T>
void gather_tiles(const Exec& exec, const KernelView<T>& values, const KernelView<T, 2>& replicas) {
  constexpr Index tile = 512;
  launch_for("tenon::MultiReducer::gather", range(exec, divide_up(values.size(), tile)),
             [=](Index t) {
               const Index count = min(Index{tile}, values.size() - t * tile);
               const auto own = values.part(t * tile, count);
               Accumulator<R, T> totals[tile];
               for (Index i = 0; i < count; ++i) totals[i] = Accumulator<R, T>(own(i));
               for (Index r = 0; r < replicas.extent(0); ++r) {
                 const auto row = replicas.subview(r, Kokkos::ALL).part(t * tile, count);
                 for (Index i = 0; i < count; ++i)
                   totals[i].take(std::exchange(row(i), identity<R, T>));
               }
               for (Index i = 0; i < count; ++i) own(i) = totals[i].result();
             });
}

template <Reduction R, class Exec, class T>
void gather_bins(const Exec& exec, const KernelView<T>& values, const KernelView<T, 2>& replicas) {
  launch_for(
      "tenon::MultiReducer::gather", range(exec, values.size()), KOKKOS_LAMBDA(Index bin) {
        constexpr T nothing = identity<R, T>;
        Accumulator<R, T> total(values(bin));
        for (Index r = 0; r < replicas.extent(0); ++r) total.take(replicas(r, bin));
        for (Index r = 0; r < replicas.extent(0); ++r) replicas(r, bin) = nothing;
        values(bin) = total.result();
      });
}

/// Moves the replicas into the values, in one fixed order.
template <Reduction R, class Exec, class T, class MemorySpace>
void gather_replicas(const Exec& exec, const Tallies<T, MemorySpace>& tallies) {
  const KernelView<T> values = tallies.values;
  const KernelView<T, 2> replicas = tallies.target(true);
  if constexpr (runs_on_host<Exec>) {
    gather_tiles<R>(exec, values, replicas);
  } else {
    gather_bins<R>(exec, values, replicas);
  }
}

}  // namespace tenon::detail
