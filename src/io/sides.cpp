// From a side's corners to its nodes, and from a facet's vertices to its cell.
#include <algorithm>
#include <numeric>
#include <tenon/io/detail/sides.hpp>

namespace tenon::detail {

int way_round(std::span<const int> vertices) {
  if (vertices.size() < 3) return vertices.front();
  const auto lowest = std::min_element(vertices.begin(), vertices.end());
  return lowest + 1 == vertices.end() ? vertices.front() : lowest[1];
}

CellSide side_of(CellType type, int order, int nodes, const SubCell& facet) {
  const std::vector<int> own = facet_nodes(type, facet, order, nodes);
  std::vector<int> in_order(own.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  return {{facet.type, order, in_order}, own};
}

SubCell facet_through(CellType type, std::span<const int> corners) {
  using enum CellType;
  constexpr std::array by_corners{point, line, triangle, quadrilateral};
  SubCell facet{by_corners.at(corners.size() - 1), {}};
  const std::vector<LatticePoint> points = lattice(type, 1);
  for (const int corner : corners) facet.vertices.push_back(points[vtk_corners(type)[corner]]);
  if (facet.type == quadrilateral) std::swap(facet.vertices[2], facet.vertices[3]);
  return facet;
}

SideKey side_key(std::span<const int> vertices) {
  SideKey key{-1, -1, -1, -1};
  for (std::size_t v = 0; v < vertices.size(); ++v) key.at(v) = vertices[v];
  std::sort(key.begin(), key.end());
  return key;
}

SideIndex::Use SideIndex::add(const Use& use, std::span<const int> vertices) {
  const int way = way_round(vertices);
  Uses& uses = uses_.try_emplace(side_key(vertices), Uses{use, way}).first->second;
  if (way != uses.way && !uses.opposite) uses.opposite = use;
  return uses.first;
}

std::optional<SideIndex::Use> SideIndex::find(std::span<const int> vertices) const {
  const auto found = uses_.find(side_key(vertices));
  if (found == uses_.end()) return std::nullopt;
  const Uses& uses = found->second;
  return way_round(vertices) == uses.way ? uses.first : uses.opposite.value_or(uses.first);
}

}  // namespace tenon::detail
