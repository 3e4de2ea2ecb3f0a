// Tenon's 64-bit index type, and the multi-indices that error messages print.
#pragma once

#include <cstdint>
#include <tenon/compat/kokkos.hpp>

namespace tenon {

using Index = std::int64_t;

/// Up to eight indices, which a message prints as "(7, 2)".
struct IndexTuple {
  static constexpr int max_size = 8;
  Index values[max_size] = {};
  int size = 0;

  template <std::integral... Integers>
  KOKKOS_FORCEINLINE_FUNCTION explicit IndexTuple(Integers... indices)
      : values{static_cast<Index>(indices)...}, size(sizeof...(Integers)) {
    static_assert(sizeof...(Integers) <= max_size, "Tenon: an IndexTuple holds at most 8 indices.");
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION explicit IndexTuple(const Index (&indices)[Size]) : size(Size) {
    for (int r = 0; r < Size; ++r) values[r] = indices[r];
  }
};

}  // namespace tenon
