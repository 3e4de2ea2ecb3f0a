// A Kokkos::View or a Kokkos::DynRankView, which Intrepid2 and Panzer use, as one kind of view.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/check/error.hpp>

namespace tenon::detail {

template <class Array>
concept HasRunTimeRank = !Kokkos::is_view<Array>::value && requires(const Array& array) {
  typename Array::memory_space;
  array.rank();
  array.data();
};

template <class Array>
concept IsArray = Kokkos::is_view<Array>::value || HasRunTimeRank<Array>;

template <class Array>
concept IsWritableArray = IsArray<Array> && !std::is_const_v<typename Array::value_type>;

template <IsArray Array>
constexpr bool may_have_rank(int rank) {
  if constexpr (HasRunTimeRank<Array>) {
    return true;
  } else {
    return rank_of<Array> == rank;
  }
}

template <IsArray Array>
int rank_in(const Array& array) {
  if constexpr (HasRunTimeRank<Array>) {
    return static_cast<int>(array.rank());
  } else {
    return rank_of<Array>;
  }
}

template <IsArray Array>
void check_rank(const char* caller, const Array& array, int rank) {
  if (rank_in(array) == rank) return;
  fail(caller, ": '", array.label(), "' has rank ", rank_in(array), "; it must have rank ", rank);
}

/// The first `Rank` dimensions of an array. Those that it lacks have an extent of 1.
template <class T, int Rank, IsArray Array>
StridedView<T, Rank> strided(const Array& array) {
  std::size_t given[IndexTuple::max_size + 1] = {};
  array.stride(given);
  PerDimension<Rank> extents;
  PerDimension<Rank> strides;
  for (int r = 0; r < Rank; ++r) {
    extents[r] = r < rank_in(array) ? static_cast<Index>(array.extent(r)) : 1;
    strides[r] = static_cast<Index>(given[r]);
  }
  return {Origin<bounds_check>::of(array), array.data(), extents, strides};
}

}  // namespace tenon::detail
