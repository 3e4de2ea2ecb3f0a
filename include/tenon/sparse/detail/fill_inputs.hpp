// All that a kernel needs to add element matrices to one class of rows.
#pragma once

#include <limits>
#include <tenon/parallel/detail/rounded.hpp>
#include <tenon/restriction/update.hpp>
#include <tenon/sparse/detail/fill_vector.hpp>

namespace tenon::detail {

/// One row of the matrix, as a fill finds it.
template <class Scalar>
struct MatrixRow {
  /// From the row's first value on. In block CSR, the node's other rows lie in between.
  KernelView<Scalar> values;
  /// The number of each (slot, component) among the row's entries.
  DofLayout places;
  /// The sums start from `values`, not from zero.
  bool continues = false;
};

/// Where the entries go. Each kind of inputs adds where they come from: `entry(source_row(...),
/// j)`.
template <class Scalar>
struct FillInputs {
  using value_type = Scalar;

  KernelView<const RowTask> tasks;
  Slots slots;
  KernelView<const int> positions;
  KernelView<const std::int8_t> row_signs;
  KernelView<const std::int8_t> column_signs;
  BlockShape row_block;
  BlockShape column_block;
  DofLayout row_dofs;
  DofLayout local_columns;
  Divisor by_column_components;
  RowMap row_map;
  /// The size of block CSR's blocks, or 1.
  int block_size;
  KernelView<Scalar> values;
  Update update;

  template <class MemorySpace>
  FillInputs(const PlanData<MemorySpace>& plan, const RowClass<MemorySpace>& row_class,
             const KernelView<Scalar>& matrix_values, Update mode)
      : tasks(row_class.tasks),
        slots(plan.slot_words, row_class.slot_bytes),
        positions(plan.rows.positions),
        row_signs(plan.rows.signs),
        column_signs(plan.columns.signs),
        row_block(plan.rows.blocks[row_class.block].from(row_class.first_element)),
        column_block(plan.columns.blocks[row_class.block].from(row_class.first_element)),
        row_dofs(plan.rows.dofs),
        local_columns(plan.columns.local_dofs(row_class.block)),
        by_column_components(local_columns.components.count),
        row_map(plan.row_map),
        block_size(plan.block_size()),
        values(matrix_values),
        update(mode) {}

  /// A kernel that is only for CSR says so, and needs fewer registers.
  template <bool MayBeBlocks = true>
  KOKKOS_FORCEINLINE_FUNCTION MatrixRow<Scalar> row(const RowTask& task, int component) const {
    const bool is_csr = !MayBeBlocks || block_size == 1;
    const RowSpan span = row_map.span(is_csr ? row_dofs.dof(task.node, component) : task.node);
    const bool continues = update == Update::add || task.opens_row == 0;
    if (is_csr) {
      return {values.part(span.begin, span.length),
              {span.length / by_column_components, local_columns.components},
              continues};
    }
    const Index area = Index{block_size} * block_size;
    const int above = span.length > 0 ? component * block_size : 0;
    return {values.part(span.begin * area + above, span.length * area - above),
            {span.length, local_columns.components},
            continues};
  }

  /// The values of other rows that lie between two slots of a row.
  KOKKOS_FORCEINLINE_FUNCTION int slot_gap() const { return block_size * (block_size - 1); }

  KOKKOS_FORCEINLINE_FUNCTION bool has_signs() const {
    return !row_signs.empty() || !column_signs.empty();
  }

  KOKKOS_FORCEINLINE_FUNCTION bool negated(int position, int column_node) const {
    const bool by_row = !row_signs.empty() && row_signs(position) < 0;
    const bool by_column =
        !column_signs.empty() &&
        column_signs(column_block.position(row_block.element(position), column_node)) < 0;
    return by_row != by_column;
  }
};

/// From element matrices in memory.
template <class Scalar>
struct StoredInputs : FillInputs<Scalar> {
  static constexpr bool is_stored = true;
  using FillInputs<Scalar>::row_block;
  using FillInputs<Scalar>::row_dofs;

  /// The element matrices, and the steps through them.
  KernelView<const Scalar> source;
  Index column_step;
  Index component_step;
  Index node_step;
  /// What an element adds beyond its nodes' steps. It is 0 in the fast layout, which saves a
  /// division.
  Index element_gap;
  unsigned dense_step = static_cast<unsigned>(node_step);
  /// Sums that share the launch. There may be none.
  VectorInputs<StoredTerms<Scalar, 2>> vector;

  StoredInputs(const FillInputs<Scalar>& inputs, const StridedView<const Scalar, 3>& matrices,
               const VectorInputs<StoredTerms<Scalar, 2>>& sums)
      : FillInputs<Scalar>(inputs),
        source(memory_of(matrices)),
        column_step(matrices.stride(2)),
        component_step(matrices.stride(1) * local_rows().component_stride()),
        node_step(matrices.stride(1) * local_rows().node_stride()),
        element_gap(matrices.stride(0) - node_step * row_block.nodes_per_element),
        vector(sums) {}

  DofLayout local_rows() const { return {row_block.nodes_per_element, row_dofs.components}; }

  /// Where in `source` the element-matrix row of a position and a component starts.
  KOKKOS_FORCEINLINE_FUNCTION Index source_row(int position, int component) const {
    Index start = (position - row_block.first_position) * node_step + component * component_step;
    if (element_gap != 0) start += row_block.element(position) * element_gap;
    return start;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar entry(Index start, int column) const {
    return source(start + column * column_step);
  }

  /// Whether the element rows are plain runs of memory, evenly spaced, that need no signs.
  bool is_dense() const {
    return column_step == 1 && element_gap == 0 && !this->has_signs() &&
           max(node_step, component_step * row_dofs.components.count) <=
               std::numeric_limits<int>::max();
  }

  /// An entry of dense inputs is at `dense_row(...) + dense_column(...)`, in 32-bit
  /// multiplications.
  KOKKOS_FORCEINLINE_FUNCTION unsigned dense_column(int component, int column) const {
    return static_cast<unsigned>(component * static_cast<int>(component_step) + column);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index dense_row(int position) const {
    return static_cast<Index>(
        std::uint64_t{static_cast<unsigned>(position - row_block.first_position)} * dense_step);
  }
};

struct ElementRow {
  int element;
  int row;
};

/// From a user's `accessor(element, row, column)`.
template <class Scalar, class Accessor>
struct AccessorInputs : FillInputs<Scalar> {
  static constexpr bool is_stored = false;

  Accessor accessor;
  Rounded<Scalar> rounded = {};

  KOKKOS_FORCEINLINE_FUNCTION ElementRow source_row(int position, int component) const {
    const BlockShape& block = this->row_block;
    const DofLayout local_rows{block.nodes_per_element, this->row_dofs.components};
    return {block.element(position), local_rows.dof(block.local_node(position), component)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar entry(ElementRow source, int column) const {
    return rounded(static_cast<Scalar>(accessor(source.element, source.row, column)));
  }
};

}  // namespace tenon::detail
