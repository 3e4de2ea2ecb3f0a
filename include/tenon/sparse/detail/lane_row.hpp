// How a group of lanes sums one row.
//
// Memory latency bounds it, so each lane loads `depth` × `width` entries before it adds any:
// `width` columns from each of `depth` element rows. The additions still come in element order.
#pragma once

#include <tenon/sparse/detail/fill_inputs.hpp>

namespace tenon::detail {

enum class FillTarget {
  csr,       ///< Rows of CSR, summed in scratch.
  any,       ///< Rows of either format, summed in scratch.
  in_place,  ///< Rows of either format that scratch cannot hold.
};

/// What one fill kernel is compiled for. With a `Slot` type it takes dense inputs of that slot
/// width alone, with 32-bit addressing and no signs; with `void` it takes any inputs.
/// `ResidentLanes` lanes should fit one core of a GPU.
template <int Depth, int Width, class SlotType, FillTarget Target = FillTarget::any,
          unsigned ResidentLanes = latency_hiding_lanes>
struct FillVariant {
  using Slot = SlotType;
  static constexpr int depth = Depth;
  static constexpr int width = Width;
  static constexpr bool dense = !std::is_void_v<Slot>;
  static constexpr bool in_scratch = Target != FillTarget::in_place;
  static constexpr bool may_be_blocks = Target != FillTarget::csr;
  static constexpr unsigned resident_lanes = ResidentLanes;
  /// Whether a row that is continued can be loaded several entries at a time.
  static constexpr bool has_spare_registers = Width == 1 && Depth <= 4;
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

/// The entries that one lane has loaded and not yet added. Nothing looks at them before they are
/// added: a GPU stops at the first use of a load, and would not start those that follow it.
template <class Variant, class Scalar>
struct Loaded {
  Scalar value[Variant::depth][Variant::width];
  unsigned slot[Variant::depth][Variant::width];
  /// The element rows that the task has left. Past the last, a lane loads that one again. It comes
  /// from the cache, and needs no branch.
  int rows;

  /// Calls `body(d, w)` for each entry.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(const Body& body) {
    TENON_UNROLL
    for (int d = 0; d < Variant::depth; ++d) {
      TENON_UNROLL
      for (int w = 0; w < Variant::width; ++w) body(d, w);
    }
  }

  /// Whether an entry is there, and not skipped. A skipped one's slot is the row's length.
  KOKKOS_FORCEINLINE_FUNCTION bool counts(int d, int w, const LaneColumns<Variant::width>& own,
                                          int row_nodes) const {
    return d < rows && own.exists[w] && slot[d][w] < static_cast<unsigned>(row_nodes);
  }

  /// Loads from the task's element rows `first` onward. Each kind of load has its own loop, so that
  /// all of a kind are in flight together.
  template <class Inputs>
  KOKKOS_FORCEINLINE_FUNCTION Loaded(const Inputs& inputs, const RowTask& task, int component,
                                     int first, const LaneColumns<Variant::width>& own)
      : rows(static_cast<int>(task.count) - first) {
    const auto row = [&](int d) { return static_cast<unsigned>(max(first + min(d, rows - 1), 0)); };
    int position[Variant::depth];
    TENON_UNROLL
    for (int d = 0; d < Variant::depth; ++d) position[d] = inputs.positions(task.begin + row(d));

    const auto load_slots = [&](const auto& slots) {
      for_each([&](int d, int w) {
        slot[d][w] = slots(row(d) * inputs.local_columns.nodes + own.node[w]);
      });
    };
    if constexpr (Variant::dense) {
      load_slots(inputs.slots.template as<typename Variant::Slot>(task.first_byte()));
      for_each([&](int d, int w) {
        value[d][w] = inputs.source(inputs.dense_row(position[d]) +
                                    inputs.dense_column(component, own.column[w]));
      });
    } else {
      inputs.slots.from(task.first_byte(), load_slots);
      // A user's accessor may be invalid at a skipped column.
      const int row_nodes = Inputs::is_stored ? 0 : inputs.row(task, component).places.nodes;
      for_each([&](int d, int w) {
        const bool wanted = Inputs::is_stored || counts(d, w, own, row_nodes);
        value[d][w] = wanted
                          ? inputs.entry(inputs.source_row(position[d], component), own.column[w])
                          : Scalar{};
      });
      if (!inputs.has_signs()) return;
      for_each([&](int d, int w) {
        if (inputs.negated(position[d], own.node[w])) value[d][w] = -value[d][w];
      });
    }
  }
};

/// Sums one row, in `scratch` or in place. `own` are this lane's columns in the first panel.
template <class Variant, class Exec, class Inputs, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void fill_row(const Lanes<Exec>& lanes, const Inputs& inputs,
                                          const RowTask& task, int component,
                                          LaneColumns<Variant::width> own,
                                          const KernelView<Scalar>& scratch) {
  // These come first, so that they do not wait for the row's length.
  Loaded<Variant, Scalar> loaded(inputs, task, component, 0, own);

  const MatrixRow<Scalar> row = inputs.template row<Variant::may_be_blocks>(task, component);
  const int entries =
      Variant::may_be_blocks ? row.places.size() : static_cast<int>(row.values.size());
  const int length = task.count > 0 ? entries : 0;
  const KernelView<Scalar> sums = Variant::in_scratch ? scratch : row.values;
  const auto stored = [&](int i) -> Scalar& {
    return row.values(
        Variant::may_be_blocks ? i + i / inputs.by_column_components * inputs.slot_gap() : i);
  };
  if (!row.continues) {
    lanes.share(length, [&](int i) { (Variant::in_scratch ? sums(i) : stored(i)) = Scalar{}; });
  } else if (Variant::in_scratch && Variant::has_spare_registers) {
    lanes.share(length, stored, [&](int i, const Scalar& value) { sums(i) = value; });
  } else if (Variant::in_scratch) {
    lanes.share(length, [&](int i) { sums(i) = stored(i); });
  }
  lanes.sync();

  const int most = lanes.wave_max(static_cast<int>(task.count));
  const int node_stride =
      inputs.local_columns.node_stride() + (Variant::in_scratch ? 0 : inputs.slot_gap());
  const int component_stride = row.places.component_stride();
  TENON_NO_UNROLL
  for (int first = 0, panel = 0;;) {
    loaded.for_each([&](int d, int w) {
      if (loaded.counts(d, w, own, row.places.nodes)) {
        const auto slot = static_cast<int>(loaded.slot[d][w]);
        sums(slot * node_stride + own.component[w] * component_stride) += loaded.value[d][w];
      }
      if (w + 1 == Variant::width) lanes.sync();
    });
    if constexpr (Variant::has_panels) {
      panel += Variant::width * lanes.size;
      if (panel >= inputs.local_columns.size()) panel = 0;
      own = {inputs.local_columns, panel + lanes.rank, lanes.size};
    }
    if (panel == 0) first += Variant::depth;
    if (first >= most) break;
    loaded = {inputs, task, component, first, own};
  }
  if (Variant::in_scratch) {
    lanes.share(length, [&](int i) { stored(i) = sums(i); });
    lanes.sync();
  }
}

}  // namespace tenon::detail
