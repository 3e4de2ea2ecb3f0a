// Turns a mesh group into the cells, or the pairs of cell and local facet, to integrate over.
#include <map>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/form/detail/domain.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {
namespace {

/// Where a group's facet lies.
struct Side {
  int block = -1;
  int cell = 0;
  /// A bit for each of the cell's vertices that it has.
  unsigned vertices = 0;
};

/// Without `z_is_up`, a surface's cells say by their vertex order which side is up.
std::vector<Side> find_sides(const Space& space, const CellBlock& facets, bool z_is_up) {
  const DefaultExec exec;
  const auto array = allocate<Side*>(exec, "tenon::form::sides", facets.size());
  const KernelView sides = array;
  const KernelView nodes = facets.nodes;
  const KernelView<const double, 2> x = space.mesh().coordinates();
  const RestrictionView map = space.topology().vertices.view();
  const int vertices = num_vertices(facets.type);
  launch_for(
      "tenon::form::find_sides", range(exec, facets.size()), KOKKOS_LAMBDA(Index f) {
        VertexSet set{vertices};
        for (int v = 0; v < vertices; ++v) set.nodes[v] = nodes(f, v);
        const auto corner = vec_of([&](int v) { return position_of(x, nodes(f, v % vertices)); });
        Side side;
        find_holder(map, set, [&](const Holder& holder) {
          side = {holder.block, holder.element, holder.bits(set)};
          const BlockShape& shape = map.blocks(holder.block);
          Vec3 inward;
          Vec3 first[3];
          for (int v = 0; v < shape.nodes_per_element; ++v) {
            const Vec3 offset =
                position_of(x, map.nodes(shape.position(holder.element, v))) - corner[0];
            if (v < 3) first[v] = offset;
            inward += (side.vertices >> v & 1U) != 0
                          ? -offset / vertices
                          : offset / (shape.nodes_per_element - vertices);
          }
          const Vec3 up =
              z_is_up ? Vec3{{0, 0, 1}} : cross(first[1] - first[0], first[2] - first[0]);
          // The file's normal is by the right hand for a face, and to the right for an edge.
          const Vec3 normal =
              cross(corner[1] - corner[0], vertices > 2 ? corner[2] - corner[0] : up);
          return (vertices == 1 ? inward[0] : dot(normal, inward)) < 0;
        });
        sides(f) = side;
      });
  return to_host(exec, array);
}

/// It has a subdomain for each block, and each type of its facets.
std::vector<Subdomain> facets_of(const Space& space, const Group& group, bool z_is_up) {
  const DefaultExec exec;
  std::vector<Subdomain> subdomains;
  // By (block, a facet's vertices): (subdomain, variant).
  std::map<std::pair<int, unsigned>, std::pair<std::size_t, int>> known;
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    for (const auto& alike : by_type(facets(space.cells()[b].type))) {
      for (int v = 0; v < std::ssize(alike); ++v)
        known[{b, vertex_bits(space.cells()[b].type, alike[v])}] = {subdomains.size(), v};
      subdomains.push_back({.block = b, .facet = alike.front().type});
    }
  }
  // For each subdomain: (cell, variant).
  std::vector<std::vector<std::pair<int, int>>> found(subdomains.size());
  for (const CellBlock& elements : group.elements) {
    const std::vector<Side> sides = find_sides(space, elements, z_is_up);
    for (Index k = 0; k < std::ssize(sides); ++k) {
      const auto place = known.find({sides[k].block, sides[k].vertices});
      if (place == known.end()) {
        fail(space.mesh().source(), ": element ", entry_on_host(exec, elements.numbers, k),
             " of group ", describe(group), " is not a facet of any cell; embed it in the mesh");
      }
      found[place->second.first].emplace_back(sides[k].cell, place->second.second);
    }
  }
  for (std::size_t k = 0; k < subdomains.size(); ++k) {
    std::sort(found[k].begin(), found[k].end());
    std::vector<int> lists[2];
    for (const auto& [cell, variant] : found[k]) {
      lists[0].push_back(cell);
      lists[1].push_back(variant);
    }
    subdomains[k].size = std::ssize(found[k]);
    subdomains[k].cells = to_device<int*>(exec, "tenon::form::cells", lists[0], subdomains[k].size);
    subdomains[k].variants =
        to_device<int*>(exec, "tenon::form::facets", lists[1], subdomains[k].size);
  }
  return subdomains;
}

}  // namespace

Domain all_cells(const Space& space) {
  Domain domain;
  for (const CellBlock& block : space.cells())
    domain.subdomains.push_back({static_cast<int>(domain.subdomains.size()), block.size()});
  return domain;
}

Array<int*> first_group(const Space& space, int block, std::span<const Group> groups, int none) {
  const DefaultExec exec;
  const KernelView order = space.cell_order()[block];
  const auto painted = allocate<int*>(exec, "tenon::form::groups", order.size());
  auto ordered = allocate<int*>(exec, "tenon::form::groups", order.size());
  const KernelView from = painted;
  const KernelView to = ordered;
  Kokkos::deep_copy(exec, painted, none);
  for (Index k = std::ssize(groups) - 1; k >= 0; --k) {
    if (block >= std::ssize(groups[k].cells)) continue;
    const KernelView members = groups[k].cells[block];
    const int number = groups[k].number;
    launch_for(
        "tenon::form::paint_cells", range(exec, members.size()),
        KOKKOS_LAMBDA(Index i) { from(members(i)) = number; });
  }
  launch_for(
      "tenon::form::reorder_cells", range(exec, to.size()),
      KOKKOS_LAMBDA(Index i) { to(i) = from(order(i)); });
  fence(exec, "tenon::form::reorder_cells");
  return ordered;
}

Domain domain_of(const Space& space, const Group& group, bool is_flat) {
  const int dim = space.mesh().dim();
  if (group.dim == dim - 1) return {facets_of(space, group, is_flat), true, group.number};
  if (group.dim != dim) {
    fail(space.mesh().source(), ": the group ", describe(group), " has dimension ", group.dim,
         "; an integral needs cells or facets, of dimension ", dim, " or ", dim - 1);
  }
  Domain domain{{}, false, group.number};
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    const int none = ~group.number;
    const auto array = first_group(space, b, {&group, 1}, none);
    const KernelView numbers = array;
    const auto cells = list_where(
        DefaultExec(), numbers.size(), KOKKOS_LAMBDA(Index i) { return numbers(i) != none; });
    domain.subdomains.push_back({b, std::ssize(cells), cells});
  }
  return domain;
}

}  // namespace tenon::detail
