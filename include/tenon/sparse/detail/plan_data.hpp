// What an assembly plan stores.
//
// The plan works on nodes. A row's *candidates* are the column nodes of all the elements that touch
// it, repeats included. A candidate's *slot* is its place among the row's sorted, distinct nodes.
#pragma once

#include <cstdint>
#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>
#include <vector>

namespace tenon::detail {

/// Each row's slots in each block start at a multiple of this many bytes.
inline constexpr int slot_word_bytes = 8;

/// One node's rows, as far as one block adds to them. A GPU reads it in a single load.
struct alignas(16) RowTask {
  int node;
  /// Where the node's run in this block starts in the transpose, and its length.
  int begin;
  unsigned count : 31;
  /// No earlier block touches the node.
  unsigned opens_row : 1;
  /// Where the slots start, in words. They are ordered by (run entry, column node).
  std::uint32_t first_word;
};

/// The tasks of one block whose rows are alike enough to share a launch.
template <class MemorySpace>
struct RowClass {
  int block = 0;
  /// The most column nodes in one row: at most the class's max connectivity times an element's.
  int longest = 0;
  int slot_bytes = 1;
  /// Some element of each row holds a column twice, so lanes cannot add its entries side by side.
  bool repeats = false;
  Array<RowTask*, MemorySpace> tasks;
};

template <class Offset, class MemorySpace>
struct PlanData {
  Machine machine;
  RestrictionData<MemorySpace> rows;
  RestrictionData<MemorySpace> columns;
  Array<Offset*, MemorySpace> row_map;
  Array<int*, MemorySpace> entries;
  Array<std::uint64_t*, MemorySpace> slot_words;
  /// In ascending block order, which fixes the order of each sum.
  std::vector<RowClass<MemorySpace>> classes;
};

/// A kernel's view of the slots, at one class's width.
class Slots {
 public:
  template <class MemorySpace>
  Slots(const Array<std::uint64_t*, MemorySpace>& words, int slot_bytes)
      : words_(words), bytes_(slot_bytes) {}

  KOKKOS_FORCEINLINE_FUNCTION int bytes() const { return bytes_; }

  /// Calls `use(slots)` with the slots from `first_word` on, as integers of the class's width.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void from(Index first_word, const Use& use) const {
    if (bytes_ == 1) {
      use(as<std::uint8_t>(first_word));
    } else if (bytes_ == 2) {
      use(as<std::uint16_t>(first_word));
    } else {
      use(as<std::uint32_t>(first_word));
    }
  }

  /// The same slots, for a kernel that was compiled for their width.
  template <class Slot>
  KOKKOS_FORCEINLINE_FUNCTION KernelView<Slot> as(Index first_word) const {
    return reinterpret<Slot>(tail(words_, first_word));
  }

 private:
  KernelView<std::uint64_t> words_;
  int bytes_;
};

}  // namespace tenon::detail
