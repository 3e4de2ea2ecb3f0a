// The equally spaced nodes of a reference cell, in integers. They carry both geometry and dofs.
#pragma once

#include <tenon/element/cell_type.hpp>
#include <vector>

namespace tenon::detail {

/// Reference coordinates times the order.
using LatticePoint = std::array<int, 3>;

/// The nodes in Tenon's order: vertices, then each edge's, each face's, and the interior.
std::vector<LatticePoint> lattice(CellType type, int order);

/// The same nodes in reference coordinates. That of order 0 is the centre.
std::vector<Position> lattice_positions(CellType type, int order);

/// The mean of the vertices.
Position centre_of(CellType type);

/// Where `point` stands in `nodes`.
int lattice_index(const std::vector<LatticePoint>& nodes, const LatticePoint& point);

/// A node as a mean of the cell's vertices, with weights that sum to order³. Two cells share a node
/// exactly when they give the same weights to the same vertices, however each is rotated.
std::array<int, max_vertices> vertex_weights(CellType type, int order, const LatticePoint& point);

/// The nodes of order 2 on the vertices and edges, which are all that a serendipity cell has.
int serendipity_nodes(CellType type);

}  // namespace tenon::detail
