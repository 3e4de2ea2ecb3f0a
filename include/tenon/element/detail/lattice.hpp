// The equally spaced nodes of a reference cell, in integers. They carry both geometry and dofs.
#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// Reference coordinates times the order.
using LatticePoint = std::array<int, 3>;

/// The nodes in Tenon's order: vertices, then each edge's, each face's, and the interior.
std::vector<LatticePoint> lattice(CellType type, int order);

/// The same nodes in reference coordinates.
std::vector<Position> lattice_positions(CellType type, int order);

/// Where `point` stands in `nodes`.
int lattice_index(const std::vector<LatticePoint>& nodes, const LatticePoint& point);

/// A node as a mean of the cell's vertices, with weights that sum to order³. Two cells share a node
/// exactly when they give the same weights to the same vertices, however each is rotated.
std::array<int, max_vertices> vertex_weights(CellType type, int order, const LatticePoint& point);

/// A facet, or a child of a refinement, whose vertices lie on its cell's lattice.
struct SubCell {
  CellType type;
  std::vector<LatticePoint> vertices;
};

/// Vertices are on the lattice of order 1.
std::vector<SubCell> facets(CellType type);

/// The cell halved along each edge. Vertices are on the lattice of order 2.
std::vector<SubCell> children(CellType type);

/// The part's own nodes of one order, as nodes of its cell's lattice of `order` × `vertex_order`.
std::vector<int> nodes_in_cell(CellType type, const SubCell& part, int vertex_order, int order);

}  // namespace tenon::detail
