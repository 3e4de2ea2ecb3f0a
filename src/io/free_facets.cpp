// Counts the elements of each facet.
#include <algorithm>
#include <tenon/io/detail/free_facets.hpp>

namespace tenon::detail {

const std::vector<CellSide>& FreeFacets::facets_of(const MeshBuilder::Added& element) {
  const ElementList& list = *element.list;
  const auto [own, is_new] = facets_.try_emplace(&list);
  const auto nodes = static_cast<int>(element.nodes().size());
  for (const SubCell& facet : is_new ? facets(list.type) : std::vector<SubCell>())
    own->second.push_back(side_of(list.type, list.order, nodes, facet));
  return own->second;
}

SideKey FreeFacets::key_of(const MeshBuilder::Added& element, const CellSide& facet) {
  SideKey key{-1, -1, -1, -1};
  for (int v = 0; v < num_vertices(facet.order.type); ++v)
    key.at(v) = element.nodes()[facet.nodes[v]];
  return side_key(key);
}

void FreeFacets::count(const MeshBuilder::Added& element) {
  const auto own = element.nodes();
  for (const CellSide& facet : facets_of(element)) {
    Use& use = uses_.try_emplace(key_of(element, facet), Use{element}).first->second;
    const auto theirs = use.first.nodes();
    use.is_shared =
        use.is_shared || !std::is_permutation(own.begin(), own.end(), theirs.begin(), theirs.end());
  }
}

std::vector<MeshBuilder::Added> FreeFacets::add_those_of(const MeshBuilder::Added& element) {
  std::vector<MeshBuilder::Added> added;
  for (const CellSide& facet : facets_of(element)) {
    if (uses_.at(key_of(element, facet)).is_shared) continue;
    added.push_back(mesh_.add_side(element, facet));
  }
  return added;
}

}  // namespace tenon::detail
