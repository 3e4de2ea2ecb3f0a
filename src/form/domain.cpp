#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/form/detail/domain.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {
namespace {

/// Sets `by_cell` to `value` at the listed cells.
void paint(const KernelView<const int>& members, int value, const KernelView<int>& by_cell) {
  launch_for(
      "tenon::form::paint_cells", range(DefaultExec(), members.size()),
      KOKKOS_LAMBDA(Index i) { by_cell(members(i)) = value; });
}

/// From the mesh's order of one block's cells to the space's.
Array<int*> in_space_order(const Space& space, std::size_t block, const Array<int*>& array) {
  auto result = allocate<int*>(DefaultExec(), array.label(), array.size());
  const KernelView order = data_of(space).cell_order[block];
  const KernelView from = array;
  const KernelView to = result;
  launch_for(
      "tenon::form::reorder_cells", range(DefaultExec(), to.size()),
      KOKKOS_LAMBDA(Index i) { to(i) = from(order(i)); });
  fence(DefaultExec(), "tenon::form::reorder_cells");
  return result;
}

Piece cells_of(const Space& space, int block, const Indices& members) {
  const auto marks =
      zeros<int*>(DefaultExec(), "tenon::form::members", space.cells()[block].size());
  paint(members, 1, marks);
  const auto ordered = in_space_order(space, block, marks);
  const KernelView chosen = ordered;
  const auto cells = list_where(
      DefaultExec(), chosen.size(), KOKKOS_LAMBDA(Index i) { return chosen(i) != 0; });
  return {block, static_cast<Index>(cells.size()), cells};
}

/// Where a group's facet lies.
struct Side {
  int block = -1;
  int cell = 0;
  /// A bit for each of the cell's vertices that it has.
  unsigned vertices = 0;
};

/// The normal that a facet's vertex order gives: by the right hand for a face, and to the right for
/// an edge, seen from the side that `up` points to.
KOKKOS_INLINE_FUNCTION Vec3 file_normal(const Vec3 (&corner)[3], int vertices, const Vec3& up) {
  if (vertices == 1) return {{1, 0, 0}};
  return cross(corner[1] - corner[0], vertices > 2 ? corner[2] - corner[0] : up);
}

/// Without `z_is_up`, a surface's cells say by their vertex order which side is up.
std::vector<Side> find_sides(const Space& space, const CellBlock& facets, bool z_is_up) {
  const DefaultExec exec;
  const auto array = allocate<Side*>(exec, "tenon::form::sides", facets.size());
  const KernelView sides = array;
  const KernelView nodes = facets.nodes;
  const KernelView<const double, 2> coordinates = space.mesh().coordinates();
  const RestrictionView map(data_of(data_of(space).topology.vertices));
  const int vertices = num_vertices(facets.type);
  launch_for(
      "tenon::form::find_sides", range(exec, facets.size()), KOKKOS_LAMBDA(Index f) {
        VertexSet set{vertices};
        for (int v = 0; v < vertices; ++v) set.nodes[v] = nodes(f, v);
        Vec3 corner[3];
        for (int v = 0; v < min(vertices, 3); ++v)
          corner[v] = position_of(coordinates, nodes(f, v));
        Side side;
        find_holder(map, set, [&](const Holder& holder) {
          side = {holder.block, holder.element, holder.bits(set)};
          const BlockShape& shape = map.blocks(holder.block);
          Vec3 inward;
          Vec3 first[3];
          for (int v = 0; v < shape.nodes_per_element; ++v) {
            const Vec3 offset =
                position_of(coordinates, map.nodes(shape.position(holder.element, v))) - corner[0];
            if (v < 3) first[v] = offset;
            inward += (side.vertices >> v & 1U) != 0
                          ? -offset / vertices
                          : offset / (shape.nodes_per_element - vertices);
          }
          const Vec3 up =
              z_is_up ? Vec3{{0, 0, 1}} : cross(first[1] - first[0], first[2] - first[0]);
          return dot(file_normal(corner, vertices, up), inward) < 0;
        });
        sides(f) = side;
      });
  return to_host(exec, array);
}

/// For each of a cell's facets, a bit for each of its vertices.
std::vector<unsigned> facet_bits(CellType type) {
  std::vector<unsigned> all;
  for (const SubCell& facet : facets(type)) all.push_back(vertex_bits(type, facet));
  return all;
}

std::vector<Piece> facets_of(const Space& space, const Group& group) {
  const DefaultExec exec;
  std::vector<std::vector<unsigned>> known;
  for (const CellBlock& cells : space.cells()) known.push_back(facet_bits(cells.type));
  // For each block: (cell, facet).
  std::vector<std::vector<std::pair<int, int>>> found(known.size());
  const bool z_is_up = group.dim == 1 && has_constant_z(space.mesh());
  for (const CellBlock& elements : group.elements) {
    Index element = 0;
    for (const Side& side : find_sides(space, elements, z_is_up)) {
      const auto& own = known[std::max(side.block, 0)];
      const auto facet = std::find(own.begin(), own.end(), side.vertices);
      if (facet == own.end()) {
        fail(space.mesh().source(), ": element ", entry_on_host(exec, elements.numbers, element),
             " of group ", describe(group), " is not a facet of any cell; embed it in the mesh");
      }
      found[side.block].emplace_back(side.cell, static_cast<int>(facet - own.begin()));
      ++element;
    }
  }
  std::vector<Piece> pieces;
  for (int b = 0; b < std::ssize(found); ++b) {
    std::sort(found[b].begin(), found[b].end());
    int first = 0;
    for (const auto& alike : by_type(facets(space.cells()[b].type))) {
      std::vector<int> cells;
      std::vector<int> variants;
      for (const auto& [cell, facet] : found[b]) {
        if (facet < first || facet >= first + std::ssize(alike)) continue;
        cells.push_back(cell);
        variants.push_back(facet - first);
      }
      pieces.push_back({b, std::ssize(cells),
                        to_device<int*>(exec, "tenon::form::cells", cells, cells.size()),
                        to_device<int*>(exec, "tenon::form::facets", variants, variants.size()),
                        alike.front().type});
      first += static_cast<int>(alike.size());
    }
  }
  return pieces;
}

}  // namespace

Domain all_cells(const Space& space) {
  Domain domain;
  for (const CellBlock& block : space.cells())
    domain.pieces.push_back({static_cast<int>(domain.pieces.size()), block.size()});
  return domain;
}

Domain domain_of(const Space& space, const Group& group) {
  const int dim = space.mesh().dim();
  if (group.dim == dim - 1) return {facets_of(space, group), true, group.number};
  if (group.dim != dim) {
    fail(space.mesh().source(), ": the group ", describe(group), " has dimension ", group.dim,
         "; an integral needs cells or facets, of dimension ", dim, " or ", dim - 1);
  }
  Domain domain{{}, false, group.number};
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    domain.pieces.push_back(
        cells_of(space, b, b < std::ssize(group.cells) ? group.cells[b] : Indices()));
  }
  return domain;
}

std::vector<Array<int*>> first_groups(const Space& space) {
  std::vector<Array<int*>> all;
  const auto& groups = space.mesh().groups();
  for (std::size_t b = 0; b < space.cells().size(); ++b) {
    const auto numbers = zeros<int*>(DefaultExec(), "tenon::form::groups", space.cells()[b].size());
    // NOLINTNEXTLINE(modernize-loop-convert): clang 14 cannot compile std::views::reverse.
    for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
      if (b < group->cells.size()) paint(group->cells[b], group->number, numbers);
    }
    all.push_back(in_space_order(space, b, numbers));
  }
  return all;
}

}  // namespace tenon::detail
