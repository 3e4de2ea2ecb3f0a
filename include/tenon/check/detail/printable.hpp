// The values that an assert prints, with their types erased so that one formatter serves all.
#pragma once

#include <tenon/check/index_tuple.hpp>
#include <type_traits>

namespace tenon::detail {

/// Extents, which a message prints as "4 x 3".
struct Shape {
  IndexTuple extents;
};

/// Any value that a message can hold. It is not a template, so a check adds only a few stores to
/// its kernel, and the formatter is compiled once. It refers to text and tuples without a copy.
struct Printable {
  enum class Kind {
    integer,
    natural,
    real,
    single,
    complex,
    boolean,
    character,
    text,
    tuple,
    shape
  };

  Kind kind = Kind::integer;
  union {
    std::int64_t integer = 0;
    double real[2];
    const char* text;
    const IndexTuple* tuple;
  };

  Printable() = default;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION Printable(const T& value) {
    if constexpr (std::is_enum_v<T>) {
      integer = static_cast<std::int64_t>(value);
    } else if constexpr (std::is_integral_v<T>) {
      kind = std::is_same_v<T, bool>   ? Kind::boolean
             : std::is_same_v<T, char> ? Kind::character
             : std::is_signed_v<T>     ? Kind::integer
                                       : Kind::natural;
      integer = static_cast<std::int64_t>(+value);
    } else if constexpr (std::is_floating_point_v<T>) {
      kind = std::is_same_v<T, float> ? Kind::single : Kind::real;
      real[0] = static_cast<double>(value);
    } else if constexpr (std::is_same_v<T, Kokkos::complex<double>>) {
      kind = Kind::complex;
      real[0] = value.real();
      real[1] = value.imag();
    } else if constexpr (std::is_convertible_v<const T&, const char*>) {
      kind = Kind::text;
      text = value;
    } else if constexpr (std::is_same_v<T, IndexTuple>) {
      kind = Kind::tuple;
      tuple = &value;
    } else if constexpr (std::is_same_v<T, Shape>) {
      kind = Kind::shape;
      tuple = &value.extents;
    } else {
      static_assert(sizeof(T) == 0,
                    "Tenon: a message takes numbers, booleans, C strings and IndexTuples.");
    }
  }
};

/// The values of one message, in order.
template <int Count>
struct Printables {
  Printable values[Count + 1];

  KOKKOS_FORCEINLINE_FUNCTION Printables<Count + 1> operator<<(const Printable& next) const {
    Printables<Count + 1> longer;
    for (int i = 0; i < Count; ++i) longer.values[i] = values[i];
    longer.values[Count] = next;
    return longer;
  }
};

template <class... Values>
KOKKOS_FORCEINLINE_FUNCTION Printables<sizeof...(Values)> printables(const Values&... values) {
  return {{Printable(values)...}};
}

}  // namespace tenon::detail
