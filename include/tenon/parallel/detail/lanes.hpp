#pragma once

#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

template <class Exec>
using Team = typename Kokkos::TeamPolicy<Exec>::member_type;

/// A number that differs between the lanes of one wave.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int lane_in_team(const Member& team) {
#ifdef TENON_DEVICE_PASS
  return team.team_rank() * static_cast<int>(blockDim.x) + static_cast<int>(threadIdx.x);
#else
  return team.team_rank();
#endif
}

/// Lets a GPU use its instructions for level-0 scratch.
KOKKOS_FORCEINLINE_FUNCTION void assume_in_scratch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(address));
#endif
}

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
#ifdef __CUDA_ARCH__
      __syncwarp();  // A constant mask: Kokkos computes one, which costs a divergence check.
#elif defined(__HIP_DEVICE_COMPILE__)
      // The lanes run in step, but the compiler must not move their loads and stores past here.
      __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
      __builtin_amdgcn_wave_barrier();
      __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION int wave_max(int value) const {
    int most = value;
    if constexpr (runs_on_host<Exec>) {
      if (wave_width > 1) team.team_reduce(Kokkos::Max<int>(most));
    } else {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
      most = __reduce_max_sync(~0U, value);
#else
      Kokkos::parallel_reduce(
          Kokkos::ThreadVectorRange(team, wave_width),
          [&](int, int& partial) { partial = max(partial, value); }, Kokkos::Max<int>(most));
#endif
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
        decltype(load(0)) loaded[depth];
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
