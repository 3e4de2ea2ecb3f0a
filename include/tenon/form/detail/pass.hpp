// What a kernel is given: all that it must know of one integral on some consecutive items, apart
// from the integrand.
#pragma once

#include <tenon/form/detail/domain.hpp>
#include <tenon/form/detail/kernel_choice.hpp>
#include <tenon/form/detail/rule.hpp>
#include <tenon/form/point.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/parallel/detail/divisor.hpp>

namespace tenon::detail {

/// A space's functions in one block of cells, at the rows of a rule.
struct Basis {
  /// (row, function). With a Piola map, part k of column c is function 3 c + k.
  BasisTable table;
  /// For a Piola map, as in VectorBlock.
  KernelView<const std::int16_t, 2> columns = {};
  Family family = Family::lagrange;
  /// 1 for the outside of an interior facet.
  int side = 0;
  /// Those of one cell.
  DofLayout dofs;

  TENON_INLINE bool is_nodal() const {
    return family == Family::lagrange || family == Family::discontinuous;
  }
  /// Those of a function's value.
  TENON_INLINE int components() const { return is_nodal() ? dofs.components.count : 3; }
};

/// Values to gather: a mesh's coordinates, or a field's dofs. Any other input has no nodes, and a
/// function of the host has `values` by (item, point).
struct Source {
  Basis basis = {};
  /// (cell, node)
  KernelView<const int, 2> nodes = {};
  KernelView<const double> values = {};
  int node_stride = 0;
  int component_stride = 0;
  /// The numbers that are kept for a node, which is 3 for any nodal vector.
  int width = 1;
  /// Where they start among an item's gathered values.
  int first = 0;
  /// What an integrand depends on once it has read the value, or the gradient.
  Reads value_varies = 0;
  Reads gradient_varies = 0;

  TENON_INLINE int size() const { return basis.dofs.nodes; }
  TENON_INLINE bool has(int c) const { return c == 0 || c < basis.dofs.components.count; }
  /// At a node of the whole mesh. A CPU is quicker with wide offsets, and a GPU with narrow ones.
  TENON_INLINE double value(int node, int c) const {
    using Offset = std::conditional_t<runs_on_host<DefaultExec>, Index, int>;
    return values(Offset{node} * node_stride + Offset{c} * component_stride);
  }
  /// The mask tells a compiler that the other bits are constants.
  TENON_INLINE Witness witness(Reads* reads, Reads of_value = 0, Reads of_gradient = 0) const {
    return {reads, of_value | (value_varies & Read::varying),
            of_gradient | (gradient_varies & Read::varying)};
  }
};

/// The cells that the items lie in, or those beyond them.
struct Cells {
  Items items;
  Source coordinates;
  /// (3 row + axis, node): the terms of the geometry's derivative along that axis. Only Piola maps
  /// on cells that are not affine have it.
  BasisTable hessians;
  int vertices = 0;
};

/// How a Point names a cell, and where its data lie.
struct CellLabels {
  /// By cell. Without them, all are in `group`.
  KernelView<const int> groups = {};
  KernelView<const int> order = {};
  int group = 0;
  int first_cell = 0;
  Index first_datum = 0;

  TENON_INLINE int index_of(int cell) const { return first_cell + order(cell); }
};

/// Splits a task's number in two, with no division on the device.
struct Split {
  struct Parts {
    int slow;
    int fast;
  };

  /// The part that varies fastest is below this.
  int size = 1;
  Divisor by = Divisor(size);

  TENON_INLINE Parts operator()(int task) const { return {task / by, task - task / by * size}; }
};

/// How the GPU's driver fills a team. Each item has `pitch` doubles of scratch: its gathered
/// values, the fluxes or tensors at its points, and the planes of a sum factorisation.
struct TeamPlan {
  int threads = 1;
  int items = 1;
  /// The points, and the components of each function, that are in scratch at a time.
  int points = 1;
  int tests = 1;
  int trials = 1;
  int pitch = 0;
  int tensors = 0;
  int point_pitch = 0;
  int block_pitch = 0;
  int planes = 0;
  /// The threads that share one entry of all the team's elements.
  int sharers = 1;
  /// From a task to (rest, item), and from a block to its two components.
  Split by_item = {};
  Split by_trial = {};
  /// From a task of the contraction to (item or sharer, rest), and from the rest to (row, column).
  Split by_task = {};
  Split by_column = {};
  /// From a row or a column to its node and its component, in one order or the other.
  Split test_dofs = {};
  Split trial_dofs = {};
};

struct Pass {
  KernelChoice kernel = {};
  /// The number of items, and of the points of each.
  int items = 0;
  int points = 0;
  int dim = 0;
  bool is_affine = false;
  /// Whether a team keeps the coordinates as modes. It does in whole trilinear hexahedra.
  bool has_modes = false;
  bool has_outside = false;
  Cells sides[2] = {};
  /// The doubles that an item's sources take.
  int gathered = 0;
  /// As in Rule.
  KernelView<const RulePoint> rule = {};
  KernelView<const Vec3> normals = {};
  int nudged_rows = 0;
  CellLabels labels = {};
  Basis test = {};
  Basis trial = {};
  /// For Contraction::reference: (entry of a block, test node, trial node).
  KernelView<const double, 3> integrals = {};
  /// For Contraction::axes.
  Axes axes = {};
  TeamPlan team = {};
  CellReporter faults;
  /// One word, for what the integrand reads beyond `kernel.allowed`.
  KernelView<Reads> surprises = {};
  /// (item, row, column) or, with no contraction, (item, point, entry). It may be empty.
  KernelView<double, 3> out = {};

  /// Passes on what the pointwise stage has learnt in a cell.
  TENON_INLINE void note(int cell, Reads reads) const {
    const Reads surprise = reads & Read::everything & ~kernel.allowed;
    if (surprise != 0 && (surprise & ~surprises(0)) != 0)
      Kokkos::atomic_fetch_or(&surprises(0), surprise);
    if ((reads & Read::not_linear) != 0) faults.report(cell, CellFault::not_linear);
    if ((reads & Read::no_component) != 0) faults.report(cell, CellFault::no_component);
  }
};

/// One point of one item.
struct PassPoint {
  const Pass& pass;
  int item;
  int cell;
  int q;

  TENON_INLINE Point point_at(const Vec3& x, const Vec3& normal, double size, Reads* reads) const {
    const int group = pass.labels.groups.empty() ? pass.labels.group : pass.labels.groups(cell);
    return {x, normal, size, group, pass.labels.index_of(cell), reads};
  }
};

}  // namespace tenon::detail
