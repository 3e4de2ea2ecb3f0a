// Sums over whole vectors whose bits do not depend on the number of threads.
#pragma once

#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail {

double ordered_dot(const DefaultExec& exec, const KernelView<const double>& x,
                   const KernelView<const double>& y);

/// A number that changes with any bit of the values.
std::uint64_t fingerprint(const DefaultExec& exec, const KernelView<const double>& values);

/// Bits with no pattern, which differ for any two numbers.
KOKKOS_INLINE_FUNCTION std::uint64_t scramble(std::uint64_t bits) {
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9E3779B97F4A7C15U + 1;
  return bits;
}

/// From −½ to ½, with no pattern.
KOKKOS_INLINE_FUNCTION double scrambled_number(Index index, int seed) {
  const std::uint64_t bits =
      scramble(static_cast<std::uint64_t>(index) + (static_cast<std::uint64_t>(seed) << 48));
  return static_cast<double>(bits >> 11) * 0x1p-53 - 0.5;
}

}  // namespace tenon::detail
