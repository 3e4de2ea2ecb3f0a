// Reads the mesh of an Exodus II file: its blocks of elements, and its sets of sides, nodes and
// elements.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tenon/io/detail/mesh_builder.hpp>
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>
#include <tenon/io/detail/shortest.hpp>

#include "elements.hpp"
#include "netcdf_file.hpp"

namespace tenon::detail {
namespace {

constexpr double most_id = std::numeric_limits<int>::max();

/// A block or a set.
struct Entity {
  /// As in "side_set".
  const char* noun;
  int id;
  std::string name;
  /// It ends the names of its variables.
  std::string place;
  /// Of a block's elements.
  std::string type = {};
  /// Elements or nodes, counted from 0.
  std::vector<int> members = {};
  /// For a set of sides: that of each element, and all their nodes, ascending.
  std::vector<int> sides = {};
  std::vector<int> nodes = {};
  /// Of its group in each dimension.
  std::array<std::optional<int>, 4> numbers = {};
};

class ExodusParser {
 public:
  ExodusParser(std::string_view bytes, const std::string& source)
      : source_(source), file_(bytes, source), mesh_(source, bytes.size()) {}

  MeshData parse() && {
    axes_ = file_.length("num_dim");
    if (axes_ < 1 || axes_ > 3)
      fail(source_,
           ": this is a netCDF or HDF5 file, but not an Exodus one, which has a num_dim from 1 to "
           "3");
    read_nodes();
    std::vector<Entity> blocks = list("block", "num_el_blk", "eb");
    std::vector<Entity> side_sets = list("side_set", "num_side_sets", "ss");
    std::vector<Entity> node_sets = list("node_set", "num_node_sets", "ns");
    std::vector<Entity> element_sets = list("element_set", "num_elem_sets", "els");
    read_blocks(blocks);
    for (Entity& set : side_sets) {
      set.members = read_members("elem_ss", "num_side_ss", set, elements_.size());
      set.sides = read_members("side_ss", "num_side_ss", set, 6);
    }
    for (Entity& set : node_sets) set.members = read_members("node_ns", "num_nod_ns", set, nodes_);
    for (Entity& set : element_sets)
      set.members = read_members("elem_els", "num_ele_els", set, elements_.size());
    triangles_are_shells_ = numbers_triangles_as_shells(side_sets);

    // Of two groups with one dimension and one number, the earlier keeps it.
    for (Entity& block : blocks) add_elements(block, dim_, dim_);
    for (Entity& set : side_sets) add_side_set(set);
    for (Entity& set : node_sets) add_node_set(set);
    for (Entity& block : blocks) add_elements(block, 0, dim_ - 1);
    for (Entity& set : element_sets) add_elements(set, 0, dim_);
    InputDeck deck = describe(blocks);
    MeshData data = std::move(mesh_).finish();
    data.deck = std::move(deck);
    return data;
  }

 private:
  std::vector<double> read(const std::string& variable, std::size_t count) {
    auto values = file_.numbers(variable, count);
    if (!values) fail(source_, ": ", variable, " was never written; did its writer stop early?");
    mesh_.allow_for(count);
    return std::move(*values);
  }

  /// The file counts them from 1, and the result from 0.
  std::vector<int> read_indices(const std::string& variable, std::size_t count, std::size_t most) {
    std::vector<int> indices;
    for (const double value : read(variable, count)) {
      if (!(value >= 1 && value <= static_cast<double>(most)) || value != std::floor(value))
        fail(source_, ": entry ", indices.size() + 1, " of ", variable, " is ", shortest(value),
             "; it must be from 1 to ", most);
      indices.push_back(static_cast<int>(value) - 1);
    }
    return indices;
  }

  std::vector<int> read_members(const char* variable, const char* dimension, const Entity& set,
                                std::size_t most) {
    const std::size_t count = file_.length(dimension + set.place);
    return count == 0 ? std::vector<int>() : read_indices(variable + set.place, count, most);
  }

  void read_nodes() {
    nodes_ = file_.length("num_nodes");
    if (nodes_ == 0) fail(source_, ": the file has no nodes");
    // Older files have all axes in one variable.
    std::vector<double> all =
        file_.has("coord") ? read("coord", axes_ * nodes_) : std::vector<double>();
    for (std::size_t a = all.size() / nodes_; a < axes_; ++a) {
      const std::vector<double> axis = read(std::string("coord") + "xyz"[a], nodes_);
      all.insert(all.end(), axis.begin(), axis.end());
    }
    for (std::size_t node = 0; node < nodes_; ++node) {
      Position x{};
      for (std::size_t a = 0; a < axes_; ++a) {
        x[a] = all.at(a * nodes_ + node);
        if (!std::isfinite(x[a])) fail(source_, ": node ", node + 1, " has the coordinate ", x[a]);
      }
      mesh_.add_node(x);
    }
  }

  std::vector<Entity> list(const char* noun, const char* dimension, const std::string& prefix) {
    const std::size_t count = file_.length(dimension);
    if (count > MeshBuilder::max_groups)
      fail(source_, ": there are more than ", MeshBuilder::max_groups, " groups");
    if (count == 0) return {};
    const std::vector<std::string> names = file_.names(prefix + "_names", count);
    std::vector<Entity> all;
    for (const double id : read(prefix + "_prop1", count)) {
      if (!(std::abs(id) <= most_id))
        fail(source_, ": ", prefix, "_prop1 has the id ", shortest(id), ", which is beyond ",
             shortest(most_id));
      all.push_back(
          {noun, static_cast<int>(id), names[all.size()], std::to_string(all.size() + 1)});
      numbers_.reserve(all.back().id);
    }
    return all;
  }

  void read_blocks(std::vector<Entity>& blocks) {
    const std::size_t total = file_.length("num_elem");
    // They only name elements in messages.
    const auto numbers =
        file_.has("elem_num_map") ? file_.numbers("elem_num_map", total) : std::nullopt;
    for (Entity& block : blocks) {
      const std::size_t count = file_.length("num_el_in_blk" + block.place);
      if (count == 0) continue;
      const std::string& type = block.type = file_.attribute("connect" + block.place, "elem_type");
      const std::size_t width = file_.length("num_nod_per_el" + block.place);
      const auto kind = find_exodus_element(type, static_cast<std::int64_t>(width));
      if (!kind)
        fail(source_, ": block ", block.id, " has the element type ", excerpt(type), " with ",
             width,
             " nodes, which is not supported; Tenon reads the elements of orders 1 and 2, but no "
             "polyhedra and none with bubble nodes");
      if (count > total - elements_.size())
        fail(source_, ": the blocks have more than the file's ", total, " elements");
      const std::vector<int> nodes = read_indices("connect" + block.place, count * width, nodes_);
      for (std::size_t first = 0; first < nodes.size(); first += width) {
        const std::size_t e = elements_.size();
        const bool is_mapped = numbers && std::abs((*numbers)[e]) < 1e18;
        const auto number =
            is_mapped ? static_cast<std::int64_t>((*numbers)[e]) : std::ssize(elements_) + 1;
        elements_.push_back(
            mesh_.add_element(kind->order, number, std::span(nodes).subspan(first, width)));
        is_shell_.push_back(kind->is_shell);
        block.members.push_back(static_cast<int>(e));
      }
      dim_ = std::max(dim_, dimension(kind->order.type));
    }
    if (elements_.size() != total)
      fail(source_, ": the file claims ", total, " elements, but its blocks hold ",
           elements_.size());
  }

  /// A block of fewer dimensions that lies on the cells only marks them. Any other is a part of the
  /// body that the mesh lacks.
  InputDeck describe(const std::vector<Entity>& blocks) const {
    std::vector<bool> is_in_cell(nodes_);
    for (const MeshBuilder::Added& element : elements_) {
      if (dimension(element.list->type) < dim_) continue;
      for (const int node : element.nodes()) is_in_cell[node] = true;
    }
    const auto lies_on_cells = [&](int element) {
      const auto vertices = elements_[element].vertices();
      return std::all_of(vertices.begin(), vertices.end(),
                         [&](int node) { return is_in_cell[node]; });
    };
    InputDeck deck;
    for (const Entity& block : blocks) {
      if (block.members.empty()) continue;
      const int dim = dimension(elements_[block.members[0]].list->type);
      using Theory = InputDeck::Theory;
      const bool bends = is_shell_[block.members[0]] && (dim == 1 || axes_ == 3);
      if (dim == dim_)
        deck.types.push_back({block.type, !bends     ? Theory::solid
                                          : dim == 1 ? Theory::structural
                                                     : Theory::shell_or_plane});
      if (dim > 0 && !std::all_of(block.members.begin(), block.members.end(), lies_on_cells))
        deck.left_out.push_back(
            concatenate("block ", block.id, " of ", block.type, " elements beside its cells"));
    }
    return deck;
  }

  bool is_plain_triangle(int element) const {
    return elements_[element].list->type == CellType::triangle && !is_shell_[element];
  }

  /// By Exodus' rule a TRI in a file with three axes is a shell. libMesh, and so MOOSE, numbers its
  /// edges from 1 all the same. Their files have a map of elements and no distribution factors.
  bool numbers_triangles_as_shells(const std::vector<Entity>& side_sets) const {
    bool has_factors = false;
    bool would_mix = false;
    for (const Entity& set : side_sets) {
      std::array<bool, 6> has_side{};
      for (std::size_t k = 0; k < set.sides.size(); ++k) {
        if (is_plain_triangle(set.members[k])) has_side[set.sides[k]] = true;
      }
      if (has_side[3] || has_side[4]) return true;
      // No set of a shell has both its faces and only ever its first edge.
      would_mix = would_mix || (has_side[2] && (has_side[0] || has_side[1]));
      has_factors = has_factors || file_.length("num_df_ss" + set.place) > 0;
    }
    return axes_ == 3 && !would_mix && (has_factors || !file_.has("elem_num_map"));
  }

  int group_of(Entity& entity, int dim) {
    if (!entity.numbers[dim]) {
      const int number = *(entity.numbers[dim] = numbers_.take(dim, entity.id));
      mesh_.name_group(dim, number, name_of(entity, number));
    }
    return *entity.numbers[dim];
  }

  static std::string name_of(const Entity& entity, int number) {
    return number == entity.id || !entity.name.empty() ? entity.name
                                                       : concatenate(entity.noun, '_', entity.id);
  }

  void add_elements(Entity& entity, int least_dim, int most_dim) {
    for (const int element : entity.members) {
      const int dim = dimension(elements_[element].list->type);
      if (dim >= least_dim && dim <= most_dim)
        mesh_.add_to_group(elements_[element], group_of(entity, dim));
    }
  }

  /// `side` counts from 0.
  MeshBuilder::Added side_of(int index, int side, const Entity& set) {
    const MeshBuilder::Added& element = elements_[index];
    const CellType type = element.list->type;
    const int faces =
        is_shell_[index] || (triangles_are_shells_ && type == CellType::triangle) ? 2 : 0;
    if (side == 1 && faces > 0 && dimension(type) < dim_) {
      std::vector<int> backwards(num_vertices(type));
      std::iota(backwards.rbegin(), backwards.rend(), 0);
      return mesh_.add_side(element, backwards);
    }
    if (side < faces) return element;
    if (side - faces >= std::ssize(exodus_sides(type)))
      fail(source_, ": side set ", set.id, " has side ", side + 1, " of element ",
           element.list->numbers[element.index], ", but a ", name(type), " has no such side");
    return mesh_.add_side(element, exodus_sides(type)[side - faces]);
  }

  void add_side_set(Entity& set) {
    std::vector<int>& nodes = set.nodes;
    for (std::size_t k = 0; k < set.members.size(); ++k) {
      const MeshBuilder::Added side = side_of(set.members[k], set.sides[k], set);
      mesh_.add_to_group(side, group_of(set, dimension(side.list->type)));
      nodes.insert(nodes.end(), side.nodes().begin(), side.nodes().end());
    }
    make_distinct(nodes);
    if (!set.name.empty()) sides_by_name_[set.name] = &set;
    sides_by_id_[set.id] = &set;
  }

  /// MOOSE and others write each side set as a node set too, or as that of its vertices.
  void add_node_set(Entity& set) {
    make_distinct(set.members);
    const auto lies_on = [&](const Entity* sides) {
      return sides != nullptr && std::all_of(set.members.begin(), set.members.end(), [&](int node) {
               return std::binary_search(sides->nodes.begin(), sides->nodes.end(), node);
             });
    };
    const Entity* const same_id = sides_by_id_[set.id];
    // On a line the two would be the same group.
    const bool is_twin = dim_ == 1 && same_id != nullptr && same_id->nodes == set.members &&
                         same_id->name == set.name;
    if (set.members.empty() || is_twin) return;
    const int number = numbers_.take(0, set.id);
    mesh_.add_node_set(number, name_of(set, number), set.members,
                       lies_on(same_id) || lies_on(sides_by_name_[set.name]));
  }

  const std::string& source_;
  NetcdfFile file_;
  MeshBuilder mesh_;
  std::size_t axes_ = 0;
  std::size_t nodes_ = 0;
  /// Of the cells.
  int dim_ = 0;
  /// Those of all blocks in turn, as sets count them.
  std::vector<MeshBuilder::Added> elements_;
  std::vector<bool> is_shell_;
  bool triangles_are_shells_ = false;
  GroupNumbers numbers_;
  std::map<int, const Entity*> sides_by_id_;
  std::map<std::string, const Entity*> sides_by_name_;
};

}  // namespace

MeshData parse_exodus(std::string_view bytes, const std::string& source) {
  return ExodusParser(bytes, source).parse();
}

}  // namespace tenon::detail
