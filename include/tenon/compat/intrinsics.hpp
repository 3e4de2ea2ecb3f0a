// All of Tenon's vendor intrinsics and hand-written synchronisation. Each function ends with its
// fallback in plain Kokkos, which TENON_INTRINSICS=OFF selects. docs/performance.md says what each
// intrinsic gains.
#pragma once

#include <chrono>
#include <tenon/compat/kokkos.hpp>
#include <tenon/config.hpp>
#include <thread>

#if TENON_INTRINSICS && defined(__CUDA_ARCH__)
#define TENON_CUDA_INTRINSICS __CUDA_ARCH__
#else
#define TENON_CUDA_INTRINSICS 0
#endif

namespace tenon::detail {

/// This lane's place in its wave, which is the `width` vector lanes of one GPU thread.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int lane_in_wave([[maybe_unused]] const Member& team,
                                             [[maybe_unused]] int width) {
#if TENON_CUDA_INTRINSICS
  return static_cast<int>(threadIdx.x);
#else
  int lane = 0;
  Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, width), [&](int own) { lane = own; });
  return lane;
#endif
}

/// Makes the writes of each lane of a GPU's wave visible to the others.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION void sync_wave([[maybe_unused]] const Member& team) {
#if TENON_CUDA_INTRINSICS
  __syncwarp();  // A constant mask: Kokkos computes one, which costs a divergence check.
#elif TENON_INTRINSICS && defined(__HIP_DEVICE_COMPILE__)
  // The lanes run in step, but the compiler must not move their loads and stores past here.
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  // The lanes meet after a `single`. Kokkos' only fence is for the whole device.
  Kokkos::memory_fence();
  Kokkos::single(Kokkos::PerThread(team), [] {});
#endif
}

/// The largest `value` among the `width` lanes of a GPU's wave.
template <class Member>
KOKKOS_FORCEINLINE_FUNCTION int max_in_wave([[maybe_unused]] const Member& team,
                                            [[maybe_unused]] int width, int value) {
#if TENON_CUDA_INTRINSICS >= 800
  return __reduce_max_sync(~0U, value);
#else
  int most = value;
  Kokkos::parallel_reduce(
      Kokkos::ThreadVectorRange(team, width),
      [&](int, int& partial) { partial = max(partial, value); }, Kokkos::Max<int>(most));
  return most;
#endif
}

/// Starts to load an address into a host's cache. One that is not mapped does no harm.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_address([[maybe_unused]] std::uintptr_t address) {
#if TENON_INTRINSICS && !defined(TENON_DEVICE_PASS)
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(*-no-int-to-ptr)
#endif
}

/// Holds a thread while another aborts the program. That other sets `has_spoken` just before it
/// does. On a GPU the wait has an end, since the two may be lanes of one wave.
KOKKOS_INLINE_FUNCTION void wait_for_abort([[maybe_unused]] int& has_spoken) {
#if TENON_CUDA_INTRINSICS >= 700
  // Sleeping lets the other lane run, and leaving keeps this one from a message of its own.
  constexpr int most_naps = 2000;
  constexpr unsigned nap_ns = 1'000'000;
  const volatile int& spoken = has_spoken;
  for (int nap = 0; nap < most_naps && spoken == 0; ++nap) __nanosleep(nap_ns);
  __nanosleep(nap_ns);
  asm volatile("exit;");
#elif defined(TENON_DEVICE_PASS)
  constexpr int most_looks = 1 << 20;
  const volatile int& spoken = has_spoken;
  for (int look = 0; look < most_looks; ++look) static_cast<void>(int{spoken});
#else
  std::this_thread::sleep_for(std::chrono::minutes(1));
#endif
}

}  // namespace tenon::detail
