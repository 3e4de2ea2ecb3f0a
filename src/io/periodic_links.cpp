// From a file's pairs of nodes to pairs of facets.
#include <algorithm>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/io/detail/mesh_builder.hpp>

namespace tenon::detail {
namespace {

struct LinkedNode {
  int node;
  int link;
  int image = 0;

  bool operator<(const LinkedNode& other) const {
    return std::pair(node, link) < std::pair(other.node, other.link);
  }
};

struct LinkedFacet {
  CellType type;
  std::vector<int> vertices;
  std::vector<int> images;
  std::int64_t number;
  /// With more than one cell it is a chord between linked nodes.
  int cells = 0;
};

/// By (link, sorted vertices).
using LinkedFacets = std::map<std::pair<int, std::vector<int>>, LinkedFacet>;

void add_images(const std::vector<LinkedNode>& linked, LinkedFacet facet, LinkedFacets& all) {
  const int first = facet.vertices[0];
  for (auto own = std::lower_bound(linked.begin(), linked.end(), LinkedNode{first, 0});
       own != linked.end() && own->node == first; ++own) {
    facet.images.clear();
    for (const int vertex : facet.vertices) {
      const auto found =
          std::lower_bound(linked.begin(), linked.end(), LinkedNode{vertex, own->link});
      if (found != linked.end() && found->node == vertex && found->link == own->link)
        facet.images.push_back(found->image);
    }
    if (facet.images.size() < facet.vertices.size() || facet.images == facet.vertices) continue;
    std::vector<int> key = facet.vertices;
    std::sort(key.begin(), key.end());
    ++all.try_emplace({own->link, key}, facet).first->second.cells;
  }
}

}  // namespace

void add_to_seams(std::vector<SeamData>& seams, CellType type, std::span<const int> vertices,
                  std::span<const int> images, std::int64_t number) {
  auto seam = std::find_if(seams.begin(), seams.end(),
                           [&](const SeamData& own) { return own.facets.type == type; });
  if (seam == seams.end())
    seam = seams.insert(seam, SeamData{{type, 1, {}, {}}, {type, 1, {}, {}}});
  seam->facets.nodes.insert(seam->facets.nodes.end(), vertices.begin(), vertices.end());
  seam->images.nodes.insert(seam->images.nodes.end(), images.begin(), images.end());
  seam->facets.numbers.push_back(number);
  seam->images.numbers.push_back(number);
}

std::vector<SeamData> seams_of(const std::vector<ElementList>& cells,
                               const std::vector<NodePairs>& links) {
  std::vector<LinkedNode> linked;
  std::vector<bool> is_linked;
  for (int link = 0; link < std::ssize(links); ++link) {
    for (const auto& [node, image] : links[link]) {
      linked.push_back({node, link, image});
      is_linked.resize(std::max(is_linked.size(), static_cast<std::size_t>(node) + 1));
      is_linked[node] = true;
    }
  }
  std::stable_sort(linked.begin(), linked.end());
  linked.erase(std::unique(linked.begin(), linked.end(),
                           [](const auto& a, const auto& b) { return !(a < b); }),
               linked.end());

  LinkedFacets all;
  for (const ElementList& list : cells) {
    for (const SubCell& facet : facets(list.type)) {
      const std::vector<int> local = nodes_in_cell(list.type, facet, 1, 1);
      for (int cell = 0; cell < std::ssize(list.numbers); ++cell) {
        const auto nodes = MeshBuilder::Added{&list, cell}.nodes();
        const auto has_link = [&](int v) {
          return nodes[v] < std::ssize(is_linked) && is_linked[nodes[v]];
        };
        if (!std::all_of(local.begin(), local.end(), has_link)) continue;
        LinkedFacet own{facet.type, local, {}, list.numbers[cell]};
        for (int& vertex : own.vertices) vertex = nodes[vertex];
        add_images(linked, own, all);
      }
    }
  }

  std::vector<SeamData> seams;
  for (const auto& entry : all) {
    const LinkedFacet& facet = entry.second;
    if (facet.cells == 1)
      add_to_seams(seams, facet.type, facet.vertices, facet.images, facet.number);
  }
  return seams;
}

}  // namespace tenon::detail
