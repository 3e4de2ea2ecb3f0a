// What holds for every format, and the readers of MFEM, Medit and VTK.
#include <set>
#include <tenon/element/detail/lattice.hpp>

#include "mesh_files.hpp"

namespace tenon::test {
namespace {

std::string refusal_of(const std::string& text) {
  return error_message([&] { parse_text(text); });
}

/// Returns each kind of element that it saw, as (type, nodes).
std::set<std::pair<CellType, int>> expect_nodes_in_place(const std::string& file) {
  const Mesh mesh = read_mesh(mesh_path(file));
  const auto points = positions(mesh.coordinates());
  std::vector<CellBlock> blocks = mesh.cells();
  for (const Group& group : mesh.groups())
    blocks.insert(blocks.end(), group.elements.begin(), group.elements.end());
  std::set<std::pair<CellType, int>> kinds;
  for (const CellBlock& block : blocks) {
    const auto nodes = host_vector(block.nodes);
    const auto reference = detail::lattice_positions(block.type, block.order);
    for (int k = 0; k < std::ssize(nodes); ++k) {
      const int n = k % block.width();
      EXPECT_LT(
          distance(points[nodes[k]], map_straight(block.type, points, &nodes[k - n], reference[n])),
          1e-9)
          << file << ": " << name(block.type) << " of " << block.width() << " nodes, node " << n;
    }
    kinds.emplace(block.type, block.width());
  }
  return kinds;
}

TEST(Formats, EachNodeLiesWhereItsReferencePointMaps) {
  using enum CellType;
  for (const char* const file : {"1.msh", "2.msh", "3.msh", "2.inp", "2.vtk"})
    EXPECT_EQ(expect_nodes_in_place(std::string("straight_cells_") + file).size(), 5U);
  EXPECT_THAT(expect_nodes_in_place("mixed_cells_2.msh"),
              testing::IsSupersetOf({std::pair(prism, 18), std::pair(pyramid, 14)}));
  for (const std::string suffix : {"msh", "inp", "vtk"}) {
    EXPECT_THAT(expect_nodes_in_place("mixed_cells_serendipity." + suffix),
                testing::IsSupersetOf({std::pair(quadrilateral, 8), std::pair(hexahedron, 20),
                                       std::pair(prism, 15)}));
    for (const char* const kind : {"1.", "serendipity."}) {
      if (kind + suffix == "serendipity.vtk") continue;
      // The floor's two parts have the areas 2.345 and 1.68.
      const Mesh mesh = read_mesh(mesh_path("mixed_cells_" + (kind + suffix)));
      EXPECT_NEAR(measure(mesh), 1.1 * (2.345 + 1.68) + 1.5 * 2.345, 1e-9) << kind << suffix;
      EXPECT_NEAR(measure(mesh, mesh.group(suffix == "vtk" ? "2" : "below")), 1.5 * 2.345, 1e-9);
    }
  }
}

std::string with_case(std::string text, int (*change)(int)) {
  for (char& c : text) c = static_cast<char>(change(static_cast<unsigned char>(c)));
  return text;
}

TEST(Formats, AsSavedOrTyped) {
  std::vector<std::string> files{"straight_cells_2.msh",
                                 "periodic_41_ascii.msh",
                                 "periodic_sector.msh",
                                 "two_bricks.inp",
                                 "mixed_cells_serendipity.inp",
                                 "two_cells.mesh",
                                 "square_as_field.mesh",
                                 "nodes_flat_h1.mesh",
                                 "periodic_strip.mesh",
                                 "bare_set_name.mesh",
                                 "plate_medit.mesh",
                                 "straight_cells_2_medit.mesh",
                                 "straight_cells_topology.msh",
                                 "loose_deck.inp",
                                 "point_mass.inp",
                                 "two_cells.vtk",
                                 "mixed_cells_1.vtk"};
  if (TENON_READS_VTU) files.emplace_back("two_cells.vtu");
  for (const std::string& file : files) {
    const std::string clean = bytes_of(file);
    const std::string expected = summary(parse_text(clean));
    for (const std::string& text :
         {replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          replaced(clean, "\n", " \t\n"), replaced(clean, "\n", "\n\n"),
          replaced(clean, "\n", "\n  "), "\n" + clean, clean.substr(0, clean.size() - 1),
          "\xEF\xBB\xBF" + clean, with_case(clean, std::toupper), with_case(clean, std::tolower)}) {
      EXPECT_EQ(summary(parse_text(text)), expected) << text;
    }
  }
}

TEST(Formats, AFileCutShortOrWithAFalseCountGetsItsPlace) {
  const std::string huge = "1000000000000";
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.mesh"), "vertices\n10", "vertices\n" + huge)),
              mentions("file:26:", huge));
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.vtk"), "POINTS 5", "POINTS " + huge)),
              mentions("file:8:", huge));
  std::vector<std::string> files{"two_cells.mesh",       "two_cells.vtk",
                                 "two_cells_binary.vtk", "two_bricks.inp",
                                 "nodes_flat_h1.mesh",   "mixed_cells_1_medit.mesh"};
  EXPECT_THAT(
      refusal_of(replaced(bytes_of("plate_medit.mesh"), "Vertices\n4", "Vertices\n" + huge)),
      mentions("file:4:", huge));
  if (TENON_READS_VTU) {
    EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.vtu"), "Cells=\"3", "Cells=\"" + huge)),
                mentions("file:14:", "1e+12"));
    files.insert(files.end(), {"two_cells.vtu", "two_cells_zlib_raw.vtu"});
  }
  for (const std::string& file : files) {
    const std::string whole = bytes_of(file);
    for (std::size_t size = 1; size < whole.size() / 2; size += 7)
      ASSERT_THAT(refusal_of(whole.substr(0, size)), testing::StartsWith("file"))
          << file << " cut at " << size;
  }
}

TEST(Formats, WhatIsNotSupportedIsRefusedByName) {
  const std::string deck = bytes_of("two_bricks.inp");
  EXPECT_THAT(refusal_of(replaced(deck, "C3D8R", "COH3D8")), mentions("file:20:", "'COH3D8'"));
  for (const char* const keyword : {"*NGEN", "*ELCOPY"})
    EXPECT_THAT(refusal_of(deck + keyword + ", a=b\n"), mentions(keyword, "not supported"));
  EXPECT_THAT(refusal_of(replaced(deck, "nset=Left", "system=C")), mentions("SYSTEM='C'"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("square_as_field.mesh"), "_P1", "_P5")),
              mentions("'H1_2D_P5' are not supported"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("nodes_solids_h1.mesh"), "H1_", "H1Pos_")),
              mentions("prism", "not supported"));
  EXPECT_THAT(refusal_of(" \n"), mentions("empty"));
  EXPECT_THAT(refusal_of("MFEM NC mesh v1.0\n"), mentions("'MFEM NC mesh v1.0' is not"));
  EXPECT_THAT(refusal_of("MFEM NURBS mesh v1.0\n"), mentions("'MFEM NURBS mesh v1.0' is not"));
  for (const char* const keyword : {"Polyhedra", "HexahedraQ2", "TrianglesP2Ordering"})
    EXPECT_THAT(refusal_of(replaced(bytes_of("plate_medit.mesh"), "Edges", keyword)),
                mentions("file:9:", keyword));
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.vtk"), "8 5 3", "7 5 3")),
              mentions("cell 0", "polygon"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.vtk"), "UNSTRUCTURED_GRID", "POLYDATA")),
              mentions("'POLYDATA'"));
  EXPECT_THAT(refusal_of("<VTKFile type='PolyData'/>"),
              mentions(TENON_READS_VTU ? "'PolyData'" : "TENON_READ_VTU"));
}

TEST(Formats, AMissingNodeIsNamed) {
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_bricks.inp"), "7, 2, 9", "7, 2, 19")),
              mentions("file:23:", "element 7", "node 19"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.mesh"), "5 9 6", "5 10 6")),
              mentions("file:10:", "vertex 10"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("plate_medit.mesh"), "1 3 4 2", "1 3 5 2")),
              mentions("file:15:", "vertex 5"));
  EXPECT_THAT(refusal_of(replaced(bytes_of("two_cells.vtk"), "1 4 3 0", "1 5 3 0")),
              mentions("cell 1", "point 5"));
}

TEST(Mfem, AttributesAndTheirSetsAreGroups) {
  const Mesh mesh = read_mesh(mesh_path("two_cells.mesh"));
  for (const auto& [group, size] :
       {std::pair("1", 1.0), std::pair("2", 0.5), std::pair("both cells", 1.5), std::pair("4", 0.5),
        std::pair("inlet", 1.0)})
    EXPECT_NEAR(measure(mesh, mesh.group(group)), size, 1e-14) << group;
  EXPECT_NEAR(measure(read_mesh(mesh_path("square_as_field.mesh"))), 6, 1e-14);
}

TEST(Mfem, EachNodeOfEachBasisIsInItsPlace) {
  const std::map<std::string, std::size_t> kinds{
      {"solids_h1", 5},      {"solids_cubic", 5}, {"solids_l2", 5}, {"flat_h1", 3},
      {"flat_bernstein", 3}, {"flat_l2", 3},      {"line_h1", 2}};
  for (const auto& [name, count] : kinds) {
    const std::string file = "nodes_" + name + ".mesh";
    EXPECT_EQ(expect_nodes_in_place(file).size(), count) << file;
    // Cells share their nodes, whether the file repeats them or not.
    const Mesh mesh = read_mesh(mesh_path(file));
    EXPECT_EQ(Space(mesh, {mesh.cells()[0].order}).num_nodes(), mesh.coordinates().extent_int(0))
        << file;
  }
}

TEST(Mfem, RoundedNodesMakeNoSeams) {
  const Mesh mesh = parse_text(replaced(bytes_of("nodes_solids_l2.mesh"), R"((\.\d{5})\d+)", "$1"));
  EXPECT_TRUE(mesh.seams().empty());
}

TEST(Mfem, ACurvedCellAndABareName) {
  EXPECT_NEAR(measure(read_mesh(mesh_path("curved_mfem.mesh"))), 19.0 / 30, 1e-14);
  EXPECT_NEAR(measure(read_mesh(mesh_path("bare_set_name.mesh")), "Plate"), 1, 1e-14);
}

TEST(Mfem, APeriodicMeshIsJoinedAsItIsRead) {
  const std::string text = bytes_of("periodic_strip.mesh");
  const Mesh mesh = parse_text(text);
  EXPECT_NEAR(measure(mesh), 3, 1e-12);
  EXPECT_NEAR(measure(mesh, "@boundary"), 6, 1e-12);
  EXPECT_NEAR(measure(mesh, "3@1"), 3, 1e-12);
  EXPECT_EQ(Space(mesh, {1}).num_nodes(), 3 * 4);
  EXPECT_EQ(Space(refine(make_periodic(mesh)), {2}).num_nodes(), 12 * 13);
  EXPECT_NEAR(measure(parse_text(replaced(text, "boundary[^v]*", "boundary\n0\n")), "1@1"), 6,
              1e-12);
}

TEST(Medit, EachNodeIsInItsPlace) {
  using enum CellType;
  EXPECT_THAT(expect_nodes_in_place("straight_cells_2_medit.mesh"),
              testing::ElementsAre(std::pair(point, 1), std::pair(line, 3), std::pair(triangle, 6),
                                   std::pair(quadrilateral, 9), std::pair(tetrahedron, 10)));
  const Mesh mesh = read_mesh(mesh_path("mixed_cells_1_medit.mesh"));
  EXPECT_EQ(mesh.cells().size(), 4U);
  EXPECT_NEAR(measure(mesh, "1"), 1.1 * (2.345 + 1.68), 1e-9);
  EXPECT_NEAR(measure(mesh, "2"), 1.5 * 2.345, 1e-9);
  EXPECT_NEAR(measure(mesh, "3"), 2.345 + 1.68, 1e-9);
}

TEST(Medit, ReferencesAreGroups) {
  const std::string plate = bytes_of("plate_medit.mesh");
  EXPECT_THAT(summary(parse_text(plate)), testing::EndsWith(" 1 1| 1 1| 1 1|"));
  EXPECT_EQ(summary(parse_text(
                replaced(plate, "Edges", "Corners 2 1 2\n# Hints\nNormals\n1\n-1e0 0\n$&"))),
            summary(parse_text(plate)));
  // A mesher gives a vertex the reference of its edge.
  const Mesh mesh = parse_text(replaced(replaced(plate, "\n0 0 0", "\n0 0 5"), "2 1 0", "2 1 6"));
  EXPECT_EQ(mesh.num_cells(), 2);
  EXPECT_EQ(mesh.group("5").dim, 1);
  EXPECT_EQ(mesh.group("5@0").size(), 1);
  EXPECT_TRUE(mesh.group("6").is_node_set);
  EXPECT_THAT(refusal_of(replaced(plate, "Triangles\n2", "Triangles\n1")),
              mentions("file:15:", "too low"));
}

TEST(Gmsh, TheTopologyOfVersion2IsPassedOver) {
  const std::string text = bytes_of("straight_cells_topology.msh");
  EXPECT_EQ(summary(parse_text(text)),
            summary(parse_text(replaced(text, R"(\$Entities[^$]*\$EndEntities)", ""))));
}

TEST(Vtk, WhatTheFirstReleaseWroteComesBackWhole) {
  if (!TENON_READS_VTU) return;
  const Mesh mesh = read_mesh(mesh_path("written_by_0_1_0.vtu"));
  EXPECT_EQ(mesh.num_cells(), 25);
  EXPECT_NEAR(measure(mesh, "layer"), 1.1 * (2.345 + 1.68), 1e-9);
  EXPECT_NEAR(measure(mesh, "below"), 1.5 * 2.345, 1e-9);
}

TEST(Vtk, OneMeshSavedInSixWays) {
  const std::string expected = summary(read_mesh(mesh_path("two_cells.vtk")));
  EXPECT_THAT(expected, testing::EndsWith(" 1 1| 1 1| 1 0.5|"));
  EXPECT_EQ(summary(read_mesh(mesh_path("two_cells_binary.vtk"))), expected);
  for (const char* const way : {"", "_zlib_base64", "_zlib_raw", "_appended_base64"}) {
    if (!TENON_READS_VTU) break;
    EXPECT_EQ(summary(read_mesh(mesh_path(detail::concatenate("two_cells", way, ".vtu")))),
              expected);
  }
}

}  // namespace
}  // namespace tenon::test
