#pragma once

#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/restriction/detail/dof_layout.hpp>

namespace tenon::detail {

/// The columns of an element matrix that one lane sums side by side. Bases are padded to a multiple
/// of it, so there is no remainder loop, which would round differently with FMA.
inline constexpr int tile_width = 8;

/// One block of cells with its quadrature rule and bases.
struct BlockTables {
  CellBlock cells;
  DofLayout dofs;
  Array<double*> weights;
  /// Both are (point, term, function).
  Array<double***> geometry_basis;
  Array<double***> basis;
};

/// A form at the quadrature points of consecutive cells, in reference coordinates and with the
/// weights: (cell, point, test component × terms + test term, the same for the trial function).
struct PointTensors {
  KernelView<double, 4> values;
  Index first_cell = 0;
  /// The basis terms that the form uses: the value, or the derivatives.
  int first_term = 0;
  int terms = 1;
  /// Otherwise the tensor has one component, which acts on each component alone.
  bool couples_components = false;
};

/// Contracts the tensors with the basis on both sides, into those cells' `matrices`.
void contract(const DefaultExec& exec, const BlockTables& tables, const PointTensors& tensors,
              const KernelView<double, 3>& matrices);

}  // namespace tenon::detail
