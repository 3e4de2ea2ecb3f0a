// From a caller's element blocks to 64-bit column numbers.
#pragma once

#include <tenon/restriction/detail/read_blocks.hpp>

namespace tenon::detail {

/// Each column is a node with one component.
template <class MemorySpace>
struct ColumnsData : ElementTable<Index, MemorySpace> {
  Index num_columns = 0;
};

/// Marks the elements of one block that hold a column twice. There is no transpose to ask.
template <class Exec>
void mark_repeated_columns(const Exec& exec, const BlockShape& block,
                           const KernelView<const Index>& columns,
                           const KernelView<std::uint8_t>& repeats) {
  launch_for(
      "tenon::columns::mark_repeats", range(exec, block.end_position() - block.first_position),
      KOKKOS_LAMBDA(Index i) {
        const int position = block.first_position + static_cast<int>(i);
        const int element = block.element(position);
        if (columns(position) == skipped) return;
        for (int other = block.position(element, 0); other < position; ++other) {
          if (columns(other) == columns(position)) repeats(block.first_element + element) = 1;
        }
      });
}

template <class Exec, class MemorySpace>
ColumnsData<MemorySpace> build_columns(const Exec& exec,
                                       const std::vector<ElementBlock<MemorySpace>>& blocks,
                                       Index size, const Numbering& numbering) {
  const ProfilingRegion region("tenon::ElementColumns");
  const EntryReader reader("ElementColumns", size, numbering, true);
  ColumnsData<MemorySpace> data{read_blocks<Index>("ElementColumns", exec, blocks, reader),
                                reader.numbers()};
  data.repeats =
      zeros<std::uint8_t*, MemorySpace>(exec, "tenon::columns::repeats", data.num_elements());
  for (const BlockShape& block : data.blocks) {
    mark_repeated_columns(exec, block, data.nodes, data.repeats);
  }
  if (!holds(exec, data.repeats, std::uint8_t{1})) data.repeats = {};
  return data;
}

extern template ColumnsData<DefaultMemory> build_columns(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, const Numbering&);

}  // namespace tenon::detail
