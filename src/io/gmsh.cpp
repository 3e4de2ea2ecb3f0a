// The sections of a Gmsh file, in versions 2.2 and 4.1.
#include <algorithm>
#include <limits>
#include <tenon/io/detail/gmsh.hpp>
#include <tenon/io/detail/gmsh_fields.hpp>
#include <tenon/io/detail/mesh_builder.hpp>
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/tag_index.hpp>

namespace tenon::detail {
namespace {

class GmshParser {
 public:
  GmshParser(std::string_view bytes, const std::string& source)
      : in_(bytes, source),
        mesh_(source, bytes.size()),
        tags_([source](int) { return source; }, "node") {}

  MeshData parse() && {
    if (!in_.text.skip_past_line("$MeshFormat")) {
      in_.text.fail("not a Gmsh file of version 2.2 or 4.1: it has no $MeshFormat line");
    }
    in_.read_format();
    end_section("MeshFormat");
    while (!in_.text.at_end()) {
      const std::string_view heading = in_.text.word("a section");
      if (heading.front() != '$')
        in_.text.fail("expected a section such as $Nodes, but found ", excerpt(heading));
      in_.text.rest_of_line();
      read_section(std::string(heading.substr(1)));
    }
    return std::move(mesh_).finish();
  }

 private:
  void read_section(const std::string& name) {
    const auto is = [&](std::string_view known) { return same_ignoring_case(name, known); };
    if (is("PhysicalNames")) {
      read_names();
    } else if (in_.is_version_4() && (is("Entities") || is("PartitionedEntities"))) {
      // Before version 4 each element has its own groups, and the entities are only topology.
      read_entities(!is("Entities"));
    } else if (is("Nodes") || is("ParametricNodes")) {
      in_.is_version_4() ? read_nodes_4() : read_nodes_2(!is("Nodes"));
    } else if (is("Elements")) {
      in_.is_version_4() ? read_elements_4() : read_elements_2();
    } else if (is("Periodic")) {
      read_links();
    } else {
      if (in_.text.skip_past_line("$End" + name)) return;
      in_.text.fail("the section ", excerpt("$" + name), " has no end; is the file cut short?");
    }
    end_section(name);
  }

  void end_section(const std::string& name) {
    const std::string end = "$End" + name;
    const std::string_view found = in_.text.word(end);
    if (!same_ignoring_case(found, end)) {
      in_.text.fail("expected ", end, ", but found ", excerpt(found),
                    "; is the section's count too low?");
    }
  }

  int dimension_in_range(std::int64_t dim) const {
    if (dim < 0 || dim > 3) in_.text.fail("the dimension is ", dim, "; it must be from 0 to 3");
    return static_cast<int>(dim);
  }

  /// The sign of a physical tag is an orientation.
  int group_number(std::int64_t tag) const {
    constexpr int most = std::numeric_limits<int>::max();
    if (tag < -most || tag > most) in_.text.fail("the physical tag ", tag, " is beyond ", most);
    return static_cast<int>(std::abs(tag));
  }

  void read_names() {
    for (auto left = in_.text_count("physical names"); left > 0; --left) {
      const int dim = dimension_in_range(in_.text.integer("a group's dimension"));
      const int number = group_number(in_.text.integer("a physical tag"));
      std::string_view name = in_.text.rest_of_line();
      if (name.size() >= 2 && name.front() == '"' && name.back() == '"')
        name = name.substr(1, name.size() - 2);
      mesh_.name_group(dim, number, std::string(name));
    }
  }

  void read_entities(bool partitioned) {
    if (has_elements_) in_.text.fail("the entities come after $Elements; they must come before");
    if (partitioned) {
      in_.size("the number of partitions");
      in_.skip_integers(2 * in_.count("ghost entities"), "a ghost entity");
    }
    std::array<std::int64_t, 4> counts{};
    for (auto& count : counts) count = in_.count("entities");
    for (int dim = 0; dim <= 3; ++dim) {
      for (auto left = counts[dim]; left > 0; --left) read_entity(dim, partitioned);
    }
  }

  void read_entity(int dim, bool partitioned) {
    std::vector<int>& groups = entity_groups_[{dim, in_.integer("an entity tag")}];
    groups.clear();
    // An interface between partitions may repeat the tags of the entity that it cuts.
    bool is_interface = false;
    if (partitioned) {
      is_interface = in_.integer("a parent's dimension") != dim;
      in_.integer("a parent's tag");
      in_.skip_integers(in_.count("partitions"), "a partition");
    }
    in_.skip_reals(dim == 0 ? 3 : 6, "an entity's bounds");
    for (auto left = in_.count("physical tags"); left > 0; --left) {
      const int number = group_number(in_.integer("a physical tag"));
      if (number != 0 && !is_interface) groups.push_back(number);
    }
    if (dim > 0) in_.skip_integers(in_.count("bounding entities"), "a bounding entity");
  }

  void read_position(std::int64_t tag) {
    Position position{};
    for (double& coordinate : position)
      coordinate = in_.text.coordinate(in_.real("a coordinate"), tag);
    tags_.add(tag, mesh_.add_node(position));
  }

  void read_nodes_2(bool parametric) {
    for (auto left = in_.text_count("nodes"); left > 0; --left) {
      in_.begin_record();
      read_position(in_.integer("a node tag"));
      if (parametric) {
        const int dim = dimension_in_range(in_.integer("an entity's dimension"));
        in_.integer("an entity tag");
        in_.skip_reals(dim % 3, "a parametric coordinate");
      }
      in_.end_record("a node");
    }
  }

  /// Reads the header of a section of version 4, then calls `read_block` for each block. That
  /// returns how many `items` the block held.
  template <class ReadBlock>
  void read_blocks(std::string_view items, const ReadBlock& read_block) {
    const auto blocks = in_.count("blocks");
    const auto claimed = in_.count(items);
    in_.size("the lowest tag");
    in_.size("the highest tag");
    std::int64_t found = 0;
    for (std::int64_t b = 0; b < blocks; ++b) {
      const int dim = dimension_in_range(in_.integer("an entity's dimension"));
      found += read_block(dim, in_.integer("an entity tag"));
    }
    if (found != claimed)
      in_.text.fail("the section claims ", claimed, " ", items, ", but its blocks hold ", found);
  }

  void read_nodes_4() {
    read_blocks("nodes", [&](int dim, std::int64_t /*entity*/) {
      const bool parametric = in_.integer("the parametric flag") != 0;
      std::vector<std::int64_t> tags;
      for (auto left = in_.count("nodes"); left > 0; --left) tags.push_back(in_.size("a node tag"));
      for (const std::int64_t tag : tags) {
        in_.begin_record();
        read_position(tag);
        in_.skip_reals(parametric ? dim : 0, "a parametric coordinate");
        in_.end_record("a node's coordinates");
      }
      return std::ssize(tags);
    });
  }

  const NodeOrder& read_element_type() {
    const auto code = in_.integer("an element type");
    const NodeOrder* const element = find_gmsh_element(code);
    if (element == nullptr) {
      in_.text.fail(
          unsupported_gmsh_element(code),
          " is not supported; Tenon reads the elements of orders 1 and 2, and complete lines, "
          "triangles, quadrilaterals, tetrahedra and hexahedra of order 3");
    }
    return *element;
  }

  /// Reads an element's nodes, which end its record.
  void read_element(const NodeOrder& element, std::int64_t number, std::span<const int> groups) {
    nodes_.clear();
    while (nodes_.size() < element.lattice_nodes.size()) {
      const auto tag = in_.size("a node tag");
      const auto node = tags_.find(tag);
      if (!node) in_.text.fail("element ", number, " uses node ", tag, ", which is not defined");
      if (std::find(nodes_.begin(), nodes_.end(), *node) != nodes_.end()) {
        in_.text.fail("element ", number, " uses node ", tag, " twice");
      }
      nodes_.push_back(*node);
    }
    in_.end_record("an element's nodes");
    const auto added = mesh_.add_element(element, number, nodes_);
    for (const int group : groups) mesh_.add_to_group(added, group);
    has_elements_ = true;
  }

  /// The first of an element's `tags` is its group.
  void read_tagged_element(const NodeOrder& element, std::int64_t number, std::int64_t tags) {
    const int group = tags > 0 ? group_number(in_.integer("a physical tag")) : 0;
    in_.skip_integers(tags - 1, "an element's tag");
    read_element(element, number, std::span(&group, group == 0 ? 0 : 1));
  }

  void read_elements_2() {
    for (auto left = in_.text_count("elements"); left > 0;) {
      if (!in_.is_binary()) {
        in_.begin_record();
        const auto number = in_.integer("an element number");
        const NodeOrder& element = read_element_type();
        read_tagged_element(element, number, in_.count("tags"));
        --left;
        continue;
      }
      const NodeOrder& element = read_element_type();
      const auto count = in_.count("elements");
      const auto tags = in_.count("tags");
      if (count > left)
        in_.text.fail("a block has ", count, " elements, but the section has only ", left, " left");
      for (std::int64_t i = 0; i < count; ++i)
        read_tagged_element(element, in_.integer("an element number"), tags);
      left -= count;
    }
  }

  void read_elements_4() {
    read_blocks("elements", [&](int dim, std::int64_t entity) {
      const NodeOrder& element = read_element_type();
      if (dimension(element.type) != dim) {
        in_.text.fail("a block of dimension ", dim, " holds elements of the type ",
                      name(element.type));
      }
      const std::vector<int>& groups = entity_groups_[{dim, entity}];
      const auto count = in_.count("elements");
      for (std::int64_t i = 0; i < count; ++i) {
        in_.begin_record();
        read_element(element, in_.size("an element number"), groups);
      }
      return count;
    });
  }

  /// Before version 4 they are text in every file.
  void read_links() {
    const bool is_text = !in_.is_version_4();
    const auto integer = [&](std::string_view what) {
      return is_text ? in_.text.integer(what) : in_.size(what);
    };
    for (auto left = in_.text.plausible(integer("a count"), "periodic links"); left > 0; --left) {
      for (const char* const what : {"a link's dimension", "an entity tag", "an entity tag"})
        is_text ? in_.text.integer(what) : in_.integer(what);
      if (!is_text) {
        for (auto k = in_.count("values of a map"); k > 0; --k)
          in_.skip_reals(1, "a value of a map");
      } else if (in_.text.take("Affine")) {
        for (int k = 0; k < 16; ++k) in_.text.word("a value of a map");
      }
      std::vector<std::pair<int, int>> pairs;
      for (auto k = in_.text.plausible(integer("a count"), "linked nodes"); k > 0; --k) {
        // Gmsh also lists the nodes of entities that it has not saved.
        const auto node = tags_.find(integer("a node tag"));
        const auto image = tags_.find(integer("a node tag"));
        if (node && image) pairs.emplace_back(*node, *image);
      }
      mesh_.add_link(std::move(pairs));
    }
  }

  GmshFields in_;
  MeshBuilder mesh_;
  TagIndex tags_;
  /// By (dimension, tag).
  std::map<std::pair<int, std::int64_t>, std::vector<int>> entity_groups_;
  std::vector<int> nodes_;
  bool has_elements_ = false;
};

}  // namespace

MeshData parse_gmsh(std::string_view bytes, const std::string& source) {
  return GmshParser(bytes, source).parse();
}

}  // namespace tenon::detail
