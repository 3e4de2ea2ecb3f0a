#include <algorithm>
#include <limits>
#include <numeric>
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

/// Keeps the first of the elements that have the same nodes. Returns where each element went.
std::vector<int> drop_duplicates(ElementList& list) {
  const std::size_t size = list.numbers.size();
  const std::size_t width = list.nodes.size() / size;
  std::vector<int> sorted_nodes = list.nodes;
  const auto key = [&](int element) {
    return std::span(sorted_nodes).subspan(element * width, width);
  };
  // Sorting (lowest node, element) pairs seldom has to look at the other nodes.
  std::vector<std::pair<int, int>> order(size);
  for (int e = 0; e < static_cast<int>(size); ++e) {
    std::sort(key(e).begin(), key(e).end());
    order[e] = {key(e).front(), e};
  }
  std::stable_sort(order.begin(), order.end(), [&](const auto& a, const auto& b) {
    if (a.first != b.first) return a.first < b.first;
    return std::lexicographical_compare(key(a.second).begin(), key(a.second).end(),
                                        key(b.second).begin(), key(b.second).end());
  });
  std::vector<int> target(size);
  for (std::size_t i = 0; i < size; ++i) {
    const int e = order[i].second;
    const bool again =
        i > 0 && std::equal(key(e).begin(), key(e).end(), key(order[i - 1].second).begin());
    target[e] = again ? target[order[i - 1].second] : e;
  }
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

void sort_and_drop_repeats(std::vector<int>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace

void MeshBuilder::add_node(std::int64_t tag, const Position& position) {
  if (tags_.size() == max_entries) fail(source_, ": there are more than ", max_entries, " nodes");
  tags_.emplace_back(tag, static_cast<int>(tags_.size()));
  coordinates_.insert(coordinates_.end(), position.begin(), position.end());
}

std::optional<int> MeshBuilder::find_node(std::int64_t tag) {
  if (sorted_tags_ < tags_.size()) {
    const auto unsorted = tags_.begin() + static_cast<std::ptrdiff_t>(sorted_tags_);
    std::sort(unsorted, tags_.end());
    std::inplace_merge(tags_.begin(), unsorted, tags_.end());
    sorted_tags_ = tags_.size();
    const auto twice =
        std::adjacent_find(tags_.begin(), tags_.end(),
                           [](const auto& a, const auto& b) { return a.first == b.first; });
    if (twice != tags_.end()) fail(source_, ": node ", twice->first, " is defined twice");
  }
  if (tags_.empty()) return std::nullopt;
  // Tags without gaps need no search.
  const auto guess =
      static_cast<std::uint64_t>(tag) - static_cast<std::uint64_t>(tags_.front().first);
  if (guess < tags_.size() && tags_[guess].first == tag) return tags_[guess].second;
  const auto found = std::lower_bound(tags_.begin(), tags_.end(), std::pair(tag, 0));
  if (found == tags_.end() || found->first != tag) return std::nullopt;
  return found->second;
}

void MeshBuilder::add_element(CellType type, int order, std::int64_t number,
                              std::span<const int> nodes, std::span<const int> groups) {
  const Kind kind(type, order);
  ElementList& list = elements_.try_emplace(kind, ElementList{type, order, {}, {}}).first->second;
  if (list.nodes.size() + nodes.size() > max_entries) {
    fail(source_, ": the elements list more than ", max_entries, " nodes");
  }
  for (const int group : groups) {
    groups_[{dimension(type), group}].elements[kind].push_back(
        static_cast<int>(list.numbers.size()));
  }
  list.nodes.insert(list.nodes.end(), nodes.begin(), nodes.end());
  list.numbers.push_back(number);
}

void MeshBuilder::name_group(int dim, int number, std::string name) {
  groups_[{dim, number}].name = std::move(name);
}

MeshData MeshBuilder::finish() && {
  int dim = 0;
  std::map<Kind, std::vector<int>> targets;
  for (auto& [kind, list] : elements_) {
    dim = std::max(dim, dimension(list.type));
    targets[kind] = drop_duplicates(list);
  }
  MeshData data{std::move(source_), std::move(coordinates_), {}, {}};
  for (auto& [key, members] : groups_) {
    GroupData group{std::move(members.name), key.second, key.first, {}, {}};
    for (const auto& [kind, list] : elements_) {
      if (dimension(list.type) != group.dim) continue;
      std::vector<int>& own = members.elements[kind];
      const std::vector<int>& target = targets[kind];
      for (int& element : own) element = target[element];
      sort_and_drop_repeats(own);
      if (group.dim == dim) {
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
  return data;
}

}  // namespace tenon::detail
