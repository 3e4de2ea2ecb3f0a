// Allocation and transfer that wait for one instance, never for all.
#pragma once

#include <string>
#include <tenon/check/kernel_view.hpp>
#include <vector>

namespace tenon::detail {

template <class Data, class MemorySpace = DefaultMemory>
using Array = Kokkos::View<Data, Kokkos::LayoutRight, MemorySpace>;

/// Asks Linux to back a large array of the host with huge pages, which are far quicker to fault in.
void prefer_huge_pages(void* data, std::size_t bytes);

/// An array whose entries are not set.
template <class Data, class MemorySpace = DefaultMemory, class Exec, class... Extents>
Array<Data, MemorySpace> allocate(const Exec& exec, const std::string& label, Extents... extents) {
  Array<Data, MemorySpace> array(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
                                 static_cast<std::size_t>(extents)...);
  if constexpr (std::is_same_v<MemorySpace, Kokkos::HostSpace>)
    prefer_huge_pages(array.data(), array.size() * sizeof(*array.data()));
  return array;
}

template <class Data, class MemorySpace = DefaultMemory, class Exec, class... Extents>
Array<Data, MemorySpace> zeros(const Exec& exec, const std::string& label, Extents... extents) {
  return Array<Data, MemorySpace>(Kokkos::view_alloc(exec, label),
                                  static_cast<std::size_t>(extents)...);
}

/// Copies `count` entries between two memory spaces, and waits.
template <class To, class From, class Exec, class T>
void copy_entries(const Exec& exec, T* to, const T* from, std::size_t count) {
  if (count == 0) return;
  Kokkos::deep_copy(exec, Array<T*, To>(to, count), Array<const T*, From>(from, count));
  fence(exec, "tenon::copy_entries");
}

/// `entries` are in row-major order.
template <class Data, class MemorySpace = DefaultMemory, class Exec, class T, class... Extents>
Array<Data, MemorySpace> to_device(const Exec& exec, const std::string& label,
                                   const std::vector<T>& entries, Extents... extents) {
  auto array = allocate<Data, MemorySpace>(exec, label, extents...);
  copy_entries<MemorySpace, Kokkos::HostSpace>(exec, array.data(), entries.data(), array.size());
  return array;
}

/// The entries of a contiguous View, in the order in which it stores them.
template <class Exec, class View>
auto to_host(const Exec& exec, const View& view) {
  std::vector<typename View::non_const_value_type> entries(view.size());
  copy_entries<Kokkos::HostSpace, typename View::memory_space>(exec, entries.data(), view.data(),
                                                               entries.size());
  return entries;
}

/// One entry of a contiguous View.
template <class Exec, class View>
auto entry_on_host(const Exec& exec, const View& view, Index offset) {
  typename View::non_const_value_type entry{};
  copy_entries<Kokkos::HostSpace, typename View::memory_space>(exec, &entry, view.data() + offset,
                                                               1);
  return entry;
}

}  // namespace tenon::detail
