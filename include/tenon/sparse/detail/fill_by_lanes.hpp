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

template <class Variant, class Exec, class Job>
void launch_fill(const Exec& exec, const Machine& machine, const Job& job, int lanes,
                 Index longest) {
  using Value = typename Job::value_type;
  const int components = job.row_dofs.components.count;
  const Divisor by_components(components);
  auto shape = TeamShape::of<Exec>(machine, job.tasks.extent(0) * components, lanes,
                                   Variant::in_scratch ? fill_scratch_bytes<Value>(longest) : 0);
  // With many rows to a wave, further rounds push neighbouring rows apart in time, and the memory
  // that they share out of the cache. On an H100 they cost tet P1 a third.
  constexpr int many_rows = 4;
  if (shape.groups_per_wave >= many_rows) shape.rounds = 1;
  launch_for<Job::is_stored>(
      Variant::in_scratch ? "tenon::fill" : "tenon::fill::in_place",
      shape.template policy<latency_hiding_lanes>(exec), KOKKOS_LAMBDA(const Team<Exec>& team) {
        const Worker<Exec> worker(team, shape);
        const auto scratch = Variant::in_scratch
                                 ? worker.template scratch<Value>("tenon::fill::row")
                                 : KernelView<Value>();
        const LaneColumns<Variant::width> columns(job.local_columns, worker.lanes().rank,
                                                  shape.lanes);
        worker.for_each_item([&](int item, bool active) {
          const int t = active ? item / by_components : 0;
          RowTask task = job.tasks(t);
          if (!active) task.count = 0;
          fill_row<Variant>(worker.lanes(), job, task, active ? item - t * components : 0, columns,
                            scratch);
        });
      });
}

/// Each lane keeps 8 entries in flight. On an H100, one column a lane is fastest for element rows
/// of 4 to 10 entries, two for 27, and four for 64.
template <class Slot, class Exec, class Job>
void fill_dense(const Exec& exec, const Machine& machine, const Job& job, Index longest) {
  const int columns = job.local_columns.size();
  if (2 * columns <= machine.wave_width) {
    launch_fill<FillVariant<8, 1, Slot>>(exec, machine, job, columns, longest);
  } else if (columns <= machine.wave_width) {
    launch_fill<FillVariant<4, 2, Slot>>(exec, machine, job, divide_up(columns, 2), longest);
  } else {
    launch_fill<FillVariant<2, 4, Slot>>(exec, machine, job, divide_up(columns, 4), longest);
  }
}

/// `longest` counts a row's entries. With `repeats`, one lane takes all of a row.
template <class Exec, class Job>
void fill_by_lanes(const Exec& exec, const Machine& machine, const Job& job, Index longest,
                   bool repeats) {
  const int columns = job.local_columns.size();
  const int lanes = repeats ? 1 : min(columns, machine.wave_width);
  if (!fill_fits_scratch<typename Job::value_type>(machine, longest)) {
    return launch_fill<FillVariant<1, 4, void, false>>(exec, machine, job, lanes, longest);
  }
  if constexpr (Job::is_stored) {
    if (job.is_dense() && !repeats && columns <= 4 * lanes && job.slots.bytes() <= 2) {
      return job.slots.bytes() == 1 ? fill_dense<std::uint8_t>(exec, machine, job, longest)
                                    : fill_dense<std::uint16_t>(exec, machine, job, longest);
    }
  }
  if (columns == lanes) {
    launch_fill<FillVariant<4, 1, void>>(exec, machine, job, lanes, longest);
  } else {
    launch_fill<FillVariant<1, 4, void>>(exec, machine, job, lanes, longest);
  }
}

}  // namespace tenon::detail
