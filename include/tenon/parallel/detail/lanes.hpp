// Groups of lanes, which is how one kernel serves a GPU and a host.
#pragma once

#include <tenon/compat/intrinsics.hpp>

namespace tenon::detail {

template <class Exec>
using Team = typename Kokkos::TeamPolicy<Exec>::member_type;

/// The lanes that share one item of work, such as a matrix row.
///
/// Several such groups make a wave: on a GPU, the vector lanes of one Kokkos thread. `sync` and
/// `wave_max` involve the whole wave, so every group must reach them, idle or not. On a host a wave
/// is a team, and has a single thread except in tests of the GPU's loops.
template <class Exec>
struct Lanes {
  const Team<Exec>& team;
  int rank;
  int size;
  int wave_width;

  /// Makes each lane's writes visible to the others.
  KOKKOS_FORCEINLINE_FUNCTION void sync() const {
    if constexpr (runs_on_host<Exec>) {
      if (wave_width > 1) team.team_barrier();
    } else {
      sync_wave(team);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int wave_max(int value) const {
    int most = value;
    if constexpr (runs_on_host<Exec>) {
      if (wave_width > 1) team.team_reduce(Kokkos::Max<int>(most));
    } else {
      most = max_in_wave(team, wave_width, value);
    }
    return most;
  }

  /// Calls `body(i)` for each i in [0, count), spread over the lanes.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void share(int count, const Body& body) const {
    if constexpr (runs_on_host<Exec>) {
      if (size == 1) {  // A unit stride lets the compiler use SIMD.
        for (int i = 0; i < count; ++i) body(i);
        return;
      }
    }
    TENON_NO_UNROLL
    for (int i = rank; i < count; i += size) body(i);
  }

  /// The same for `use(i, load(i))`. On a GPU, several loads are in flight before the first use.
  template <class Load, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void share(int count, const Load& load, const Use& use) const {
    if constexpr (runs_on_host<Exec>) {
      share(count, [&](int i) { use(i, load(i)); });
    } else {
      constexpr int depth = 4;
      TENON_NO_UNROLL
      for (int first = rank; first < count; first += depth * size) {
        std::remove_cvref_t<decltype(load(0))> loaded[depth];
        TENON_UNROLL
        for (int d = 0; d < depth; ++d) loaded[d] = load(min(first + d * size, count - 1));
        TENON_UNROLL
        for (int d = 0; d < depth; ++d) {
          if (first + d * size < count) use(first + d * size, loaded[d]);
        }
      }
    }
  }

  /// Atomic among these lanes. Both return the old value.
  KOKKOS_FORCEINLINE_FUNCTION int compare_exchange(int& target, int expected, int desired) const {
    if (!runs_on_host<Exec> || size > 1) {
      return Kokkos::atomic_compare_exchange(&target, expected, desired);
    }
    const int old = target;
    if (old == expected) target = desired;
    return old;
  }

  KOKKOS_FORCEINLINE_FUNCTION int increment(int& target) const {
    return !runs_on_host<Exec> || size > 1 ? Kokkos::atomic_fetch_add(&target, 1) : target++;
  }
};

}  // namespace tenon::detail
