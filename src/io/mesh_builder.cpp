// Collects a file's nodes, elements and groups, drops duplicates, and tells cells from facets.
#include <algorithm>
#include <limits>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/mesh_builder.hpp>

namespace tenon::detail {
namespace {

constexpr std::size_t max_entries = std::numeric_limits<int>::max() - 1;

std::span<const int> nodes_of(const ElementList& list, std::size_t element) {
  const std::size_t width = list.nodes.size() / list.numbers.size();
  return std::span(list.nodes).subspan(element * width, width);
}

ElementList subset(const ElementList& list, const std::vector<int>& members) {
  ElementList result{list.type, list.order, {}, {}};
  for (const int element : members) {
    const auto nodes = nodes_of(list, element);
    result.nodes.insert(result.nodes.end(), nodes.begin(), nodes.end());
    result.numbers.push_back(list.numbers[element]);
  }
  return result;
}

/// For each element, the first that has the same nodes.
std::vector<int> first_duplicate(const ElementList& list) {
  const std::size_t size = list.numbers.size();
  const std::size_t width = list.nodes.size() / size;
  std::vector<int> sorted_nodes = list.nodes;
  const auto key = [&](int element) {
    return std::span(sorted_nodes).subspan(element * width, width);
  };
  // Sorting by a hash of the nodes seldom has to look at the nodes themselves.
  std::vector<std::pair<std::uint64_t, int>> order(size);
  for (int e = 0; e < static_cast<int>(size); ++e) {
    std::sort(key(e).begin(), key(e).end());
    order[e].second = e;
    for (const int node : key(e)) order[e].first = (order[e].first + node) * 0x9E3779B97F4A7C15U;
  }
  std::sort(order.begin(), order.end(), [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    const auto [one, other] =
        std::mismatch(key(a.second).begin(), key(a.second).end(), key(b.second).begin());
    return one == key(a.second).end() ? a.second < b.second : *one < *other;
  });
  std::vector<int> target(size);
  for (std::size_t i = 0; i < size; ++i) {
    const int e = order[i].second;
    const bool again = i > 0 && order[i].first == order[i - 1].first &&
                       std::equal(key(e).begin(), key(e).end(), key(order[i - 1].second).begin());
    target[e] = again ? target[order[i - 1].second] : e;
  }
  return target;
}

/// Keeps only those first ones. Returns where each element went.
std::vector<int> drop_duplicates(ElementList& list) {
  const std::size_t size = list.numbers.size();
  std::vector<int> target = first_duplicate(list);
  std::vector<int> kept;
  for (int e = 0; e < static_cast<int>(size); ++e) {
    if (target[e] == e) {
      target[e] = static_cast<int>(kept.size());
      kept.push_back(e);
    } else {
      target[e] = target[target[e]];
    }
  }
  if (kept.size() < size) list = subset(list, kept);
  return target;
}

/// Orders the members by their keys, and keeps the first for each.
template <class Key>
void sort_and_drop_repeats(std::vector<int>& members, const Key& key) {
  std::sort(members.begin(), members.end(),
            [&](int a, int b) { return std::pair(key(a), a) < std::pair(key(b), b); });
  members.erase(
      std::unique(members.begin(), members.end(), [&](int a, int b) { return key(a) == key(b); }),
      members.end());
}

int way_of(const ElementList& list, int element) {
  SideKey vertices{};
  const std::vector<int>& corners = vtk_corners(list.type);
  for (std::size_t v = 0; v < corners.size(); ++v)
    vertices.at(v) = nodes_of(list, element)[corners[v]];
  return way_round(std::span(vertices).first(corners.size()));
}

}  // namespace

void make_distinct(std::vector<int>& members) {
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
}

std::span<const int> MeshBuilder::Added::nodes() const { return nodes_of(*list, index); }

MeshBuilder::MeshBuilder(std::string source, std::size_t bytes) : source_(std::move(source)) {
  allow_for(bytes);
}

int MeshBuilder::add_node(const Position& position) {
  const std::size_t index = coordinates_.size() / 3;
  if (index == max_entries) fail(source_, ": there are more than ", max_entries, " nodes");
  coordinates_.insert(coordinates_.end(), position.begin(), position.end());
  return static_cast<int>(index);
}

MeshBuilder::Added MeshBuilder::add_element(const NodeOrder& order, std::int64_t number,
                                            std::span<const int> nodes) {
  ElementList& list = elements_[{order.type, order.order, nodes.size()}];
  const std::size_t first = list.nodes.size();
  if (first + nodes.size() > max_entries)
    fail(source_, ": the elements list more than ", max_entries, " nodes");
  list.type = order.type;
  list.order = order.order;
  list.nodes.resize(first + nodes.size());
  for (std::size_t n = 0; n < nodes.size(); ++n)
    list.nodes[first + order.lattice_nodes[n]] = nodes[n];
  list.numbers.push_back(number);
  return {&list, static_cast<int>(list.numbers.size()) - 1};
}

MeshBuilder::Added MeshBuilder::add_side(const Added& element, const CellSide& side) {
  std::vector<int> nodes = side.nodes;
  for (int& node : nodes) node = element.nodes()[node];
  count_members(1 + nodes.size() / 4);
  const Added added = add_element(side.order, element.list->numbers[element.index], nodes);
  has_sides_.insert(added.list);
  return added;
}

MeshBuilder::Added MeshBuilder::add_side(const Added& element, const std::vector<int>& corners) {
  const ElementList& list = *element.list;
  CellSide& side = sides_[{&list, corners}];
  if (side.nodes.empty())
    side = side_of(list.type, list.order, static_cast<int>(element.nodes().size()),
                   facet_through(list.type, corners));
  return add_side(element, side);
}

MeshBuilder::Members& MeshBuilder::group(int dim, int number) {
  Members& members = groups_[{dim, number}];
  if (groups_.size() > max_groups) fail(source_, ": there are more than ", max_groups, " groups");
  return members;
}

void MeshBuilder::add_to_group(const Added& element, int number) {
  const int dim = dimension(element.list->type);
  // A facet is copied into each of its groups.
  count_members(dim < 3 ? 1 + element.nodes().size() / 4 : 1);
  group(dim, number).elements[element.list].push_back(element.index);
}

void MeshBuilder::name_group(int dim, int number, std::string name) {
  group(dim, number).name = std::move(name);
}

void MeshBuilder::add_node_set(int number, std::string name, std::span<const int> nodes,
                               bool defers_to_facets) {
  const NodeOrder point{CellType::point, 1, {0}};
  for (const int& node : nodes) add_to_group(add_element(point, node, std::span(&node, 1)), number);
  Members& members = group(0, number);
  members.name = std::move(name);
  members.is_node_set = true;
  members.defers_to_facets = defers_to_facets;
}

void MeshBuilder::count_members(std::size_t more) {
  members_ += more;
  if (members_ > most_members_)
    fail(source_, ": the groups list more than ", most_members_,
         " members, which is the limit for a file of this size");
}

MeshData MeshBuilder::finish() && {
  int dim = 0;
  std::map<const ElementList*, std::vector<int>> targets;
  for (const auto& [kind, list] : elements_) dim = std::max(dim, dimension(list.type));
  // A facet stays as each group lists it: two groups may be the two sides of one surface.
  for (auto& [kind, list] : elements_)
    targets[&list] = dimension(list.type) == dim ? drop_duplicates(list) : first_duplicate(list);
  MeshData data{std::move(source_), std::move(coordinates_), {}, {}};
  for (auto& [key, members] : groups_) {
    GroupData group{std::move(members.name), key.second, key.first, {}, {}, members.is_node_set,
                    members.defers_to_facets};
    for (const auto& [kind, list] : elements_) {
      if (dimension(list.type) != group.dim) continue;
      std::vector<int>& own = members.elements[&list];
      const std::vector<int>& target = targets[&list];
      // A file that lists sides of cells may mean both sides of one face, each with its own load.
      const bool is_two_sided = group.dim < dim && has_sides_.contains(&list);
      sort_and_drop_repeats(own, [&, all = &list](int e) {
        return std::pair(target[e], is_two_sided ? way_of(*all, e) : 0);
      });
      if (group.dim == dim) {
        for (int& element : own) element = target[element];
        group.cells.push_back(std::move(own));
      } else if (!own.empty()) {
        group.elements.push_back(subset(list, own));
      }
    }
    data.groups.push_back(std::move(group));
  }
  for (auto& [kind, list] : elements_) {
    if (dimension(list.type) == dim) data.cells.push_back(std::move(list));
  }
  if (dim > 0 && !links_.empty()) data.links = seams_of(data.cells, links_);
  return data;
}

}  // namespace tenon::detail
