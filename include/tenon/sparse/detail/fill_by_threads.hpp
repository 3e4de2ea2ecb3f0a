// The fill as a CPU wants it: a thread takes a block of adjacent rows and sums each in place, since
// the row stays in its cache.
#pragma once

#include <tenon/sparse/detail/fill_inputs.hpp>

namespace tenon::detail {

/// Adds to `row` the element rows of one task, in order, for any inputs.
template <class Inputs, class Slot, class Scalar>
KOKKOS_INLINE_FUNCTION void add_any_rows(const Inputs& inputs, const RowTask& task, int component,
                                         const KernelView<Slot>& slots,
                                         const MatrixRow<Scalar>& row) {
  const DofLayout columns = inputs.local_columns;
  for (int k = 0; k < static_cast<int>(task.count); ++k) {
    const int position = inputs.positions(task.begin + k);
    const auto source = inputs.source_row(position, component);
    for (int j = 0; j < columns.nodes; ++j) {
      const int slot = static_cast<int>(slots(Index{k} * columns.nodes + j));
      if (slot == row.places.nodes) continue;
      const bool negated = inputs.negated(position, j);
      for (int c = 0; c < columns.components.count; ++c) {
        const Scalar value = inputs.entry(source, columns.dof(j, c));
        row.values(row.places.dof(slot, c) + Index{slot} * inputs.slot_gap()) +=
            negated ? -value : value;
      }
    }
  }
}

/// The same for dense inputs and a task that skips nothing, with `Components` interleaved
/// components. `Nodes` is an element's number of column nodes, or 0 for any. Inlined, its loop
/// would run out of registers.
template <int Nodes, int Components, class Scalar, class Slot>
__attribute__((noinline)) KOKKOS_FUNCTION void add_dense_rows(const StoredInputs<Scalar>& inputs,
                                                              const RowTask& task, int component,
                                                              const KernelView<Slot>& all_slots,
                                                              const MatrixRow<Scalar>& row) {
  constexpr Index line = 64 / sizeof(Scalar);
  const Index nodes = Nodes > 0 ? Nodes : inputs.local_columns.nodes;
  const Index size = nodes * Components;
  // Element rows come in an order that the hardware cannot guess, so they are asked for ahead. On a
  // Zen 3 core, a third of these distances is up to 14% slower.
  const Index rows_ahead = size > 2 * line ? 12 : 96;
  const int count = static_cast<int>(task.count);
  const auto positions = inputs.positions.part(task.begin, count);
  const auto later = inputs.positions.part(
      min(task.begin + rows_ahead, inputs.positions.extent(0) - count), count);
  const auto matrices = tail(inputs.source, inputs.dense_column(component, 0));
  const auto sums = row.values;
  const Index stride = Components == 1 ? 1 : Components + inputs.slot_gap();
  for (int k = 0; k < count; ++k) {
    // A row of another batch would be at an unmapped address, which is slow to ask for.
    const Index ahead = min(inputs.dense_row(later(k)), matrices.size());
    for (Index j = 0; j < size; j += line) prefetch(matrices, ahead + j);
    if (Nodes == 0 || line % size != 0) prefetch(matrices, ahead + size - 1);

    const auto source = matrices.part(inputs.dense_row(positions(k)), size);
    const auto slots = all_slots.part(k * nodes, nodes);
    const auto add = [&](Index j, Index slot) {
      // With all loads before the first store, the components share a SIMD register.
      Scalar own[Components];
      for (int c = 0; c < Components; ++c)
        own[c] = sums(slot * stride + c) + source(j * Components + c);
      for (int c = 0; c < Components; ++c) sums(slot * stride + c) = own[c];
    };
    Index j = 0;
    for (; j + 4 <= nodes; j += 4) {
      const Index slot[] = {slots(j), slots(j + 1), slots(j + 2), slots(j + 3)};
      add(j, slot[0]);
      add(j + 1, slot[1]);
      add(j + 2, slot[2]);
      add(j + 3, slot[3]);
    }
    for (; j < nodes; ++j) add(j, slots(j));
  }
}

/// `Components` is 0 for inputs that are not dense.
template <int Nodes, int Components, class Exec, class Inputs>
void launch_threads(const Exec& exec, const Machine& machine, const Inputs& inputs) {
  using Value = typename Inputs::value_type;
  const auto shape = TeamShape::of<Exec>(machine, inputs.tasks.extent(0), 1);
  launch_for<Inputs::is_stored>(
      "tenon::fill", shape.policy(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        Worker<Exec>(team, shape).for_each_item([&](Index item, bool active) {
          if (!active) return;
          const RowTask task = inputs.tasks(item);
          for (int component = 0; component < inputs.row_dofs.components.count; ++component) {
            const MatrixRow<Value> row = inputs.row(task, component);
            // In block CSR, the first component's values span those of the others.
            if (!row.continues && (component == 0 || inputs.block_size == 1)) {
              for (Index i = 0; i < row.values.extent(0); ++i) row.values(i) = Value{};
            }
            inputs.slots.from(task.first_byte(), [&](const auto& slots) {
              if constexpr (Components > 0) {
                if (task.skips == 0)
                  return add_dense_rows<Nodes, Components>(inputs, task, component, slots, row);
              }
              add_any_rows(inputs, task, component, slots, row);
            });
          }
        });
      });
}

template <class Exec, class Scalar, class Accessor>
void fill_by_threads(const Exec& exec, const Machine& machine,
                     const AccessorInputs<Scalar, Accessor>& inputs) {
  launch_threads<0, 0>(exec, machine, inputs);
}

template <class Exec, class Scalar>
void fill_by_threads(const Exec& exec, const Machine& machine, const StoredInputs<Scalar>& inputs) {
  const DofLayout columns = inputs.local_columns;
  const int components = columns.components.count;
  if (!inputs.is_dense() || components > 3 || (components > 1 && !columns.interleaved())) {
    return launch_threads<0, 0>(exec, machine, inputs);
  }
  if (components == 3 && columns.nodes == 4) return launch_threads<4, 3>(exec, machine, inputs);
  if (components == 3) return launch_threads<0, 3>(exec, machine, inputs);
  if (components == 2) return launch_threads<0, 2>(exec, machine, inputs);
  switch (columns.nodes) {
    case 3:
      return launch_threads<3, 1>(exec, machine, inputs);
    case 4:
      return launch_threads<4, 1>(exec, machine, inputs);
    case 8:
      return launch_threads<8, 1>(exec, machine, inputs);
    case 10:
      return launch_threads<10, 1>(exec, machine, inputs);
    default:
      return launch_threads<0, 1>(exec, machine, inputs);
  }
}

}  // namespace tenon::detail
