// Cuts out the elements around a node set, with nodes numbered anew, and finds the span in those.
#include <map>
#include <set>
#include <tenon/mesh/detail/node_set_spans.hpp>
#include <tenon/parallel/detail/arrays.hpp>

namespace tenon::detail {
namespace {

ElementList list_on_host(const CellBlock& block) {
  return {block.type, block.order, to_host(DefaultExec(), block.nodes),
          to_host(DefaultExec(), block.numbers)};
}

int width_of(const ElementList& list) {
  return static_cast<int>(list.nodes.size() / list.numbers.size());
}

std::vector<ElementList> cells_and_boundary(const Mesh& mesh) {
  std::vector<ElementList> lists;
  for (const auto& blocks : {mesh.cells(), boundary_facets(mesh.with_seams({}, {}))}) {
    for (const CellBlock& block : blocks) {
      if (block.size() > 0) lists.push_back(list_on_host(block));
    }
  }
  return lists;
}

Incidence incidence_of(const Mesh& mesh, const std::vector<ElementList>& lists) {
  std::vector<std::pair<int, std::vector<int>>> blocks;
  blocks.reserve(lists.size());
  for (const ElementList& list : lists) blocks.emplace_back(width_of(list), list.nodes);
  return {mesh.coordinates().extent(0), blocks};
}

}  // namespace

NodeSetSpans::NodeSetSpans(const Mesh& mesh)
    : lists_(cells_and_boundary(mesh)), dim_(mesh.dim()), incidence_(incidence_of(mesh, lists_)) {
  for (int node = 0; node < mesh.coordinates().extent_int(0); ++node)
    used_nodes_ += incidence_.cells_at(node).empty() ? 0 : 1;
}

std::vector<CellBlock> NodeSetSpans::of(const Group& node_set) const {
  if (!node_set.spanned.empty()) return node_set.spanned;
  std::vector<int> nodes;
  std::map<int, int> places;
  const auto place_of = [&](int node) {
    const auto [place, is_new] = places.try_emplace(node, nodes.size());
    if (is_new) nodes.push_back(node);
    return place->second;
  };
  std::set<int> touching;
  std::vector<ElementList> points;
  for (const CellBlock& block : node_set.elements) {
    for (int& node : points.emplace_back(list_on_host(block)).nodes) {
      touching.insert(incidence_.cells_at(node).begin(), incidence_.cells_at(node).end());
      node = place_of(node);
    }
  }
  std::array<std::vector<ElementList>, 2> near;
  int first = 0;
  for (const ElementList& list : lists_) {
    ElementList own{list.type, list.order, {}, {}};
    const int end = first + static_cast<int>(list.numbers.size());
    for (auto e = touching.lower_bound(first); e != touching.end() && *e < end; ++e) {
      for (int n = 0; n < width_of(list); ++n)
        own.nodes.push_back(place_of(list.nodes[(*e - first) * width_of(list) + n]));
      own.numbers.push_back(list.numbers[*e - first]);
    }
    if (!own.numbers.empty()) near[dim_ - dimension(list.type)].push_back(std::move(own));
    first = end;
  }
  std::vector<ElementList> spanned;
  for (const CellBlock& block : spanned_among(upload(near[0]), upload(near[1]), upload(points),
                                              std::ssize(nodes), used_nodes_)) {
    for (int& node : spanned.emplace_back(list_on_host(block)).nodes) node = nodes[node];
  }
  return upload(spanned);
}

}  // namespace tenon::detail
