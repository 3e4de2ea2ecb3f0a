// The step from a space of higher order to the functions of order 1 on the same cells.
#pragma once

#include "steps.hpp"

namespace tenon::detail::multigrid {

/// The coarse nodes are the fine ones at the cells' vertices, the fixed and the tied ones too.
class OrderOne {
 public:
  OrderOne(const DefaultExec& exec, const Space& space);

  /// By coarse node: the fine one.
  const Array<int*>& vertices() const { return vertices_; }
  /// The prolongator's.
  Graph graph(const DefaultExec& exec) const;
  /// It joins the vertices of each cell.
  Graph coarse_graph(const DefaultExec& exec) const;

  /// Sets the values of P, for a fine level with these roots. Each coarse node gets a unit that
  /// makes its largest entry about 1, and `modes` are converted to those units.
  void set_values(const DefaultExec& exec, const NodeBlocks& lower, const Prolongator& P,
                  const NodeBlocks& modes);

  /// Pᵀ A P for the MatrixFree of a system, with the last P.
  Matrix coarse_matrix(const System& system) const;

 private:
  Space space_;
  Array<int*> vertices_;
  /// By fine node: its coarse one, if it is a vertex.
  Array<int*> coarse_of_;
  /// (block of cells, node, vertex): the vertex's function at that node of a cell.
  Array<double***> weights_;
  Vector units_;
};

}  // namespace tenon::detail::multigrid
