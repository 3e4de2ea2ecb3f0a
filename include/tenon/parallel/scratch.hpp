// Named views in a team's scratch. Kokkos answers a request for too much with null, or on a host
// with memory that an earlier launch left, so the size that was asked for is checked here.
#pragma once

#include <tenon/check/kernel_view.hpp>

namespace tenon {
namespace detail {

/// Kokkos hands out scratch in multiples of this, at addresses that are multiples of it.
inline constexpr Index scratch_unit = 8;

KOKKOS_FORCEINLINE_FUNCTION constexpr Index whole_scratch_units(Index bytes) {
  return (bytes + scratch_unit - 1) & -scratch_unit;
}

}  // namespace detail

/// The scratch that one `carve<T>` of these extents may need, alignment included.
template <class T, std::integral... Extents>
KOKKOS_FORCEINLINE_FUNCTION constexpr Index scratch_bytes(Extents... extents) {
  constexpr Index padding = detail::whole_scratch_units(alignof(T)) - detail::scratch_unit;
  return detail::whole_scratch_units((Index{sizeof(T)} * ... * static_cast<Index>(extents))) +
         padding;
}

/// Takes `bytes` from `team.team_scratch(level)` or `team.thread_scratch(level)`, and carves views
/// from them. Pass the same sum of `scratch_bytes` here and to the policy.
template <bool Checked = bounds_check>
class Scratch {
 public:
  template <class ScratchSpace>
  KOKKOS_FORCEINLINE_FUNCTION Scratch(const ScratchSpace& space, Index bytes)
      : begin_(static_cast<char*>(space.get_shmem(bytes))), bytes_(bytes) {}

  /// A row-major view whose entries are not set. `label` must be a literal.
  template <class T, std::integral... Extents>
  KOKKOS_FORCEINLINE_FUNCTION auto carve(detail::Located<const char*> label, Extents... extents) {
    if constexpr (alignof(T) > detail::scratch_unit) {
      used_ +=
          static_cast<Index>((0 - reinterpret_cast<std::uintptr_t>(begin_) - used_) % alignof(T));
    }
    const Index first = used_;
    const Index size = (Index{sizeof(T)} * ... * static_cast<Index>(extents));
    if constexpr (Checked) {
      if (begin_ == nullptr && size > 0) {
        TENON_DETAIL_ABORT_AT(
            label.place, nullptr,
            "out of scratch: view '{}' of extents {} is carved from {} bytes, but "
            "the policy requested fewer; see its set_scratch_size",
            label.value, detail::Shape{IndexTuple(extents...)}, bytes_);
      }
      if ((... || (static_cast<Index>(extents) < 0)) || size > bytes_ - first) {
        TENON_DETAIL_ABORT_AT(
            label.place, nullptr,
            "out of scratch: view '{}' of extents {} needs {} bytes, but {} of the "
            "{} that were requested are left",
            label.value, detail::Shape{IndexTuple(extents...)}, size, bytes_ - first, bytes_);
      }
    }
    used_ += detail::whole_scratch_units(size);
    return KernelView<T, sizeof...(Extents), Kokkos::LayoutRight, Checked>(
        label.value, reinterpret_cast<T*>(begin_ + first), extents...);
  }

 private:
  char* begin_;
  Index bytes_;
  Index used_ = 0;
};

/// Checks in every build.
using CheckedScratch = Scratch<true>;

}  // namespace tenon
