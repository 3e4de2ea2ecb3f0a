// Whether a caller's graph can be planned by nodes, as Tenon's own is.
#pragma once

#include <optional>
#include <tenon/restriction/detail/build_columns.hpp>
#include <tenon/sparse/detail/check_graph.hpp>

namespace tenon::detail {

/// How a graph numbers the components of the column nodes, whose numbers may be 64-bit.
struct GraphColumns {
  Components components;
  Index nodes;

  KOKKOS_FORCEINLINE_FUNCTION bool interleaved() const {
    return components.ordering == Ordering::interleaved;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index component_stride() const { return interleaved() ? 1 : nodes; }
  /// Whether a column is component 0 of some node.
  KOKKOS_FORCEINLINE_FUNCTION bool starts_node(Index column) const {
    return column >= 0 && (interleaved() ? column % components.count == 0 : column < nodes);
  }
};

/// Whether a node's rows are equal, as far as this lane has looked.
template <class Exec, class Entries>
KOKKOS_FORCEINLINE_FUNCTION bool has_equal_rows(const Lanes<Exec>& lanes, const RowMap& row_map,
                                                const Entries& entries, const DofLayout& dofs,
                                                int node) {
  const RowSpan first = row_map.span(dofs.dof(node, 0));
  int faults = 0;
  for (int r = 1; r < dofs.components.count; ++r) {
    const RowSpan other = row_map.span(dofs.dof(node, r));
    if (other.length != first.length) return false;
    lanes.share(first.length, [&](int k) {
      faults += entries(other.begin + k) == entries(first.begin + k) ? 0 : 1;
    });
  }
  return faults == 0;
}

/// The same for whether the row from `begin` on has the components of each column at its `places`.
template <class Exec, class Entries>
KOKKOS_FORCEINLINE_FUNCTION bool lists_whole_nodes(const Lanes<Exec>& lanes, const Entries& entries,
                                                   Index begin, const DofLayout& places,
                                                   const GraphColumns& columns) {
  int faults = 0;
  lanes.share(places.nodes, [&](int slot) {
    const Index first = entries(begin + places.dof(slot, 0));
    faults += columns.starts_node(first) ? 0 : 1;
    for (int c = 1; c < columns.components.count; ++c) {
      const Index own = entries(begin + places.dof(slot, c));
      faults += own >= 0 && own - c * columns.component_stride() == first ? 0 : 1;
    }
  });
  return faults == 0;
}

/// Each row node's length, in column nodes, if the graph holds *whole nodes*: all rows of a node
/// are equal, and list the components of their columns in the order of the dofs. A sorted graph
/// does. The rows of nodes that are in no element are not read, and get a length of 0.
template <class Exec, class MemorySpace>
std::optional<Array<int*, MemorySpace>> whole_node_lengths(const Exec& exec, const Machine& machine,
                                                           const RestrictionData<MemorySpace>& rows,
                                                           GraphColumns columns,
                                                           const GivenGraph<MemorySpace>& graph) {
  const DofLayout dofs = rows.dofs;
  const KernelView<const int> offsets = rows.offsets;
  const RowMap row_map = graph.row_map;
  const IntegerTable table = graph.entries;
  auto array = allocate<int*, MemorySpace>(exec, "tenon::plan::node_lengths", dofs.nodes);
  const KernelView lengths = array;
  const ErrorRecord<MemorySpace> record(exec);
  const ErrorReporter broken = record.reporter();
  const auto shape = TeamShape::of<Exec>(machine, dofs.nodes, machine.wave_width);
  launch_for(
      "tenon::plan::whole_nodes", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        worker.for_each_item([&](int node, bool active) {
          if (!active) return;
          const bool is_idle = offsets(node) == offsets(node + 1);
          const Index begin = row_map(dofs.dof(node, 0));
          const int size = is_idle ? 0 : static_cast<int>(row_map(dofs.dof(node, 0) + 1) - begin);
          const DofLayout places{size / columns.components.count, columns.components};
          if (worker.lanes().rank == 0) lengths(node) = places.nodes;
          if (is_idle) return;
          table.with_column([&](const auto& entries) {
            if (places.size() != size ||
                !has_equal_rows(worker.lanes(), row_map, entries, dofs, node) ||
                !lists_whole_nodes(worker.lanes(), entries, begin, places, columns)) {
              broken.report(node);
            }
          });
        });
      });
  if (record.take(exec)) return std::nullopt;
  return array;
}

}  // namespace tenon::detail
