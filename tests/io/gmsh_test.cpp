#include <filesystem>
#include <fstream>
#include <regex>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/io/detail/gmsh.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

const std::string square = R"($MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
4
1 1 "left wall"
1 2 "left inlet"
2 1 "Körper"
2 7 "half"
$EndPhysicalNames
$Nodes
4
11 0 0 0
12 1 0 0
13 1 1 0
14 0 1 0
$EndNodes
$Elements
5
1 1 2 1 1 14 11
2 1 2 2 2 11 13
3 2 2 1 1 11 12 13
4 2 2 1 1 11 13 14
5 2 2 7 1 11 13 14
$EndElements
)";

std::string replaced(const std::string& text, const std::string& pattern, const std::string& by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

Mesh parse(const std::string& text) { return Mesh(detail::parse_gmsh(text, "a.msh")); }

std::string refusal(const std::string& text) {
  return error_message([&] { parse(text); });
}

std::string bytes_of(const std::string& name) {
  std::ifstream file(mesh_path(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Every cell's corners and every group, in a form that does not depend on node numbers.
std::string summary(const Mesh& mesh) {
  std::ostringstream text;
  const auto points = positions(mesh.coordinates());
  for (const int node : host_vector(mesh.cells().at(0).nodes))
    text << testing::PrintToString(points[node]);
  for (const Group& group : mesh.groups())
    text << '|' << group.name << group.size() << measure(mesh, group);
  return text.str();
}

TEST(Gmsh, OneMeshSavedInEightWays) {
  for (const std::string way : {"22_ascii", "22_binary", "22_twogroups", "41_ascii", "41_binary",
                                "41_parametric", "41_part3", "41_saveall"}) {
    SCOPED_TRACE(way);
    const Mesh mesh = read_mesh(mesh_path("block_" + way + ".msh"));
    EXPECT_EQ(mesh.num_cells(), 708);
    EXPECT_EQ(mesh.group("body").size(), 708);
    EXPECT_EQ(mesh.group("hole").size(), 80);
    EXPECT_NEAR(measure(mesh), 1.82337023658822, 1e-12);
    EXPECT_NEAR(measure(mesh, mesh.group("right")), 1, 1e-13);
  }
}

void expect_nodes_in_place(const CellBlock& block, const std::vector<Position>& points) {
  const auto nodes = host_vector(block.nodes);
  const auto reference = detail::lattice_positions(block.type, block.order);
  ASSERT_EQ(nodes.size(), reference.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    EXPECT_LT(
        distance(points[nodes[i]], map_straight(block.type, points, nodes.data(), reference[i])),
        1e-9)
        << name(block.type) << " of order " << block.order << ", node " << i;
  }
}

TEST(Gmsh, EachNodeLiesWhereItsReferencePointMaps) {
  for (int order = 1; order <= 3; ++order) {
    const Mesh mesh = read_mesh(mesh_path(detail::concatenate("straight_cells_", order, ".msh")));
    std::vector<CellBlock> blocks = mesh.cells();
    for (const Group& group : mesh.groups())
      blocks.insert(blocks.end(), group.elements.begin(), group.elements.end());
    ASSERT_EQ(blocks.size(), 5U);
    for (const CellBlock& block : blocks) {
      EXPECT_EQ(block.order, order);
      expect_nodes_in_place(block, positions(mesh.coordinates()));
    }
  }
}

TEST(Gmsh, AsSavedOrTyped) {
  for (const std::string& clean : {square, bytes_of("straight_cells_2.msh")}) {
    for (const std::string& text :
         {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n"),
          replaced(clean, "\n", "\n\n"), replaced(clean, "\n", "\n  "),
          clean.substr(0, clean.size() - 1), "\xEF\xBB\xBF" + clean,
          replaced(clean, "Nodes", "NODES"), "$Comments\nby me\n$EndComments\n" + clean,
          replaced(clean, "\\$Elements", "$$Notes\n1 $$ 2\n$$EndNotes\n$$Elements")}) {
      EXPECT_EQ(summary(parse(text)), summary(parse(clean))) << text;
    }
  }
}

TEST(Gmsh, TagsInAnyOrderAndWithGaps) {
  for (const auto& tags :
       {std::array{"23", "21", "24", "22"}, std::array{"7", "900", "5000000000", "42"}}) {
    std::string text = square;
    for (int i = 0; i < 4; ++i)
      text = replaced(text, detail::concatenate("\\b", 11 + i, "\\b"), tags[i]);
    EXPECT_EQ(summary(parse(text)), summary(parse(square)));
  }
}

TEST(Gmsh, EachCellCountsOnceAndEachGroupCanBeChosen) {
  const Mesh mesh = parse(square);
  EXPECT_EQ(mesh.num_cells(), 2);
  EXPECT_DOUBLE_EQ(measure(mesh, mesh.group("left wall")), 1);
  EXPECT_DOUBLE_EQ(measure(mesh, mesh.group("left inlet")), std::sqrt(2));
  EXPECT_DOUBLE_EQ(measure(mesh, mesh.group("7")), 0.5);
  EXPECT_EQ(mesh.group("Körper").size(), 2);
  EXPECT_EQ(mesh.group("1@2").name, "Körper");
  EXPECT_THAT(error_message([&] { mesh.group("1"); }), mentions("several", "1@1", "1@2"));
  EXPECT_THAT(error_message([&] { mesh.group("left"); }),
              mentions("no group 'left'", "'left inlet'"));
}

TEST(Gmsh, AMeshWithoutGroups) {
  const Mesh mesh = parse(replaced(replaced(square, "\\$PhysicalNames[^$]*\\$EndPhysicalNames", ""),
                                   "(\n\\d \\d) 2 \\d \\d ", "$1 0 "));
  EXPECT_EQ(mesh.num_cells(), 2);
  EXPECT_TRUE(mesh.groups().empty());
}

TEST(Gmsh, ABrokenFileGetsItsPlaceAndItsCause) {
  EXPECT_THAT(refusal(replaced(square, "2.2 0 8", "4 0 8")), mentions("a.msh:2:", "'4.0'"));
  EXPECT_THAT(refusal(replaced(square, "Nodes\n4", "Nodes\n1000000000000")),
              mentions("a.msh:12:", "claims 1000000000000"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "12 1,5 0 0")), mentions("a.msh:14:", "'1,5'"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "12 1 0")), mentions("a.msh:14:", "line ends"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "12 nan 0 0")),
              mentions("a.msh:14:", "node 12"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "11 1 0 0")),
              mentions("node 11 is defined twice"));
  EXPECT_THAT(refusal(replaced(square, "11 12 13", "11 99 13")),
              mentions("a.msh:22:", "element 3", "node 99"));
  EXPECT_THAT(refusal(replaced(square, "\n3 2 2", "\n3 6 2")), mentions("a.msh:22:", "prism"));
  EXPECT_THAT(refusal(replaced(square, "Elements\n5", "Elements\n4")),
              mentions("a.msh:24:", "count"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "12 2 2 0")),
              mentions("a.msh", "element 3", "flat"));
  EXPECT_THAT(refusal(""), mentions("a.msh", "$MeshFormat"));
  EXPECT_THAT(error_message([] { read_mesh("absent.msh"); }),
              mentions("absent.msh", "No such file"));
}

TEST(Gmsh, AFileCutShortIsNeverAccepted) {
  for (const char* name :
       {"block_22_ascii.msh", "block_22_binary.msh", "block_41_ascii.msh", "block_41_binary.msh"}) {
    const std::string whole = bytes_of(name);
    for (std::size_t size = 1; size + 1 < whole.size(); size += 1 + size / 50) {
      ASSERT_THAT(refusal(whole.substr(0, size)), testing::StartsWith("a.msh"))
          << name << " cut at " << size;
    }
  }
}

}  // namespace
}  // namespace tenon::test
