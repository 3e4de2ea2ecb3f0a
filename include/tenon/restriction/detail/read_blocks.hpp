// From a caller's element blocks to a checked table.
#pragma once

#include <tenon/check/error_record.hpp>
#include <tenon/parallel/detail/ranges.hpp>
#include <tenon/restriction/detail/entry_reader.hpp>
#include <tenon/restriction/element_block.hpp>

namespace tenon::detail {

template <class MemorySpace>
std::vector<BlockShape> block_shapes(const char* caller,
                                     const std::vector<ElementBlock<MemorySpace>>& blocks,
                                     const EntryReader& reader) {
  if (blocks.empty()) fail(caller, ": give at least one block; it may have no elements");
  const int spelled = reader.spelled().count;
  std::vector<BlockShape> shapes;
  Index elements = 0;
  Index positions = 0;
  for (const auto& block : blocks) {
    const Index rows = block.tables().nodes.rows();
    const Index columns = block.tables().nodes.columns();
    if (const auto& signs = block.tables().signs;
        signs && (signs->rows() != rows || signs->columns() != columns)) {
      fail(caller, ": the signs of block ", shapes.size(), " are ", signs->rows(), " x ",
           signs->columns(), ", but its nodes are ", rows, " x ", columns);
    }
    if (rows > max_dofs - elements || columns > max_dofs / spelled / reader.kept().count ||
        rows * columns * spelled > max_dofs - positions) {
      fail(caller, ": overflow: with the ", rows, " elements of ", columns, " nodes in block ",
           shapes.size(), " there are more than ", max_dofs, " (element, ",
           spelled > 1 ? "dof" : "node", ") pairs");
    }
    const auto width = static_cast<int>(columns * spelled);
    shapes.push_back({static_cast<int>(rows), width, static_cast<int>(elements),
                      static_cast<int>(positions), Divisor(width)});
    elements += rows;
    positions += rows * width;
  }
  return shapes;
}

template <class MemorySpace, class Exec>
Index table_entry(const Exec& exec, const IntegerTable& table, int row, int column) {
  const auto array = allocate<Index*, MemorySpace>(exec, "tenon::restriction::bad_entry", 1);
  const KernelView entry = array;
  launch_for(
      "tenon::restriction::read_bad_entry", range(exec, 1),
      KOKKOS_LAMBDA(Index) { entry(0) = table(row, column); });
  return entry_on_host(exec, array, 0);
}

/// Copies block b into `table`, and throws for the first node or sign that is wrong.
template <class Exec, class Number, class MemorySpace>
void copy_block(const char* caller, const Exec& exec, const ElementBlock<MemorySpace>& block,
                std::size_t b, const EntryReader& reader,
                const ElementTable<Number, MemorySpace>& table) {
  const BlockShape shape = table.blocks[b];
  const IntegerTable given_nodes = block.tables().nodes;
  const IntegerTable given_signs = block.tables().signs.value_or(IntegerTable());
  const bool has_signs = block.tables().signs.has_value();
  const DofLayout given{static_cast<int>(given_nodes.columns()), reader.spelled()};
  const KernelView nodes = table.nodes;
  const KernelView signs = table.signs;
  const KernelView skips = table.skips;
  const ErrorRecord<MemorySpace> record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::restriction::copy", range(exec, shape.end_position() - shape.first_position),
      KOKKOS_LAMBDA(Index i) {
        const int position = shape.first_position + static_cast<int>(i);
        const int element = shape.element(position);
        const int local = shape.local_node(position);
        const ReadEntry read =
            reader(given_nodes(element, given.node(local)), given.component(local));
        const Index sign = has_signs ? given_signs(element, given.node(local)) : 1;
        if (read.number != skipped) {
          if (sign != 1 && sign != -1) errors.report(2 * Index{position} + 1);
        } else if (reader.skips()) {
          skips(shape.first_element + element) = 1;
        } else {
          errors.report(2 * Index{position});
        }
        nodes(position) = static_cast<Number>(read.number);
        if (!signs.empty())
          signs(position) = read.number != skipped && (sign < 0) != read.negated ? -1 : 1;
      });

  const auto place = record.take(exec);
  if (!place) return;
  const int element = shape.element(static_cast<int>(*place / 2));
  const int local = shape.local_node(static_cast<int>(*place / 2));
  const bool bad_sign = *place % 2 == 1;
  const IntegerTable& source = bad_sign ? given_signs : given_nodes;
  const Index entry = table_entry<MemorySpace>(exec, source, element, given.node(local));
  const std::string where =
      concatenate(caller, ": ", table.element_name(b, element), ", position ", given.node(local));
  if (bad_sign) fail(where, " has sign ", source.text(entry), "; a sign must be 1 or -1");
  fail(where, " holds ", reader.complaint(entry, source.text(entry), given.component(local)));
}

template <class Exec, class T, class MemorySpace>
bool holds(const Exec& exec, const Array<T*, MemorySpace>& array, T wanted) {
  const KernelView entries = array;
  return !entries.empty() && largest(
                                 "tenon::restriction::look_for", exec, entries.size(),
                                 KOKKOS_LAMBDA(Index i) { return entries(i) == wanted; }) > 0;
}

/// Sets all of the table but `repeats`.
template <class Number, class Exec, class MemorySpace>
ElementTable<Number, MemorySpace> read_blocks(const char* caller, const Exec& exec,
                                              const std::vector<ElementBlock<MemorySpace>>& blocks,
                                              const EntryReader& reader) {
  ElementTable<Number, MemorySpace> table;
  table.components = reader.kept();
  table.is_spelled_out = reader.spelled().count > 1;
  table.blocks = block_shapes(caller, blocks, reader);
  table.device_blocks = to_device<BlockShape*, MemorySpace>(exec, "tenon::restriction::blocks",
                                                            table.blocks, table.blocks.size());
  const int positions = table.blocks.back().end_position();
  table.nodes = allocate<Number*, MemorySpace>(exec, "tenon::restriction::nodes", positions);
  if (reader.negates() || std::any_of(blocks.begin(), blocks.end(),
                                      [](const auto& b) { return b.tables().signs.has_value(); })) {
    table.signs = allocate<std::int8_t*, MemorySpace>(exec, "tenon::restriction::signs", positions);
  }
  if (reader.skips()) {
    table.skips =
        zeros<std::uint8_t*, MemorySpace>(exec, "tenon::restriction::skips", table.num_elements());
  }
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    copy_block(caller, exec, blocks[b], b,
               blocks[b].tables().nodes.is_signed() ? reader : reader.without_negation(), table);
  }
  // A fill is faster without them.
  if (!holds(exec, table.signs, std::int8_t{-1})) table.signs = {};
  if (!holds(exec, table.skips, std::uint8_t{1})) table.skips = {};
  return table;
}

/// A table as blocks again, to be read in another way. They do not own its arrays.
template <class Number, class MemorySpace>
std::vector<ElementBlock<MemorySpace>> as_blocks(const ElementTable<Number, MemorySpace>& table) {
  std::vector<ElementBlock<MemorySpace>> blocks;
  for (const BlockShape& shape : table.blocks) {
    const auto part = [&]<class T>(const Array<T*, MemorySpace>& array) {
      return Array<T**, MemorySpace>(array.data() + shape.first_position, shape.elements,
                                     shape.nodes_per_element);
    };
    blocks.push_back(table.signs.size() == 0
                         ? ElementBlock<MemorySpace>(part(table.nodes))
                         : ElementBlock<MemorySpace>(part(table.nodes), part(table.signs)));
  }
  return blocks;
}

/// The numbering that reads `as_blocks(table)` as `table`.
template <class MemorySpace>
Numbering numbering_of(const ElementShapes<MemorySpace>& table) {
  return {table.components, std::nullopt, OutOfRange::skip};
}

}  // namespace tenon::detail
