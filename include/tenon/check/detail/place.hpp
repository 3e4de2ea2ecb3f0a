// The caller's file and line, for the message of a failed check on the host or a device.
#pragma once

#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

/// A line of source. `std::source_location` does not work on a device.
struct Place {
  const char* file;
  int line;
};

/// An argument that knows where it was written. It gives a variadic function its caller's place.
template <class T>
struct Located {
  T value;
  Place place;

  template <class From>
  requires(std::is_convertible_v<From, T> &&
           !std::is_floating_point_v<From>) KOKKOS_FORCEINLINE_FUNCTION
      Located(From from, const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : value(static_cast<T>(from)), place{file, line} {}
};

}  // namespace tenon::detail
