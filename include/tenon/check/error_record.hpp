// Lets a kernel report a bad element without aborting, so that the host can throw afterwards.
#pragma once

#include <limits>
#include <optional>
#include <tenon/check/kernel_view.hpp>

namespace tenon {

/// A kernel's handle on an ErrorRecord.
class ErrorReporter {
 public:
  /// @private
  explicit ErrorReporter(const KernelView<Index>& lowest) : lowest_(lowest) {}

  /// `place` is an element's number, or any other below the largest Index.
  KOKKOS_INLINE_FUNCTION void report(Index place) const {
    Kokkos::atomic_fetch_min(&lowest_(0), place);
  }

 private:
  KernelView<Index> lowest_;
};

/// Where kernels note bad input, for the host to throw: an abort would kill a GPU's context.
/// Only the lowest place is kept, so the message does not depend on which thread came first.
template <class MemorySpace = DefaultMemory>
class ErrorRecord {
 public:
  template <class Exec>
  explicit ErrorRecord(const Exec& exec)
      : lowest_(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, "tenon::error_record"), 1) {
    forget(exec);
  }

  ErrorReporter reporter() const { return ErrorReporter(lowest_); }

  /// Waits for `exec` alone, returns the lowest place that was reported, and forgets it.
  template <class Exec>
  std::optional<Index> take(const Exec& exec) const {
    Index place = none;
    Kokkos::deep_copy(exec, Kokkos::View<Index*, Kokkos::HostSpace>(&place, 1), lowest_);
    detail::fence(exec, "tenon::ErrorRecord::take");
    if (place == none) return std::nullopt;
    forget(exec);
    return place;
  }

 private:
  template <class Exec>
  void forget(const Exec& exec) const {
    Kokkos::deep_copy(exec, lowest_, none);
  }

  static constexpr Index none = std::numeric_limits<Index>::max();
  Kokkos::View<Index*, MemorySpace> lowest_;
};

template <class Exec>
ErrorRecord(const Exec&) -> ErrorRecord<typename Exec::memory_space>;

}  // namespace tenon
