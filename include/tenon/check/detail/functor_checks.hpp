// What is known at compile time about a functor that goes to a device.
#pragma once

#include <tenon/config.hpp>
#include <type_traits>

namespace tenon::detail {

/// For a user's kernel or integrand.
template <class Functor>
constexpr void require_copyable_to_device() {
  static_assert(!std::is_polymorphic_v<Functor>,
                "Tenon: a kernel or an integrand may have no virtual functions, since a device "
                "cannot follow a host's table of them.");
}

/// Kokkos asks such a functor for its scratch, but only if nothing wraps it.
template <class Functor>
concept SizesItsScratch = requires(const Functor& f) {
  f.team_shmem_size(1);
}
|| requires(const Functor& f) { f.shmem_size(1); };

/// For Tenon's own kernels. Capturing `this` is ruled out by the compiler's deprecation warning.
template <class Kernel>
constexpr void require_light_kernel() {
  constexpr unsigned most_bytes = bounds_check ? 3072 : 1024;
  static_assert(sizeof(Kernel) <= most_bytes, "Tenon: a kernel may not capture a large object.");
#ifndef __NVCC__  // nvcc wraps each lambda in a class that has a destructor.
  static_assert(
      std::is_trivially_destructible_v<Kernel>,
      "Tenon: a kernel captures KernelViews and numbers, never an object that owns memory.");
#endif
}

}  // namespace tenon::detail
