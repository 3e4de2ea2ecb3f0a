// Between the library's Views and the vectors that the command works with.
#pragma once

#include <tenon/tenon.hpp>
#include <vector>

namespace tenon::cli {

/// The entries of a contiguous View, in the order of its memory.
template <class View>
auto on_host(const View& view) {
  const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector<typename View::non_const_value_type>(copy.data(), copy.data() + copy.size());
}

template <class T>
Kokkos::View<T*> upload(const std::vector<T>& values) {
  Kokkos::View<T*> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "tenon::cli::values"),
                        values.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

}  // namespace tenon::cli
