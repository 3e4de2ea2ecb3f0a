// The facets, edges and children of a reference cell.
#pragma once

#include <tenon/element/detail/lattice.hpp>

namespace tenon::detail {

/// A cell whose vertices lie on another's lattice.
struct SubCell {
  CellType type;
  std::vector<LatticePoint> vertices;
};

/// Vertices are on the lattice of order 1. Triangles come before quadrilaterals.
std::vector<SubCell> facets(CellType type);

/// The cell halved along each edge. Vertices are on the lattice of order 2.
std::vector<SubCell> children(CellType type);

/// The vertices, the edges, the faces or the cell itself.
std::vector<SubCell> entities(CellType type, int dim);

/// The same edge or face, with its vertices in each order that a turn or a reflection gives.
std::vector<SubCell> orderings(const SubCell& entity);

/// Each run of parts of one type.
std::vector<std::vector<SubCell>> by_type(const std::vector<SubCell>& parts);

/// The part's own nodes of one order, as nodes of its cell's lattice of `order` × `vertex_order`.
std::vector<int> nodes_in_cell(CellType type, const SubCell& part, int vertex_order, int order);

/// A facet's nodes among those of a cell that has only the first `cell_nodes` of its lattice.
std::vector<int> facet_nodes(CellType type, const SubCell& facet, int order, int cell_nodes);

/// A bit for each of the cell's vertices that the entity has.
unsigned vertex_bits(CellType type, const SubCell& entity);

/// The derivative along one of an entity's own axes, in the cell's coordinates.
Position axis_of(const SubCell& entity, int axis);

/// Where a point of an entity's own reference cell lies in the cell's.
Position in_cell(const SubCell& entity, const Position& point);

/// Its length is the facet's measure over that of the facet's own reference cell.
Position outward_normal(CellType type, const SubCell& facet);

}  // namespace tenon::detail
