// Operations on whole blocks of elements.
#pragma once

#include <tenon/check/kernel_view.hpp>
#include <tenon/mesh/mesh.hpp>

namespace tenon::detail {

/// The listed elements, in that order.
CellBlock select(const CellBlock& block, const Indices& members);

/// A group's elements, whatever its dimension.
std::vector<CellBlock> elements_of(const Mesh& mesh, const Group& group);

/// "'left' (3@2)": a group's name, and the selector that picks it alone.
std::string describe(const Group& group);

/// "(1, 0, 2.5)"
std::string describe_position(const Coordinates& coordinates, Index node);

/// The facets of a block's elements, in one block for each type. `chosen` is (element, facet), or
/// empty for all.
std::vector<CellBlock> list_facets(const CellBlock& block,
                                   const KernelView<const std::uint8_t, 2>& chosen = {});

/// The elements with from `least` to `most` nodes whose mark is 1.
CellBlock with_marks(const CellBlock& block, const KernelView<const int>& marks, int least,
                     int most);

/// Every facet that belongs to one cell, and is on no seam. A part has those that touch its owned
/// cells.
std::vector<CellBlock> boundary_facets(const Mesh& mesh);

/// The elements that carry a group's dofs. For a node set they are the cells, facets, edges and
/// vertices whose nodes are all in it. A straight edge or facet inside the body is left out if
/// its nodes all lie on facets of the boundary that the set has: it is then a chord.
std::vector<CellBlock> spanned_by(const Mesh& mesh, const Group& group);

/// The same for the node set `points`, given all the cells and the facets of the boundary that
/// touch it. Node numbers are below `nodes`. The whole mesh's cells have `used_nodes`.
std::vector<CellBlock> spanned_among(const std::vector<CellBlock>& cells,
                                     const std::vector<CellBlock>& boundary,
                                     const std::vector<CellBlock>& points, Index nodes,
                                     Index used_nodes);

/// Whether these elements have all the nodes of a node set, but for those that are in no cell.
bool cover(const Mesh& mesh, const std::vector<CellBlock>& blocks, const Group& node_set);

std::vector<CellBlock> upload(const std::vector<ElementList>& lists);

/// The cells in the order of a Morton curve through their centres.
Indices locality_order(const Coordinates& coordinates, const CellBlock& block);

/// That order for each block, as it was when it was first asked for. All copies of a mesh share it.
const std::vector<Indices>& cell_order(const Mesh& mesh);

/// The corners of the box around the nodes of a block.
std::array<Position, 2> bounding_box(const Coordinates& coordinates, const CellBlock& block);

/// Whether a box has no width along `axis`, but for a file's rounding.
inline bool is_constant_along(const std::array<Position, 2>& box, int axis) {
  constexpr double flatness = 1e-10;
  const auto width = [&](int k) { return box[1][k] - box[0][k]; };
  return width(axis) <= flatness * std::max(width(0), width(1));
}

/// Throws unless each seam is a shift: across one that turns, `what` would not match.
void require_shifts(const Mesh& mesh, const char* what);

inline bool is_affine(const CellBlock& block) { return block.order == 1 && is_simplex(block.type); }

}  // namespace tenon::detail
