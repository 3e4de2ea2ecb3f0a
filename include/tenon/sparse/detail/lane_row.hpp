// How a group of lanes sums one row.
//
// Memory latency bounds it, so each lane loads `depth` × `width` entries before it adds any:
// `width` columns from each of `depth` element rows. The additions still come in element order.
#pragma once

#include <tenon/sparse/detail/fill_job.hpp>

namespace tenon::detail {

/// What one fill kernel is compiled for. With a `Slot` type it takes dense jobs of that slot width
/// alone, with 32-bit addressing and no signs; with `void` it takes any job.
template <int Depth, int Width, class SlotType, bool InScratch = true>
struct FillVariant {
  using Slot = SlotType;
  static constexpr int depth = Depth;
  static constexpr int width = Width;
  static constexpr bool dense = !std::is_void_v<Slot>;
  static constexpr bool in_scratch = InScratch;
  /// Only a depth of 1 can take an element row in several panels and still keep the order.
  static constexpr bool has_panels = Depth == 1;
};

/// The columns of the element matrices that one lane takes.
template <int Width>
struct LaneColumns {
  /// A lane that is past the last column reads column 0, and adds nothing.
  bool exists[Width];
  int column[Width];
  int node[Width];
  int component[Width];

  KOKKOS_FORCEINLINE_FUNCTION LaneColumns(const DofLayout& columns, int first, int step) {
    TENON_UNROLL
    for (int w = 0; w < Width; ++w) {
      exists[w] = first + w * step < columns.size();
      column[w] = exists[w] ? first + w * step : 0;
      node[w] = columns.node(column[w]);
      component[w] = columns.component(column[w]);
    }
  }
};

KOKKOS_FORCEINLINE_FUNCTION bool lies_within(int slot, int row_nodes) {
  return static_cast<unsigned>(slot) < static_cast<unsigned>(row_nodes);
}

/// The entries that one lane has loaded and not yet added.
template <class Variant, class Scalar>
struct Loaded {
  Scalar value[Variant::depth][Variant::width];
  /// -1 where there is no entry, and the row's length where it is skipped.
  int slot[Variant::depth][Variant::width];

  /// Calls `body(d, w)` for each entry.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(const Body& body) {
    TENON_UNROLL
    for (int d = 0; d < Variant::depth; ++d) {
      TENON_UNROLL
      for (int w = 0; w < Variant::width; ++w) body(d, w);
    }
  }

  /// Loads from the task's element rows `first` onward. Each kind of load has its own loop, so that
  /// all of a kind are in flight together.
  template <class Job>
  KOKKOS_FORCEINLINE_FUNCTION Loaded(const Job& job, const RowTask& task, int component,
                                     int row_nodes, int first,
                                     const LaneColumns<Variant::width>& own) {
    // Past the last row, a lane loads that row again. It comes from the cache, and needs no branch.
    const int count = static_cast<int>(task.count);
    const auto row = [&](int d) {
      return static_cast<unsigned>(max(min(first + d, count - 1), 0));
    };
    int position[Variant::depth];
    TENON_UNROLL
    for (int d = 0; d < Variant::depth; ++d) position[d] = job.positions(task.begin + row(d));

    const auto load_slots = [&](const auto& slots) {
      for_each([&](int d, int w) {
        const auto loaded = static_cast<int>(slots(row(d) * job.local_columns.nodes + own.node[w]));
        slot[d][w] = first + d < count && own.exists[w] ? loaded : -1;
      });
    };
    if constexpr (Variant::dense) {
      load_slots(job.slots.template as<typename Variant::Slot>(task.first_byte()));
      for_each([&](int d, int w) {
        value[d][w] =
            job.source(job.dense_row(position[d]) + job.dense_column(component, own.column[w]));
      });
    } else {
      job.slots.from(task.first_byte(), load_slots);
      for_each([&](int d, int w) {
        // A user's accessor may be invalid at a skipped column.
        const bool wanted = Job::is_stored || lies_within(slot[d][w], row_nodes);
        value[d][w] =
            wanted ? job.entry(job.source_row(position[d], component), own.column[w]) : Scalar{};
      });
      if (!job.has_signs()) return;
      for_each([&](int d, int w) {
        if (job.negated(position[d], own.node[w])) value[d][w] = -value[d][w];
      });
    }
  }
};

/// Sums one row, in `scratch` or in place. `columns` are this lane's in the first panel.
template <class Variant, class Exec, class Job, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void fill_row(const Lanes<Exec>& lanes, const Job& job,
                                          const RowTask& task, int component,
                                          const LaneColumns<Variant::width>& columns,
                                          const KernelView<Scalar>& scratch) {
  const MatrixRow<Scalar> row = job.row(task, component);
  const int length = task.count > 0 ? static_cast<int>(row.values.extent(0)) : 0;
  const KernelView<Scalar> sums = Variant::in_scratch ? scratch : row.values;
  const int most = lanes.wave_max(static_cast<int>(task.count));
  const int node_stride = job.local_columns.interleaved() ? job.local_columns.components.count : 1;
  const int component_stride = row.places.component_stride();

  const auto add_panel = [&](int first, bool is_start, const LaneColumns<Variant::width>& own) {
    const Loaded<Variant, Scalar> loaded(job, task, component, row.places.nodes, first, own);
    if (is_start) {  // Only now, so that the first loads do not wait for the row's length.
      if (!row.continues) {
        lanes.share(length, [&](int i) { sums(i) = Scalar{}; });
      } else if (Variant::in_scratch) {
        lanes.share(length, [&](int i) { sums(i) = row.values(i); });
      }
      lanes.sync();
    }
    loaded.for_each([&](int d, int w) {
      if (lies_within(loaded.slot[d][w], row.places.nodes)) {
        sums(loaded.slot[d][w] * node_stride + own.component[w] * component_stride) +=
            loaded.value[d][w];
      }
      if (w + 1 == Variant::width) lanes.sync();
    });
  };
  TENON_NO_UNROLL
  for (int first = 0; first < most; first += Variant::depth) {
    if constexpr (Variant::has_panels) {
      for (int panel = 0; panel < job.local_columns.size(); panel += Variant::width * lanes.size) {
        add_panel(first, first == 0 && panel == 0,
                  {job.local_columns, panel + lanes.rank, lanes.size});
      }
    } else {
      add_panel(first, first == 0, columns);
    }
  }
  if (Variant::in_scratch) {
    lanes.share(length, [&](int i) { row.values(i) = sums(i); });
    lanes.sync();
  }
}

}  // namespace tenon::detail
