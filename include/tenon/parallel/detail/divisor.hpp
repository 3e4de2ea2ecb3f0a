// Integer division for kernels: by a multiplication and a shift, or rounded up.
#pragma once

#include <cstdint>
#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

/// Divides non-negative ints by one multiplication and a shift. GPUs have no integer division.
class Divisor {
 public:
  Divisor() = default;

  /// A divisor of 0 is for empty ranges, and acts as 1.
  explicit Divisor(int divisor) {
    const std::uint64_t d = divisor > 0 ? divisor : 1;
    while ((std::uint64_t{1} << (shift_ - 31)) < d) ++shift_;
    multiplier_ = static_cast<std::uint32_t>(((std::uint64_t{1} << shift_) + d - 1) / d);
  }

  friend KOKKOS_FORCEINLINE_FUNCTION int operator/(int dividend, const Divisor& by) {
    return static_cast<int>(
        (static_cast<std::uint64_t>(static_cast<std::uint32_t>(dividend)) * by.multiplier_) >>
        by.shift_);
  }

 private:
  std::uint32_t multiplier_ = 1U << 31U;
  std::uint32_t shift_ = 31;
};

template <class Integer>
KOKKOS_FORCEINLINE_FUNCTION constexpr Integer divide_up(Integer dividend, Integer divisor) {
  return (dividend + divisor - 1) / divisor;
}

}  // namespace tenon::detail
