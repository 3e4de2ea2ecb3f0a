// What differs between Kokkos' versions. Everything outside compat/ is written for Kokkos 4 and 5.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <tenon/compat/standard.hpp>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#define TENON_HAS_GPU
#endif

// Defined in the pass that compiles a function for a GPU.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TENON_DEVICE_PASS
#endif

namespace tenon::detail {

#if KOKKOS_VERSION >= 40000
using Kokkos::copysign;
using Kokkos::fabs;
using Kokkos::isfinite;
using Kokkos::max;
using Kokkos::min;
using Kokkos::sqrt;
#else
using std::copysign;
using std::fabs;
using std::isfinite;
using std::max;
using std::min;
using std::sqrt;
#endif

#ifdef TENON_HAS_GPU
using MemoryForBothSides = Kokkos::SharedHostPinnedSpace;
#else
using MemoryForBothSides = Kokkos::HostSpace;
#endif

#ifdef TENON_DEVICE_PASS
constexpr bool compiling_for_device = true;
#else
constexpr bool compiling_for_device = false;
#endif

/// Waits for one instance alone.
template <class Exec>
void fence(const Exec& exec, const std::string& label) {
#if KOKKOS_VERSION >= 40000
  exec.fence(label);
#else
  std::uint64_t handle = 0;  // This Kokkos does not tell Kokkos Tools of its fences.
  Kokkos::Tools::beginFence(label, 0, &handle);
  exec.fence();
  Kokkos::Tools::endFence(handle);
#endif
}

/// Calls a Kokkos Kernels routine on `exec`. Before 4.2 they take no instance and use the default.
template <class Exec, class Routine, class... Arguments>
auto call_on(const Exec& exec, Routine routine, const Arguments&... arguments) {
#if KOKKOS_VERSION >= 40200
  return routine(exec, arguments...);
#else
  struct FenceAround {
    explicit FenceAround(const Exec& instance) { instance.fence(); }
    ~FenceAround() { Exec().fence(); }
  } const fence_around(exec);
  return routine(arguments...);
#endif
}

/// The vector lanes of each thread of a TeamPolicy. No version has a public way to ask.
template <class Policy>
int vector_length_of(const Policy& policy) {
  return policy.impl_vector_length();
}

/// Names a scope for Kokkos Tools.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const std::string& name) { Kokkos::Profiling::pushRegion(name); }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() { Kokkos::Profiling::popRegion(); }
};

template <class Exec>
inline constexpr bool runs_on_host =
    Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class Exec, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Exec, MemorySpace>::accessible;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

}  // namespace tenon::detail

// Arrays indexed in a loop stay in a GPU's registers only if the loop is unrolled. A short loop
// with a run-time stride is best left alone: unrolling it costs a division.
#ifdef TENON_DEVICE_PASS
#define TENON_UNROLL _Pragma("unroll")
#define TENON_NO_UNROLL _Pragma("unroll 1")
#else
#define TENON_UNROLL
#define TENON_NO_UNROLL
#endif

// For a loop of constant length whose indices must become constants on a host too, and for a host's
// function that must inline all that it calls. With a sanitizer, both take minutes to compile.
#if defined(TENON_HAS_GPU) || defined(__SANITIZE_ADDRESS__)
#define TENON_UNROLL_ALWAYS TENON_UNROLL
#define TENON_INLINE_CALLS
#else
#define TENON_UNROLL_ALWAYS _Pragma("GCC unroll 64")
#define TENON_INLINE_CALLS __attribute__((flatten))
#endif

// For a small function that calls a lambda. If it were forced inline, g++ would not have the lambda
// ready for TENON_INLINE_CALLS, and would leave calls in a kernel's innermost loop.
#if defined(__clang__) || defined(TENON_HAS_GPU)
#define TENON_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define TENON_INLINE inline
#endif

// They help g++ to use SIMD: for a loop whose passes share no memory, and for a short one that it
// would unroll first. Clang needs neither.
#if defined(__clang__) || defined(TENON_HAS_GPU)
#define TENON_INDEPENDENT_LANES
#define TENON_KEEP_LOOP
#else
#define TENON_INDEPENDENT_LANES _Pragma("GCC ivdep")
#define TENON_KEEP_LOOP _Pragma("GCC unroll 1")
#endif

// For a function that a GPU inlines, and whose code a host's compiler must not duplicate.
#ifdef TENON_DEVICE_PASS
#define TENON_ONE_HOST_COPY KOKKOS_FORCEINLINE_FUNCTION
#else
#define TENON_ONE_HOST_COPY KOKKOS_INLINE_FUNCTION __attribute__((noinline))
#endif

// For a rare step that many kernels share. It takes its arguments by value: a reference into a
// kernel's captures would make a GPU copy all of them.
#define TENON_OUT_OF_LINE KOKKOS_INLINE_FUNCTION __attribute__((noinline))

// For what runs only after a check has failed. It stays out of the kernel that checks.
#ifdef KOKKOS_ENABLE_HIP
// In a cold function, clang 17 crashes on copies of a few dozen bytes to an AMD thread's stack.
#define TENON_COLD KOKKOS_INLINE_FUNCTION __attribute__((noinline))
#else
#define TENON_COLD KOKKOS_INLINE_FUNCTION __attribute__((noinline, cold))
#endif

namespace tenon {

using DefaultExec = Kokkos::DefaultExecutionSpace;
using DefaultMemory = DefaultExec::memory_space;

/// One of Kokkos' command-line flags, as the Kokkos in use spells it.
inline std::string kokkos_flag(std::string flag) {
#if KOKKOS_VERSION < 30700
  constexpr std::string_view threads = "--kokkos-num-threads";
  if (flag.starts_with(threads)) flag.replace(0, threads.size(), "--kokkos-threads");
#endif
  return flag;
}

}  // namespace tenon
