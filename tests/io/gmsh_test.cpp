// Each variant of Gmsh's format gives the same mesh, and a broken file gives its line and cause.
#include "mesh_files.hpp"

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

Mesh parse(const std::string& text) { return parse_text(text, "a.msh"); }

std::string refusal(const std::string& text) {
  return error_message([&] { parse(text); });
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

TEST(Gmsh, UnknownSectionsAreSkipped) {
  for (const std::string& text :
       {"$Comments\nby me\n$EndComments\n" + square,
        replaced(square, "\\$Elements", "$$Notes\n1 $$ 2\n$$EndNotes\n$$Elements")})
    EXPECT_EQ(summary(parse(text)), summary(parse(square))) << text;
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
  EXPECT_THAT(refusal(replaced(square, "\n3 2 2", "\n3 90 2")), mentions("a.msh:22:", "prism"));
  EXPECT_THAT(refusal(replaced(square, "Elements\n5", "Elements\n4")),
              mentions("a.msh:24:", "count"));
  EXPECT_THAT(refusal(replaced(square, "12 1 0 0", "12 2 2 0")),
              mentions("a.msh", "element 3", "flat"));
  EXPECT_THAT(refusal(""), mentions("a.msh", "empty"));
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
