// What an assembly plan stores.
//
// The plan works on nodes. A row's *candidates* are the column nodes of all the elements that touch
// it, repeats included. A candidate's *slot* is its place among the row's distinct nodes:
// sorted, or in the order of a caller's graph. A skipped candidate's slot is the row's length.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <tenon/parallel/detail/team_shape.hpp>
#include <tenon/restriction/detail/integer_table.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>
#include <tenon/sparse/detail/row_map.hpp>
#include <tenon/sparse/matrix_format.hpp>
#include <vector>

namespace tenon::detail {

/// Each row's slots in each block start at a multiple of this many bytes.
inline constexpr int slot_word_bytes = 8;

/// One node's rows, as far as one block or one batch adds to them. A GPU reads it in a single load.
struct alignas(16) RowTask {
  int node;
  /// Where the task's part of the node's run starts in the transpose, and its length.
  int begin;
  unsigned count : 27;
  /// No earlier task touches the node.
  unsigned opens_row : 1;
  /// Some of the node's candidates are skipped.
  unsigned skips : 1;
  /// Where the slots start. They are ordered by (run entry, column node).
  unsigned byte_in_word : 3;
  std::uint32_t first_word;

  KOKKOS_FORCEINLINE_FUNCTION int end() const { return begin + static_cast<int>(count); }
  KOKKOS_FORCEINLINE_FUNCTION Index first_byte() const {
    return Index{first_word} * slot_word_bytes + byte_in_word;
  }
  KOKKOS_FORCEINLINE_FUNCTION void set_first_byte(Index byte) {
    first_word = static_cast<std::uint32_t>(byte / slot_word_bytes);
    byte_in_word = static_cast<unsigned>(byte % slot_word_bytes);
  }
};

/// The tasks of one block or one batch whose rows are alike enough to share a launch.
template <class MemorySpace>
struct RowClass {
  int block = 0;
  /// The most column nodes in one row.
  int longest = 0;
  /// No task has more positions than this.
  int connectivity = 0;
  int slot_bytes = 1;
  /// Some element of each row holds a column twice, so lanes cannot add its entries side by side.
  bool repeats = false;
  Array<RowTask*, MemorySpace> tasks;
  /// The element of the block that the element matrices start with.
  int first_element = 0;
};

template <class MemorySpace>
struct PlanData {
  Machine machine;
  RestrictionData<MemorySpace> rows;
  ElementShapes<MemorySpace> columns;
  Index num_columns = 0;
  MatrixFormat format = MatrixFormat::csr;
  RowMap row_map = {};
  /// The `Array<const Offset*>` behind the row map.
  std::shared_ptr<const void> row_map_owner = {};
  /// How many values a matrix has.
  Index nonzeros = 0;
  /// The graph's columns: the plan's own, or only the address of the caller's.
  std::optional<Array<int*, MemorySpace>> own_entries = {};
  const void* entries_address = nullptr;
  Array<std::uint64_t*, MemorySpace> slot_words = {};
  /// In ascending block order, which fixes the order of each sum.
  std::vector<RowClass<MemorySpace>> classes = {};
  /// Some row of a caller's graph has entries, and no task.
  bool has_idle_rows = false;
  /// With checks on, for a caller's graph: a hash of each row's columns, as they were planned.
  Array<std::uint64_t*, MemorySpace> row_hashes = {};
  /// And where those columns are.
  IntegerTable given_entries = {};
  std::shared_ptr<const void> entries_owner = {};

  /// The components that have rows or columns of their own in the graph.
  Components in_graph(Components components) const {
    return format == MatrixFormat::csr ? components : Components();
  }
  DofLayout in_graph(DofLayout dofs) const { return {dofs.nodes, in_graph(dofs.components)}; }
  /// Each entry of the graph stands for a square of this many rows and columns.
  int block_size() const { return format == MatrixFormat::csr ? 1 : rows.components.count; }
  Index block_values() const { return Index{block_size()} * block_size(); }
};

/// A kernel's view of the slots, at one class's width.
class Slots {
 public:
  template <class MemorySpace>
  Slots(const Array<std::uint64_t*, MemorySpace>& words, int slot_bytes)
      : words_(words), bytes_(slot_bytes) {}

  KOKKOS_FORCEINLINE_FUNCTION int bytes() const { return bytes_; }

  KOKKOS_FORCEINLINE_FUNCTION Slots of_width(int slot_bytes) const {
    Slots other = *this;
    other.bytes_ = slot_bytes;
    return other;
  }

  /// Calls `use(slots)` with the slots from `first_byte` on, as integers of the class's width.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void from(Index first_byte, const Use& use) const {
    if (bytes_ == 1) {
      use(as<std::uint8_t>(first_byte));
    } else if (bytes_ == 2) {
      use(as<std::uint16_t>(first_byte));
    } else {
      use(as<std::uint32_t>(first_byte));
    }
  }

  /// The same slots, for a kernel that was compiled for their width.
  template <class Slot>
  KOKKOS_FORCEINLINE_FUNCTION KernelView<Slot> as(Index first_byte) const {
    return reinterpret<Slot>(tail(reinterpret<std::uint8_t>(words_), first_byte));
  }

 private:
  KernelView<std::uint64_t> words_;
  int bytes_;
};

}  // namespace tenon::detail
