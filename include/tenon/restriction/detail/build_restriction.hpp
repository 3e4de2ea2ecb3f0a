// From a caller's element blocks to a checked copy and its transpose.
#pragma once

#include <limits>
#include <string>
#include <tenon/check/error.hpp>
#include <tenon/check/error_record.hpp>
#include <tenon/parallel/detail/buckets.hpp>
#include <tenon/restriction/detail/restriction_data.hpp>
#include <tenon/restriction/element_block.hpp>

namespace tenon::detail {

/// Dofs and positions are `int`, with room for one past the end.
inline constexpr Index max_dofs = std::numeric_limits<int>::max() - 1;

/// "element 3", or "block 1, element 3" where there are several blocks.
inline std::string element_name(std::size_t num_blocks, std::size_t block, Index element) {
  return (num_blocks > 1 ? concatenate("block ", block, ", ") : "") +
         concatenate("element ", element);
}

template <class MemorySpace>
std::vector<BlockShape> block_shapes(const std::vector<ElementBlock<MemorySpace>>& blocks,
                                     int components) {
  if (blocks.empty()) fail("ElementRestriction: give at least one block; it may have no elements");
  std::vector<BlockShape> shapes;
  Index elements = 0;
  Index positions = 0;
  for (const auto& block : blocks) {
    const Index rows = block.nodes().rows();
    const Index columns = block.nodes().columns();
    if (const auto& signs = block.signs();
        signs && (signs->rows() != rows || signs->columns() != columns)) {
      fail("ElementRestriction: the signs of block ", shapes.size(), " are ", signs->rows(), " x ",
           signs->columns(), ", but its nodes are ", rows, " x ", columns);
    }
    if (rows > max_dofs - elements || columns > max_dofs / components ||
        rows * columns > max_dofs - positions) {
      fail("ElementRestriction: overflow: with the ", rows, " elements of ", columns,
           " nodes in block ", shapes.size(), " there are more than ", max_dofs,
           " (element, node) pairs");
    }
    shapes.push_back({static_cast<int>(rows), static_cast<int>(columns), static_cast<int>(elements),
                      static_cast<int>(positions), Divisor(static_cast<int>(columns))});
    elements += rows;
    positions += rows * columns;
  }
  return shapes;
}

template <class MemorySpace, class Exec>
std::string table_entry(const Exec& exec, const IntegerTable& table, int row, int column) {
  const auto array = allocate<Index*, MemorySpace>(exec, "tenon::restriction::bad_entry", 1);
  const KernelView entry = array;
  launch_for(
      "tenon::restriction::read_bad_entry", range(exec, 1),
      KOKKOS_LAMBDA(Index) { entry(0) = table(row, column); });
  return table.text(entry_on_host(exec, array, 0));
}

/// Copies block b into `data`, and throws for the first node or sign that is wrong.
template <class Exec, class MemorySpace>
void copy_block(const Exec& exec, const ElementBlock<MemorySpace>& block, std::size_t b,
                const RestrictionData<MemorySpace>& data) {
  const BlockShape shape = data.blocks[b];
  const IntegerTable given_nodes = block.nodes();
  const IntegerTable given_signs = block.signs().value_or(IntegerTable());
  const bool has_signs = block.signs().has_value();
  const KernelView nodes = data.nodes;
  const KernelView signs = data.signs;
  const int num_nodes = data.dofs.nodes;
  const ErrorRecord<MemorySpace> record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::restriction::copy", range(exec, shape.end_position() - shape.first_position),
      KOKKOS_LAMBDA(Index i) {
        const int position = shape.first_position + static_cast<int>(i);
        const int element = shape.element(position);
        const int local = shape.local_node(position);
        const Index node = given_nodes(element, local);
        const Index sign = has_signs ? given_signs(element, local) : 1;
        if (node < 0 || node >= num_nodes) errors.report(2 * Index{position});
        if (sign != 1 && sign != -1) errors.report(2 * Index{position} + 1);
        nodes(position) = static_cast<int>(node);
        if (!signs.empty()) signs(position) = static_cast<std::int8_t>(sign);
      });

  const auto place = record.take(exec);
  if (!place) return;
  const int element = shape.element(static_cast<int>(*place / 2));
  const int local = shape.local_node(static_cast<int>(*place / 2));
  const std::string where = concatenate(
      "ElementRestriction: ", element_name(data.blocks.size(), b, element), ", position ", local);
  if (*place % 2 == 1) {
    fail(where, " has sign ", table_entry<MemorySpace>(exec, given_signs, element, local),
         "; a sign must be 1 or -1");
  }
  const char* const noun = data.dofs.components.count == 1 ? "dof" : "node";
  fail(where, " holds ", noun, " ", table_entry<MemorySpace>(exec, given_nodes, element, local),
       "; a ", noun, " must be at least 0 and less than ", num_nodes);
}

/// Marks the elements that hold a node twice: they are neighbours in that node's run.
template <class Exec, class MemorySpace>
Array<std::uint8_t*, MemorySpace> find_repeats(const Exec& exec,
                                               const RestrictionData<MemorySpace>& data) {
  const RestrictionView map(data);
  const auto is_repeat = KOKKOS_LAMBDA(Index k) {
    return k > 0 && map.element_of(map.positions(k)) == map.element_of(map.positions(k - 1)) &&
           map.nodes(map.positions(k)) == map.nodes(map.positions(k - 1));
  };
  const Index count = map.positions.extent(0);
  if (largest("tenon::restriction::any_repeats", exec, count, is_repeat) == 0) return {};
  auto array = zeros<std::uint8_t*, MemorySpace>(
      exec, "tenon::restriction::repeats",
      data.blocks.back().first_element + data.blocks.back().elements);
  const KernelView repeats = array;
  launch_for(
      "tenon::restriction::mark_repeats", range(exec, count), KOKKOS_LAMBDA(Index k) {
        if (is_repeat(k)) repeats(map.element_of(map.positions(k))) = 1;
      });
  fence(exec, "tenon::restriction::ready");
  return array;
}

template <class Exec, class MemorySpace>
RestrictionData<MemorySpace> build_restriction(const Exec& exec,
                                               const std::vector<ElementBlock<MemorySpace>>& blocks,
                                               Index num_nodes, Components components) {
  const ProfilingRegion region("tenon::ElementRestriction");
  if (components.count < 1) {
    fail("ElementRestriction: ", components.count, " components; there must be at least 1");
  }
  if (num_nodes < 0) fail("ElementRestriction: ", num_nodes, " nodes; there must be at least 0");
  if (num_nodes > max_dofs / components.count) {
    fail("ElementRestriction: overflow: ", num_nodes, " nodes of ", components.count,
         " components are more than ", max_dofs, " dofs");
  }
  RestrictionData<MemorySpace> data;
  data.dofs = {static_cast<int>(num_nodes), components};
  data.blocks = block_shapes(blocks, components.count);
  data.device_blocks = to_device<BlockShape*, MemorySpace>(exec, "tenon::restriction::blocks",
                                                           data.blocks, data.blocks.size());
  const int positions = data.blocks.back().end_position();
  data.nodes = allocate<int*, MemorySpace>(exec, "tenon::restriction::nodes", positions);
  if (std::any_of(blocks.begin(), blocks.end(),
                  [](const auto& b) { return b.signs().has_value(); })) {
    data.signs = allocate<std::int8_t*, MemorySpace>(exec, "tenon::restriction::signs", positions);
  }
  for (std::size_t b = 0; b < blocks.size(); ++b) copy_block(exec, blocks[b], b, data);

  const auto transpose = sort_into_buckets<MemorySpace>(exec, data.nodes, data.dofs.nodes);
  data.offsets = transpose.offsets;
  data.positions = transpose.members;
  data.max_connectivity = transpose.largest;
  data.repeats = find_repeats(exec, data);
  return data;
}

extern template RestrictionData<DefaultMemory> build_restriction(
    const DefaultExec&, const std::vector<ElementBlock<DefaultMemory>>&, Index, Components);

}  // namespace tenon::detail
