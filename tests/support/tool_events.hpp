// Records a call's kernels, allocations, fences and copies, so that a test can count them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace tenon::test {

/// What Kokkos Tools' callbacks saw, by label.
struct ToolEvents {
  std::vector<std::string> kernels;
  /// For each kernel, Kokkos' number for its instance.
  std::vector<std::uint32_t> instances;
  std::vector<std::string> allocations;
  /// Without those that Kokkos adds around each callback, or after each launch if it checks bounds.
  std::vector<std::string> fences;
  /// The bytes of each `deep_copy`.
  std::vector<std::uint64_t> copies;
};

ToolEvents record_events(const std::function<void()>& work);

}  // namespace tenon::test
