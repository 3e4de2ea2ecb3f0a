// From a space, its mesh's groups and its results to the blocks, sets and variables of Exodus.
#include <numeric>
#include <set>
#include <tenon/io/detail/output_names.hpp>
#include <tenon/io/detail/sides.hpp>
#include <tenon/io/exodus.hpp>
#include <tenon/mesh/detail/node_set_spans.hpp>

#include "drawing.hpp"
#include "exodus/elements.hpp"
#include "exodus/output.hpp"

namespace tenon {
namespace detail {
namespace {

/// The vertices of each element, as they go round in VTK's order.
std::vector<std::vector<int>> corners_of(const CellBlock& block) {
  const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
  std::vector<std::vector<int>> all(block.size(), vtk_corners(block.type));
  for (std::size_t e = 0; e < all.size(); ++e) {
    for (int& corner : all[e]) corner = nodes[e * block.width() + corner];
  }
  return all;
}

/// One for each component. `places` says where each node's or cell's values go.
std::vector<ExodusVariable> variables_of(const std::vector<NamedValues>& all,
                                         const std::vector<int>& places) {
  std::vector<ExodusVariable> variables;
  std::set<std::string> names;
  for (const NamedValues& each : all) {
    for (int c = 0; c < each.components; ++c) {
      std::string name = each.name + (each.components > 1 ? "_" : "");
      if (each.components == 9) name += "xyz"[c / 3];
      if (each.components > 1) name += "xyz"[c % 3];
      if (each.name.empty() || !names.insert(name).second)
        fail("write_exodus: the name '", name, "' is empty or taken");
      std::vector<double> values(places.size());
      for (std::size_t k = 0; k < places.size(); ++k)
        values[places[k]] = each.values[k * each.components + c];
      variables.push_back({name, std::move(values)});
    }
  }
  return variables;
}

class ExodusMesh {
 public:
  ExodusStep step;
  /// Where each cell stands among the elements of all blocks.
  std::vector<int> places;

  ExodusMesh(const Space& space, const DrawnCells& cells)
      : space_(space), mesh_(space.mesh()), cells_(cells) {
    for (const Group& group : mesh_.groups()) numbers_.reserve(group.number);
    add_coordinates();
    add_blocks();
    index_sides();
    for (const Group& group : mesh_.groups()) {
      if (group.dim == mesh_.dim()) continue;
      is_of_sides(group) ? add_side_set(group) : add_node_set(group);
    }
  }

 private:
  enum Kind { blocks, sides, nodes };

  bool is_of_sides(const Group& group) const {
    return group.dim == mesh_.dim() - 1 && !group.is_node_set;
  }
  bool has_shells() const { return mesh_.dim() == 2 && step.coordinates.size() == 3; }

  /// Axes that are 0 everywhere are left out.
  void add_coordinates() {
    const std::vector<double> x = to_host(DefaultExec(), space_.node_coordinates());
    std::vector<std::vector<double>>& axes = step.coordinates;
    axes.resize(3);
    for (std::size_t k = 0; k < x.size(); ++k) axes[k % 3].push_back(x[k]);
    while (std::ssize(axes) > mesh_.dim() &&
           std::count(axes.back().begin(), axes.back().end(), 0.0) == std::ssize(axes.back()))
      axes.pop_back();
  }

  std::vector<int> cells_of(const Group& group) const {
    std::vector<int> all;
    int before = 0;
    for (std::size_t b = 0; b < group.cells.size(); before += mesh_.cells()[b++].size()) {
      for (const int member : to_host(DefaultExec(), group.cells[b]))
        all.push_back(before + member);
    }
    return all;
  }

  /// A block has the cells of one type whose first group is the same. A group that is not just one
  /// block becomes a set of elements.
  void add_blocks() {
    const std::vector<Group>& groups = mesh_.groups();
    std::vector<std::vector<int>> members(groups.size());
    std::vector<std::size_t> first(mesh_.num_cells(), groups.size());
    for (std::size_t g = groups.size(); g-- > 0;) {
      for (const int cell : members[g] = cells_of(groups[g])) first[cell] = g;
    }
    std::map<std::pair<std::size_t, CellType>, std::vector<int>> by_block;
    for (int cell = 0; cell < std::ssize(first); ++cell)
      by_block[{first[cell], cells_.types[cell]}].push_back(cell);
    places.resize(first.size());
    int place = 0;
    for (const auto& [key, cells] : by_block) {
      const auto [g, type] = key;
      const bool is_group = g < groups.size() && cells.size() == members[g].size();
      const int order = space_.element().order;
      ExodusBlock block{is_group ? numbers_.take(blocks, groups[g].number) : numbers_.take_new(),
                        is_group ? groups[g].name : "", exodus_name(type, order, has_shells()),
                        lattice(type, order).size()};
      for (const int cell : cells) {
        places[cell] = place++;
        for (std::size_t n = block.width; n > 0; --n)
          block.nodes.push_back(cells_.connectivity[cells_.ends[cell] - n] + 1);
      }
      if (is_group) members[g].clear();
      step.blocks.push_back(std::move(block));
    }
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (members[g].empty()) continue;
      for (int& cell : members[g]) cell = places[cell] + 1;
      step.element_sets.push_back(
          {numbers_.take(blocks, groups[g].number), groups[g].name, std::move(members[g])});
    }
  }

  /// Only those sides whose vertices are all in groups.
  void index_sides() {
    std::vector<bool> is_wanted(mesh_.coordinates().extent(0));
    for (const Group& group : mesh_.groups()) {
      for (const CellBlock& block :
           is_of_sides(group) ? group.elements : std::vector<CellBlock>()) {
        for (const int node : to_host(DefaultExec(), block.nodes)) is_wanted[node] = true;
      }
    }
    int cell = 0;
    std::vector<int> vertices;
    for (const CellBlock& block : mesh_.cells()) {
      const std::vector<int> own = to_host(DefaultExec(), block.nodes);
      const std::array corners{vtk_corners(block.type),
                               mirrored(vtk_corners(block.type), block.type, 1)};
      const auto& all = exodus_sides(block.type);
      for (std::size_t first = 0; first < own.size(); first += block.width(), ++cell) {
        for (int side = 0; side < std::ssize(all); ++side) {
          vertices = all[side];
          for (int& vertex : vertices)
            vertex = own[first + corners[cells_.is_mirrored[cell] ? 1 : 0][vertex]];
          if (std::all_of(vertices.begin(), vertices.end(),
                          [&](int node) { return is_wanted[node]; }))
            sides_.add({cell, side}, vertices);
        }
      }
    }
  }

  void add_side_set(const Group& group) {
    ExodusSet set{numbers_.take(sides, group.number), group.name};
    for (const CellBlock& block : group.elements) {
      for (const std::vector<int>& vertices : corners_of(block)) {
        const auto use = sides_.find(vertices);
        if (!use) continue;
        set.members.push_back(places[use->cell] + 1);
        set.sides.push_back(use->side + (has_shells() ? 3 : 1));
      }
    }
    if (!set.members.empty()) step.side_sets.push_back(std::move(set));
  }

  void add_node_set(const Group& group) {
    if (space_.element().family == Family::discontinuous) return;
    std::vector<CellBlock> parts = group.elements;
    if (group.is_node_set && (space_.element().order > 1 || !group.spanned.empty())) {
      if (!spans_) spans_.emplace(mesh_);
      for (const CellBlock& part : spans_->of(group)) parts.push_back(part);
    }
    std::set<int> all;
    for (const CellBlock& part : parts) {
      for (const int node :
           to_host(DefaultExec(), look_up_nodes(space_.topology(), space_.numbering(), part))) {
        if (node >= 0) all.insert(node + 1);
      }
    }
    if (!all.empty())
      step.node_sets.push_back(
          {numbers_.take(nodes, group.number), group.name, {all.begin(), all.end()}});
  }

  const Space& space_;
  const Mesh& mesh_;
  const DrawnCells& cells_;
  GroupNumbers numbers_;
  SideIndex sides_;
  std::optional<NodeSetSpans> spans_;
};

}  // namespace

void require_exodus(const std::filesystem::path& path, int order, int ranks) {
  if (!has_exodus)
    fail(path.string(),
         ": this build of Tenon does not write Exodus; configure it with -DTENON_WITH_EXODUS=ON");
  if (order > 2)
    fail(path.string(), ": Exodus has elements up to order 2, but the order is ", order,
         "; write VTU instead");
  if (ranks > 1)
    fail(path.string(), ": Exodus is written by one rank, but there are ", ranks,
         "; write VTU instead");
}

void write_exodus_at(const std::filesystem::path& path, std::optional<double> time,
                     const Space& space, const std::vector<NamedValues>& by_node,
                     const std::vector<NamedValues>& by_cell) {
  const ProfilingRegion region("tenon::write_exodus");
  refuse_other_format(path, "Exodus");
  require_exodus(path, space.element().order, space.mesh().ranks().size);
  const Drawing drawing("write_exodus", space, by_node, by_cell);
  const DrawnCells cells(drawing.space, exodus_nodes);
  ExodusMesh mesh(drawing.space, cells);
  std::vector<int> nodes(drawing.space.num_nodes());
  std::iota(nodes.begin(), nodes.end(), 0);
  mesh.step.time = time.value_or(0);
  mesh.step.by_node = variables_of(drawing.by_node, nodes);
  mesh.step.by_element = variables_of(by_cell, mesh.places);
  if constexpr (has_exodus) write_exodus_step(path, std::move(mesh.step), time.has_value());
}

}  // namespace detail

void write_exodus(const std::filesystem::path& path, const Space& space,
                  const std::vector<NamedValues>& by_node,
                  const std::vector<NamedValues>& by_cell) {
  detail::write_exodus_at(path, std::nullopt, space, by_node, by_cell);
}

}  // namespace tenon
