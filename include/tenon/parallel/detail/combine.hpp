// The arithmetic of each Reduction.
#pragma once

#include <limits>
#include <tenon/compat/kokkos.hpp>
#include <tenon/parallel/reduction.hpp>

namespace tenon::detail {

template <Reduction R, class T>
constexpr T find_identity() {
  using Limits = std::numeric_limits<T>;
  if constexpr (R == Reduction::bit_and) return ~T{0};
  if constexpr (R == Reduction::min)
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  if constexpr (R == Reduction::max)
    return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  return T{0};
}

/// The value that changes nothing.
template <Reduction R, class T>
inline constexpr T identity = find_identity<R, T>();

template <Reduction R, class T>
KOKKOS_FORCEINLINE_FUNCTION T combine(T tally, T value) {
  if constexpr (R == Reduction::sum) {
    return tally + value;
  } else if constexpr (R == Reduction::min) {
    return value < tally ? value : tally;
  } else if constexpr (R == Reduction::max) {
    return value > tally ? value : tally;
  } else {
    return R == Reduction::bit_and ? tally & value : tally | value;
  }
}

/// Skips a value that would change no tally: the identity, or a NaN in a minimum or maximum.
template <Reduction R, class T>
KOKKOS_FORCEINLINE_FUNCTION void combine_atomically(T& tally, T value) {
  constexpr T nothing = identity<R, T>;
  if constexpr (R == Reduction::sum) {
    if (value != nothing) Kokkos::atomic_add(&tally, value);
  } else if constexpr (R == Reduction::min) {
    if (value < nothing) Kokkos::atomic_fetch_min(&tally, value);
  } else if constexpr (R == Reduction::max) {
    if (value > nothing) Kokkos::atomic_fetch_max(&tally, value);
  } else if constexpr (R == Reduction::bit_and) {
    if (value != nothing) Kokkos::atomic_and(&tally, value);
  } else {
    if (value != nothing) Kokkos::atomic_or(&tally, value);
  }
}

/// Combines the replicas of one tally. A floating-point sum also keeps what each addition rounded
/// away, so its error does not grow with the number of replicas.
template <Reduction R, class T>
class Accumulator {
 public:
  Accumulator() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit Accumulator(T start) : total_(start) {}

  KOKKOS_FORCEINLINE_FUNCTION void take(T value) {
    const T next = combine<R>(total_, value);
    if constexpr (compensates) {
      const T taken = next - total_;
      lost_ += (total_ - (next - taken)) + (value - taken);
    }
    total_ = next;
  }

  KOKKOS_FORCEINLINE_FUNCTION T result() const {
    if constexpr (compensates)
      return isfinite(lost_) ? total_ + lost_ : total_;
    else
      return total_;
  }

 private:
  static constexpr bool compensates = R == Reduction::sum && std::is_floating_point_v<T>;
  T total_ = 0;
  T lost_ = 0;
};

}  // namespace tenon::detail
