// What an integrand has asked of its arguments. It cannot depend on anything else, so this tells
// which terms are 0, and whether one point can stand for a cell.
#pragma once

#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

/// Bits of Read. They are as wide as a double, so that they can share a loop's SIMD lanes.
using Reads = std::uint64_t;

struct Read {
  /// Something that may differ between cells, or also within one.
  static constexpr Reads cell = 1;
  static constexpr Reads place = 2;
  static constexpr Reads varying = cell | place;
  static constexpr Reads test_value = 4;
  static constexpr Reads test_gradient = 8;
  static constexpr Reads trial_value = 16;
  static constexpr Reads trial_gradient = 32;
  static constexpr Reads everything = 63;

  // What the checks on an integrand have found travels with them.
  static constexpr Reads maybe_not_linear = 64;
  static constexpr Reads not_linear = 128;
  static constexpr Reads no_component = 256;
};

/// Notes the use of one argument, unless it has nowhere to note it. Once an integrand is inlined,
/// the notes are constants and cost nothing.
struct Witness {
  Reads* reads = nullptr;
  Reads of_value = 0;
  Reads of_gradient = 0;

  template <class T>
  TENON_INLINE const T& saw(Reads which, const T& value) const {
    if (reads != nullptr) *reads |= which;
    return value;
  }
};

}  // namespace tenon::detail
