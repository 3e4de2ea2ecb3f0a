// From a caller's element blocks to 64-bit column numbers.
#pragma once

#include <tenon/restriction/detail/read_blocks.hpp>

namespace tenon::detail {

template <class MemorySpace>
struct ColumnsData : ElementTable<Index, MemorySpace> {
  Index num_nodes = 0;

  Index num_columns() const { return num_nodes * this->components.count; }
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

/// With `spell_out`, or with a stride, each dof becomes a node of its own.
template <class Exec, class MemorySpace>
ColumnsData<MemorySpace> build_columns(const Exec& exec,
                                       const std::vector<ElementBlock<MemorySpace>>& blocks,
                                       Index size, const Numbering& numbering, bool spell_out) {
  const ProfilingRegion region("tenon::ElementColumns");
  const EntryReader reader("ElementColumns", size, numbering, spell_out);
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

/// The same columns with one component.
template <class Exec, class MemorySpace>
ColumnsData<MemorySpace> spelled_out(const Exec& exec, const ColumnsData<MemorySpace>& data) {
  if (data.components.count == 1) return data;
  return build_columns(exec, as_blocks(data), data.num_nodes, numbering_of(data), true);
}

extern template ColumnsData<DefaultMemory> build_columns(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, const Numbering&,
    bool);

}  // namespace tenon::detail
