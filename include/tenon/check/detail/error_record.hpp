#pragma once

#include <limits>
#include <optional>
#include <tenon/check/detail/kernel_view.hpp>

namespace tenon::detail {

/// A kernel's handle on an ErrorRecord.
struct ErrorReporter {
  KernelView<Index> lowest;

  KOKKOS_INLINE_FUNCTION void report(Index place) const {
    Kokkos::atomic_fetch_min(&lowest(0), place);
  }
};

/// Where kernels note bad input, for the host to throw: an abort would kill a GPU's context.
/// Only the lowest place is kept, so the message does not depend on which thread came first.
template <class MemorySpace>
class ErrorRecord {
 public:
  template <class Exec>
  explicit ErrorRecord(const Exec& exec)
      : lowest_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "tenon::error_record"), 1) {
    Kokkos::deep_copy(exec, lowest_, none);
  }

  ErrorReporter reporter() const { return {lowest_}; }

  /// Waits for `exec`, returns the lowest place that was reported, and forgets it.
  template <class Exec>
  std::optional<Index> take(const Exec& exec) const {
    Index place = none;
    Kokkos::deep_copy(exec, Kokkos::View<Index*, Kokkos::HostSpace>(&place, 1), lowest_);
    fence(exec, "tenon::ErrorRecord::take");
    if (place == none) return std::nullopt;
    Kokkos::deep_copy(exec, lowest_, none);
    return place;
  }

 private:
  static constexpr Index none = std::numeric_limits<Index>::max();
  Kokkos::View<Index*, MemorySpace> lowest_;
};

}  // namespace tenon::detail
