// The fill as a GPU wants it: a group of lanes sums one row in scratch and writes it once.
#pragma once

#include <tenon/sparse/detail/lane_row.hpp>

namespace tenon::detail {

/// The scratch for a row of `length` entries. An odd length staggers the groups over the banks.
template <class Scalar>
Index fill_scratch_bytes(Index length) {
  return (length | 1) * Index{sizeof(Scalar)};
}

/// Whether a class is summed in level-0 scratch. Longer rows are summed in place.
template <class Scalar>
bool fill_fits_scratch(const Machine& machine, Index longest) {
  return fill_scratch_bytes<Scalar>(longest) <= machine.scratch_bytes;
}

/// The teams after those of the rows sum the vector.
template <bool WithVector, class Exec, class Inputs>
KOKKOS_FORCEINLINE_FUNCTION bool did_side_item(const Worker<Exec>& worker, const Inputs& inputs) {
  if constexpr (WithVector) {
    if (!worker.takes_side_items()) return false;
    worker.for_side_item(inputs.vector);
  }
  return WithVector;
}

template <class Variant, bool WithVector, class Exec, class Inputs>
void launch_rows(const Exec& exec, const Machine& machine, const Inputs& inputs, int lanes,
                 Index longest) {
  using Value = typename Inputs::value_type;
  const int components = inputs.row_dofs.components.count;
  const Divisor by_components(components);
  auto shape = TeamShape::of<Exec>(machine, inputs.tasks.extent(0) * components, lanes,
                                   Variant::in_scratch ? fill_scratch_bytes<Value>(longest) : 0);
  // With many rows to a wave, further rounds push neighbouring rows apart in time, and the memory
  // that they share out of the cache. On an H100 they cost tet P1 a third.
  constexpr int many_rows = 4;
  if (shape.groups_per_wave >= many_rows) shape.rounds = 1;
  if constexpr (WithVector) shape.add_side_items(inputs.vector.size());
  launch_for<Inputs::is_stored>(
      Variant::in_scratch ? "tenon::fill" : "tenon::fill::in_place",
      shape.template policy<Variant::resident_lanes>(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        if (did_side_item<WithVector>(worker, inputs)) return;
        const auto scratch = Variant::in_scratch
                                 ? worker.template scratch<Value>("tenon::fill::row")
                                 : KernelView<Value>();
        const LaneColumns<Variant::width> columns(inputs.local_columns, worker.lanes().rank,
                                                  shape.lanes);
        worker.for_each_item([&](int item, bool active) {
          const int t = active ? item / by_components : 0;
          RowTask task = inputs.tasks(t);
          if (!active) task.count = 0;
          fill_row<Variant>(worker.lanes(), inputs, task, active ? item - t * components : 0,
                            columns, scratch);
        });
      });
}

/// With small elements the vector shares the launch, which is much of what a workset costs.
/// That has a kernel of its own, since the code for it slows a fill by 4% on an H100.
template <class Variant, class Exec, class Inputs>
void launch_fill(const Exec& exec, const Machine& machine, const Inputs& inputs, int lanes,
                 Index longest) {
  if constexpr (Inputs::is_stored && Variant::width == 1) {
    if (inputs.vector.size() > 0)
      return launch_rows<Variant, true>(exec, machine, inputs, lanes, longest);
  } else if constexpr (Inputs::is_stored) {
    sum_in_registers(exec, machine, inputs.vector);
  }
  launch_rows<Variant, false>(exec, machine, inputs, lanes, longest);
}

/// How many entries each lane keeps in flight. On an H100, one column a lane is fastest for element
/// rows of 4 to 10 entries, two for 27, and four for 64.
template <class Slot, FillTarget Target, class Exec, class Inputs>
void fill_dense(const Exec& exec, const Machine& machine, const Inputs& inputs, Index longest) {
  const int columns = inputs.local_columns.size();
  if (columns > machine.wave_width) {
    // With registers for all that it loads, hex Q3 and Q4 take 5% less.
    return launch_fill<FillVariant<2, 4, Slot, Target, 896>>(exec, machine, inputs,
                                                             divide_up(columns, 4), longest);
  }
  if (2 * columns > machine.wave_width)
    return launch_fill<FillVariant<4, 2, Slot, Target>>(exec, machine, inputs,
                                                        divide_up(columns, 2), longest);
  if constexpr (sizeof(Slot) == 1 && Target == FillTarget::csr) {
    // Fewer turns save tet P1, with 24 elements at a node, 5%.
    constexpr Index many_elements = 16;
    if (inputs.positions.size() >= many_elements * inputs.row_dofs.nodes)
      return launch_fill<FillVariant<12, 1, Slot, Target, 768>>(exec, machine, inputs, columns,
                                                                longest);
  }
  launch_fill<FillVariant<8, 1, Slot, Target>>(exec, machine, inputs, columns, longest);
}

/// `longest` counts a row's entries. With `repeats`, one lane takes all of a row.
template <class Exec, class Inputs>
void fill_by_lanes(const Exec& exec, const Machine& machine, const Inputs& inputs, Index longest,
                   bool repeats) {
  const int columns = inputs.local_columns.size();
  const int lanes = repeats ? 1 : min(columns, machine.wave_width);
  if (!fill_fits_scratch<typename Inputs::value_type>(machine, longest)) {
    return launch_fill<FillVariant<1, 4, void, FillTarget::in_place>>(exec, machine, inputs, lanes,
                                                                      longest);
  }
  if constexpr (Inputs::is_stored) {
    if (inputs.is_dense() && !repeats && columns <= 4 * lanes) {
      if (inputs.slots.bytes() == 1 && inputs.block_size == 1)
        return fill_dense<std::uint8_t, FillTarget::csr>(exec, machine, inputs, longest);
      if (inputs.slots.bytes() == 1)
        return fill_dense<std::uint8_t, FillTarget::any>(exec, machine, inputs, longest);
      if (inputs.slots.bytes() == 2 && inputs.block_size == 1)
        return fill_dense<std::uint16_t, FillTarget::csr>(exec, machine, inputs, longest);
    }
  }
  if (columns == lanes) {
    launch_fill<FillVariant<4, 1, void>>(exec, machine, inputs, lanes, longest);
  } else {
    launch_fill<FillVariant<1, 4, void>>(exec, machine, inputs, lanes, longest);
  }
}

}  // namespace tenon::detail
