// Kokkos::DynRankView, which Intrepid2 and Panzer use, where Tenon takes a View.
#pragma once

#include <tenon/check/error.hpp>
#include <tenon/check/index_tuple.hpp>

namespace tenon::detail {

template <class Array>
concept HasRunTimeRank = !Kokkos::is_view<Array>::value && requires(const Array& array) {
  typename Array::memory_space;
  array.rank();
  array.data();
};

/// An unmanaged View of the same memory. Throws unless the rank is that of `Data`.
template <class Data, HasRunTimeRank Array>
auto with_fixed_rank(const char* caller, const Array& array) {
  using View = Kokkos::View<Data, Kokkos::LayoutStride, typename Array::memory_space>;
  if (static_cast<int>(array.rank()) != rank_of<View>) {
    fail(caller, ": '", array.label(), "' has rank ", array.rank(), "; it must have rank ",
         rank_of<View>);
  }
  std::size_t strides[IndexTuple::max_size + 1] = {};
  array.stride(strides);
  Kokkos::LayoutStride layout;
  for (int r = 0; r < rank_of<View>; ++r) {
    layout.dimension[r] = array.extent(r);
    layout.stride[r] = strides[r];
  }
  return View(array.data(), layout);
}

}  // namespace tenon::detail
