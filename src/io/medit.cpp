// Medit's .mesh format, in ASCII: keywords, each with a count and then that many records.
#include <algorithm>
#include <cctype>
#include <limits>
#include <tenon/io/detail/mesh_builder.hpp>
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {
namespace {

/// Medit lists these elements' nodes as VTK does. Programs disagree on the others.
std::optional<NodeOrder> find_medit_element(std::string_view keyword) {
  using enum CellType;
  static const std::vector<std::tuple<std::string_view, CellType, int>> all{
      {"Edges", line, 2},
      {"EdgesP2", line, 3},
      {"Triangles", triangle, 3},
      {"TrianglesP2", triangle, 6},
      {"Quadrilaterals", quadrilateral, 4},
      {"Quadrangles", quadrilateral, 4},
      {"QuadrilateralsQ2", quadrilateral, 9},
      {"Tetrahedra", tetrahedron, 4},
      {"TetrahedraP2", tetrahedron, 10},
      {"Pyramids", pyramid, 5},
      {"Prisms", prism, 6},
      {"Pentahedra", prism, 6},
      {"Hexahedra", hexahedron, 8},
      {"Hexaedra", hexahedron, 8}};
  for (const auto& [name, type, nodes] : all) {
    if (same_ignoring_case(keyword, name)) return vtk_order(type, nodes);
  }
  return std::nullopt;
}

/// Hints for a mesher, and results. Any other keyword might hold cells, so it is not passed over.
bool is_no_part_of_mesh(std::string_view keyword) {
  static const std::vector<std::string_view> starts{"AngleOfCornerBound",
                                                    "BoundingBox",
                                                    "Corners",
                                                    "EdgeOn",
                                                    "EdgesOn",
                                                    "hVertices",
                                                    "Iterations",
                                                    "Normal",
                                                    "Parallel",
                                                    "Periodic",
                                                    "QuadrilateralsOn",
                                                    "Required",
                                                    "Ridges",
                                                    "SolAt",
                                                    "SubDomain",
                                                    "Tangent",
                                                    "Time",
                                                    "TrianglesOn",
                                                    "VertexOn",
                                                    "VerticesOn"};
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return starts_ignoring_case(keyword, start); });
}

bool is_keyword(std::string_view word) {
  return std::isalpha(static_cast<unsigned char>(word[0])) != 0;
}

class MeditParser {
 public:
  MeditParser(std::string_view bytes, const std::string& source)
      : in_(bytes, source), mesh_(source, bytes.size()) {
    in_.skip_comments();
  }

  MeshData parse() && {
    if (!in_.take("MeshVersionFormatted")) in_.fail("expected MeshVersionFormatted");
    in_.integer_in("the version", 0, 4);
    while (!in_.at_end() && !in_.take("End")) read_section(in_.word("a keyword"));
    if (highest_vertex_.first > vertices_) {
      in_.seek(highest_vertex_.second);
      in_.fail("an element uses vertex ", highest_vertex_.first, ", but there are only ",
               vertices_);
    }
    for (const auto& [number, nodes] : node_sets_) mesh_.add_node_set(number, "", nodes, true);
    return std::move(mesh_).finish();
  }

 private:
  void read_section(std::string_view keyword) {
    const auto is = [&](std::string_view known) { return same_ignoring_case(keyword, known); };
    if (is("Dimension")) {
      axes_ = static_cast<int>(in_.integer_in("the dimension", 1, 3));
    } else if (is("Vertices")) {
      read_vertices();
    } else if (const auto kind = find_medit_element(keyword)) {
      read_elements(*kind);
    } else if (is("Identifier") || is("Geometry")) {
      in_.line("a name");
    } else if (is_no_part_of_mesh(keyword)) {
      for (std::size_t before = in_.position(); !in_.at_end(); before = in_.position()) {
        if (is_keyword(in_.word(""))) return in_.seek(before);
      }
    } else if (is_keyword(keyword)) {
      in_.fail("the keyword ", excerpt(keyword),
               " is not supported; Tenon reads Medit's straight "
               "elements, and its quadratic edges, triangles, quadrilaterals and tetrahedra");
    } else {
      in_.fail("expected a keyword, but found ", excerpt(keyword),
               "; is the count before it too low, or do its records have more numbers?");
    }
  }

  int reference() { return static_cast<int>(in_.integer_in("a reference", -most, most)); }

  void read_vertices() {
    if (axes_ == 0) in_.fail("Dimension must come before Vertices");
    if (vertices_ > 0) in_.fail("there are two lists of Vertices");
    for (auto left = in_.plausible(in_.integer("a count"), "vertices"); left > 0; --left) {
      Position x{};
      ++vertices_;
      for (int a = 0; a < axes_; ++a) x[a] = in_.coordinate(in_.real("a coordinate"), vertices_);
      const int node = mesh_.add_node(x);
      if (const int number = reference(); number > 0) node_sets_[number].push_back(node);
      if (node_sets_.size() > MeshBuilder::max_groups)
        in_.fail("there are more than ", MeshBuilder::max_groups, " groups");
    }
  }

  void read_elements(const NodeOrder& kind) {
    const std::int64_t count = in_.plausible(in_.integer("a count"), "elements");
    std::vector<int> nodes(kind.lattice_nodes.size());
    for (std::int64_t number = 1; number <= count; ++number) {
      for (int& node : nodes) {
        node = static_cast<int>(in_.integer_in("a vertex", 1, most)) - 1;
        if (node >= highest_vertex_.first) highest_vertex_ = {node + 1, in_.position()};
      }
      const auto added = mesh_.add_element(kind, number, nodes);
      if (const int group = reference(); group >= 0) mesh_.add_to_group(added, group);
    }
  }

  static constexpr int most = std::numeric_limits<int>::max();

  Scanner in_;
  MeshBuilder mesh_;
  int axes_ = 0;
  int vertices_ = 0;
  /// Counted from 1, and where it stands.
  std::pair<int, std::size_t> highest_vertex_{0, 0};
  std::map<int, std::vector<int>> node_sets_;
};

}  // namespace

MeshData parse_medit(std::string_view bytes, const std::string& source) {
  return MeditParser(bytes, source).parse();
}

}  // namespace tenon::detail
