// Data with no pattern, that any kernel can recompute.
#pragma once

#include <tenon/check/index_tuple.hpp>

namespace tenon::benchmark {

KOKKOS_INLINE_FUNCTION std::uint64_t scrambled(Index i) {
  std::uint64_t bits = static_cast<std::uint64_t>(i + 1) * 0x9E3779B97F4A7C15ULL;
  bits = (bits ^ (bits >> 29U)) * 0xD6E8FEB86659FD93ULL;
  return bits ^ (bits >> 32U);
}

/// From 1 to 1024. Sums of these and of their products are exact.
KOKKOS_INLINE_FUNCTION double small_integer(Index i) {
  return static_cast<double>(1 + (scrambled(i) >> 54U));
}

}  // namespace tenon::benchmark
