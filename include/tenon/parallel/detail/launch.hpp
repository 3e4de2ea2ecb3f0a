// Kokkos' three patterns, for Tenon's own kernels: with a label, and with light captures.
#pragma once

#include <string>
#include <tenon/check/detail/functor_checks.hpp>
#include <tenon/compat/kokkos.hpp>
#include <utility>

namespace tenon::detail {

/// A kernel that holds a user's functor need not be `Light`.
template <bool Light = true, class Policy, class Kernel>
void launch_for(const std::string& label, const Policy& policy, const Kernel& kernel) {
  if constexpr (Light) require_light_kernel<Kernel>();
  Kokkos::parallel_for(label, policy, kernel);
}

template <class Policy, class Kernel, class Result>
void launch_reduce(const std::string& label, const Policy& policy, const Kernel& kernel,
                   Result&& result) {
  require_light_kernel<Kernel>();
  Kokkos::parallel_reduce(label, policy, kernel, std::forward<Result>(result));
}

template <class Policy, class Kernel, class Total>
void launch_scan(const std::string& label, const Policy& policy, const Kernel& kernel,
                 Total& total) {
  require_light_kernel<Kernel>();
  Kokkos::parallel_scan(label, policy, kernel, total);
}

}  // namespace tenon::detail
