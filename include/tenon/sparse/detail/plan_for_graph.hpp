// A plan for a graph that the caller owns. A slot is a place in the caller's row, and the fill is
// the same as for Tenon's own graph. The plan works on nodes if the graph holds whole ones, and
// otherwise on dofs, since each row may then have its own order.
#pragma once

#include <tenon/parallel/detail/working_ints.hpp>
#include <tenon/restriction/detail/build_columns.hpp>
#include <tenon/restriction/detail/build_restriction.hpp>
#include <tenon/sparse/detail/row_tasks.hpp>
#include <tenon/sparse/detail/whole_nodes.hpp>

namespace tenon::detail {

inline constexpr int vacant_place = -1;

KOKKOS_FORCEINLINE_FUNCTION int row_table_size(int length) { return 2 * length + 1; }

/// A hash table from the columns of one row to their slots. It knows a node by the column of
/// its component 0, and those lie `stride` apart.
template <class Entries>
struct RowIndex {
  const Entries& entries;
  Index begin;
  int stride;
  int length;
  /// Holds slots, in more places than the row has.
  KernelView<int> table;

  KOKKOS_FORCEINLINE_FUNCTION Index column(int slot) const {
    return entries(begin + Index{slot} * stride);
  }
  KOKKOS_FORCEINLINE_FUNCTION int next(int place) const {
    return place + 1 == row_table_size(length) ? 0 : place + 1;
  }

  /// A column that the row holds twice keeps its first slot.
  template <class Exec>
  KOKKOS_FORCEINLINE_FUNCTION void build(const Lanes<Exec>& lanes) const {
    if (length > 0)
      lanes.share(row_table_size(length), [&](int place) { table(place) = vacant_place; });
    lanes.sync();
    lanes.share(length, [&](int slot) {
      const Index own = column(slot);
      for (int place = hash_place(own, row_table_size(length));; place = next(place)) {
        const int found = lanes.compare_exchange(table(place), int{vacant_place}, slot);
        if (found == vacant_place) return;
        if (column(found) != own) continue;
        Kokkos::atomic_fetch_min(&table(place), slot);
        return;
      }
    });
    lanes.sync();
  }

  /// `vacant_place` if the row lacks the column.
  KOKKOS_FORCEINLINE_FUNCTION int slot_of(Index wanted) const {
    if (length == 0) return vacant_place;
    int place = hash_place(wanted, row_table_size(length));
    while (table(place) != vacant_place && column(table(place)) != wanted) place = next(place);
    return table(place);
  }
};

/// A missing entry is reported as its row's position times this, plus its local column.
inline constexpr Index missing_entry_base = Index{1} << 31;

template <class Exec, class MemorySpace>
void locate_entries(const Exec& exec, const PlanData<MemorySpace>& plan,
                    const RowClass<MemorySpace>& row_class, const IntegerTable& table,
                    const KernelView<const Index>& columns, const ErrorReporter& errors) {
  constexpr int short_row = 32;
  constexpr int short_row_lanes = 16;
  const BlockShape row_block = plan.rows.blocks[row_class.block];
  const BlockShape column_block = plan.columns.blocks[row_class.block];
  const KernelView<const RowTask> tasks = row_class.tasks;
  const KernelView<const int> positions = plan.rows.positions;
  const RowMap row_map = plan.row_map;
  const Slots slots(plan.slot_words, row_class.slot_bytes);
  const DofLayout row_dofs = plan.in_graph(plan.rows.dofs);
  const Components components = plan.in_graph(plan.columns.components);
  const int stride = DofLayout{0, components}.node_stride();
  const Divisor by_components(components.count);
  for_each_with_ints<MemorySpace>(
      "tenon::plan::locate_entries", exec, plan.machine, tasks.size(),
      row_class.longest > short_row ? plan.machine.wave_width : short_row_lanes,
      row_table_size(row_class.longest),
      KOKKOS_LAMBDA(const Lanes<Exec>& lanes, int item, bool active, const KernelView<int>& ints) {
        const RowTask task = tasks(active ? item : 0);
        const RowSpan span = row_map.span(row_dofs.dof(task.node, 0));
        const int length = active ? span.length / by_components : 0;
        table.with_column([&](const auto& entries) {
          const RowIndex<std::remove_cvref_t<decltype(entries)>> row{entries, span.begin, stride,
                                                                     length, ints};
          row.build(lanes);
          if (!active) return;
          const int width = column_block.nodes_per_element;
          slots.from(task.first_byte(), [&](const auto& out) {
            lanes.share(static_cast<int>(task.count) * width, [&](int t) {
              const int k = t / column_block.by_nodes;
              const int j = t - k * width;
              const int position = positions(task.begin + k);
              const Index node = columns(column_block.position(row_block.element(position), j));
              const int slot = node == skipped ? length : row.slot_of(node * stride);
              if (slot == vacant_place) errors.report(position * missing_entry_base + j);
              out(t) = static_cast<std::remove_reference_t<decltype(out(0))>>(slot);
            });
          });
        });
      });
}

template <class Exec, class MemorySpace>
[[noreturn]] void fail_missing_entry(const Exec& exec, const PlanData<MemorySpace>& plan,
                                     const ColumnsData<MemorySpace>& columns, Index report) {
  const RestrictionData<MemorySpace>& rows = plan.rows;
  const auto position = static_cast<int>(report / missing_entry_base);
  const auto j = static_cast<int>(report % missing_entry_base);
  int b = 0;
  while (position >= rows.blocks[b].end_position()) ++b;
  const int element = rows.blocks[b].element(position);
  const Index column_node =
      entry_on_host(exec, columns.nodes, columns.blocks[b].position(element, j));
  const char* const kind = plan.format == MatrixFormat::csr ? "" : "block ";
  fail("AssemblyPlan: ", rows.element_name(b, element), " adds its entry (",
       rows.local_dofs(b).dof(rows.blocks[b].local_node(position), 0), ", ",
       columns.local_dofs(b).dof(j, 0), ") to ", kind, "row ",
       plan.in_graph(rows.dofs).dof(entry_on_host(exec, rows.nodes, position), 0), ", ", kind,
       "column ", column_node * DofLayout{0, plan.in_graph(columns.components)}.node_stride(),
       ", which the graph lacks; add it to the graph, or skip the dof");
}

template <class Exec, class MemorySpace>
bool has_idle_rows(const Exec& exec, const PlanData<MemorySpace>& plan,
                   const RowSurvey<MemorySpace>& survey) {
  const KernelView rows = survey.rows;
  const RowMap row_map = plan.row_map;
  const DofLayout dofs = plan.in_graph(plan.rows.dofs);
  const auto is_idle = KOKKOS_LAMBDA(Index row) {
    return rows(dofs.node(static_cast<int>(row))).candidates == 0 &&
           row_map(row) < row_map(row + 1);
  };
  return largest("tenon::plan::any_idle_rows", exec, dofs.size(), is_idle) > 0;
}

template <class Exec, class MemorySpace>
PlanData<MemorySpace> plan_for_graph(const Exec& exec, const Machine& machine,
                                     const RestrictionData<MemorySpace>& rows,
                                     ColumnsData<MemorySpace> columns,
                                     const GivenGraph<MemorySpace>& graph, MatrixFormat format) {
  const ProfilingRegion region("tenon::AssemblyPlan");
  check_same_elements(rows, columns);
  check_format(format, rows, columns);
  PlanData<MemorySpace> plan{
      machine, rows, columns, columns.num_columns(), format, graph.row_map, graph.row_map_owner};
  plan.nonzeros = graph.entries.rows() * plan.block_values();
  plan.entries_address = graph.entries.data();
  const int graph_rows = plan.in_graph(rows.dofs).size();
  auto lengths = row_lengths(exec, graph, graph_rows, format);
  if (format == MatrixFormat::csr && max(rows.components.count, columns.components.count) > 1) {
    if (const auto by_node = whole_node_lengths(exec, machine, rows,
                                                {columns.components, columns.num_nodes}, graph)) {
      lengths = *by_node;
    } else {
      plan.rows = spelled_out(exec, rows);
      plan.columns = columns = spelled_out(exec, columns);
    }
  }
  const auto survey = survey_rows(exec, plan.rows, columns, lengths);
  plan.slot_words = allocate_slots(exec, survey);
  plan.classes = list_classes(exec, plan.rows, columns, survey);
  plan.has_idle_rows = has_idle_rows(exec, plan, survey);
  const ErrorRecord<MemorySpace> missing(exec);
  for (const auto& row_class : plan.classes) {
    locate_entries(exec, plan, row_class, graph.entries, columns.nodes, missing.reporter());
  }
  if (const auto report = missing.take(exec)) fail_missing_entry(exec, plan, columns, *report);
  if constexpr (bounds_check) {
    plan.row_hashes =
        allocate<std::uint64_t*, MemorySpace>(exec, "tenon::plan::row_hashes", graph_rows);
    plan.given_entries = graph.entries;
    plan.entries_owner = graph.entries_owner;
    hash_rows(exec, plan, true);
    fence(exec, "tenon::plan::check_graph");
  }
  return plan;
}

/// A restriction's nodes, as columns.
template <class Exec, class MemorySpace>
ColumnsData<MemorySpace> as_columns(const Exec& exec, const RestrictionData<MemorySpace>& data) {
  auto columns = build_columns(exec, as_blocks(data), data.dofs.nodes, numbering_of(data), false);
  columns.is_spelled_out = data.is_spelled_out;
  return columns;
}

extern template PlanData<DefaultMemory> plan_for_graph(const DefaultExec&, const Machine&,
                                                       const RestrictionData<DefaultMemory>&,
                                                       ColumnsData<DefaultMemory>,
                                                       const GivenGraph<DefaultMemory>&,
                                                       MatrixFormat);

}  // namespace tenon::detail
