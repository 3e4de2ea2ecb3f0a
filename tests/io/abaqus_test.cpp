// Abaqus decks: sets, instances, includes, and what people type loosely.
#include "mesh_files.hpp"

namespace tenon::test {
namespace {

std::string deck_refusal(const std::string& text, const Files& others = {}) {
  return error_message([&] { parse_text(text, "job/main.inp", others); });
}

struct NormalAlongX {
  KOKKOS_FUNCTION double operator()(Point p) const { return p.normal()[0]; }
};

TEST(Abaqus, SetsSurfacesAndContinuedLines) {
  const Mesh mesh = read_mesh(mesh_path("two_bricks.inp"));
  EXPECT_NEAR(measure(mesh), 2, 1e-14);
  for (const auto& [group, size] : {std::pair("first", 1), std::pair("SECOND", 1),
                                    std::pair("Whole, bar", 2), std::pair("Ends", 9)})
    EXPECT_EQ(mesh.group(group).size(), size) << group;
  const Space space(mesh, {2});
  const auto x = positions(space.node_coordinates());
  const auto top = host_vector(space.nodes(mesh.group("Top")));
  EXPECT_EQ(top.size(), 15U);
  for (const int node : top) EXPECT_EQ(x[node][2], 1);
  EXPECT_NEAR(Assembler(DefaultExec(), space).integrate(integral(NormalAlongX()).over("Joint")), 1,
              1e-14);
  EXPECT_EQ(
      summary(parse_text(replaced(bytes_of("two_bricks.inp"), "\\b(1[0-2])\\b", "50000000$1"))),
      summary(mesh));
}

TEST(Abaqus, EachFaceOfEachSolidIsAFacetOfItsOwn) {
  const std::string deck = bytes_of("mixed_cells_serendipity.inp");
  for (const auto& [volume, faces] :
       {std::pair("Volume1", 6), std::pair("Volume2", 5), std::pair("Volume3", 4)}) {
    std::string surfaces = "*Surface, name=all\n";
    for (int face = 1; face <= faces; ++face)
      surfaces += detail::concatenate(volume, ", S", face, '\n');
    const Mesh mesh = parse_text(deck + surfaces);
    Assembler assembler(DefaultExec(), Space(mesh, {1}));
    // Normals out of a closed surface sum to 0. The two prisms share a face, and each has its side.
    const double sum = assembler.integrate(integral(NormalAlongX()).over("all"));
    if (faces == 6) {
      EXPECT_NEAR(sum, 0, 1e-12);
    }
    if (faces > 4) {
      EXPECT_EQ(mesh.group("all").size(), faces == 6 ? 6 : 10);
    }
  }
}

TEST(Abaqus, ANodeSetHasTheDofsBetweenItsNodes) {
  const Mesh bricks = read_mesh(mesh_path("two_bricks.inp"));
  EXPECT_EQ(Space(bricks, {3}).nodes(bricks.group("Ends")).size(), 2 * 16U);
  const Mesh fine = refine(bricks, 2);
  EXPECT_EQ(Space(fine, {2}).nodes(fine.group("Ends")).size(), 2 * 81U);
  // This set has the nodes in the middle of edges too, and its faces are inside the body.
  const Mesh mesh =
      parse_text(bytes_of("mixed_cells_serendipity.inp") + "*Nset, nset=held, elset=floor\n");
  for (const int order : {1, 2}) {
    const Space space(mesh, {order});
    EXPECT_EQ(host_vector(space.nodes(mesh.group("held"))),
              host_vector(space.nodes(mesh.group("floor"))));
  }
}

TEST(Abaqus, InstancesAreShiftedAndThenTurned) {
  const Mesh mesh =
      parse_text(replaced(bytes_of("two_bricks.inp"), "\\*End Instance",
                          "$&\n*Instance, name=Up, part=bar\n5, 0, 0\n0, 1, 0, 0, 1, 2, 90\n$&"));
  EXPECT_EQ(mesh.num_cells(), 4);
  const auto x = positions(mesh.coordinates());
  const auto left = host_vector(mesh.group("Up.Left").elements.at(0).nodes);
  EXPECT_LT(distance(x[left.at(0)], {1, 6, 0}), 1e-14);
  EXPECT_EQ(mesh.group("Bar-1.First").size(), 1);
}

TEST(Abaqus, ASmallFileCannotListAHugeModel) {
  std::string deck = bytes_of("block.inp") + "*Elset, elset=many, generate\n";
  for (int k = 0; k < 3000; ++k) deck += "1,9999\n";
  EXPECT_THAT(deck_refusal(deck), mentions("members", "limit"));
  deck = "*Part, name=a\n" + bytes_of("block.inp") + "** " + std::string(1 << 20, 'x') +
         "\n*End Part\n";
  for (int k = 0; k < 100; ++k)
    deck += detail::concatenate("*Instance, part=a, name=", k, "\n*End Instance\n");
  EXPECT_THAT(deck_refusal(deck), mentions("instances copy", "limit"));
}

const std::string brick_nodes =
    "1,0,0,0\n2,3,0,0\n3,3,1,0\n4,0,1,0\n5,0,0,2\n6,3,0,2\n7,3,1,2\n8,0,1,2\n";
const std::string brick_cell = "*ELEMENT,TYPE=C3D8,ELSET=Block\n1,1,2,3,4,5,6,7,8\n";
const std::string brick = "*NODE\n" + brick_nodes + brick_cell;

TEST(Abaqus, IncludedLooseOrWithLumps) {
  const std::string expected = summary(parse_text(brick));
  EXPECT_THAT(expected, testing::EndsWith("block 1 6|"));
  for (const char* const file : {"include/job.inp", "point_mass.inp", "loose_deck.inp"})
    EXPECT_EQ(summary(read_mesh(mesh_path(file))), expected) << file;
  for (const std::string& text :
       {">**\n" + brick, ">" + brick, "§" + brick, "<" + brick, "A title\n" + brick,
        brick + "*ELSET,ELSET=Block\n1,99\n*NSET,NSET=None\n99\n",
        replaced(brick, "8,0,1,2", "8, 0, 1, 2, 7"), replaced(brick, "8,0,1,2", "8,0.,1.,2.,,0."),
        replaced(brick, "8,0,1,2", "$&,0,0,1"), replaced(brick, "8,0,1,2", "$&,1.,1.,0."),
        replaced(brick, "7,8\n", "7,8,0,99\n")})
    EXPECT_EQ(summary(parse_text(text)), expected) << text;
}

TEST(Abaqus, ALumpIsNoCellEvenBesideTrusses) {
  const std::string springs = "*NODE\n" + brick_nodes + "*ELEMENT,TYPE=SPRINGA,ELSET=All\n5,1,7\n";
  const Mesh mesh =
      parse_text(springs + "*ELEMENT,TYPE=T3D2,ELSET=All\n1,1,2\n*NSET,NSET=Ends,ELSET=All\n");
  EXPECT_EQ(measure(mesh), 3);
  EXPECT_EQ(mesh.group("All").size(), 1);
  EXPECT_EQ(mesh.group("Ends").size(), 3);
  EXPECT_THAT(deck_refusal(springs), mentions("only", "SPRINGA"));
}

TEST(Abaqus, ALumpMayNameItsInstance) {
  const std::string deck = bytes_of("two_bricks.inp");
  const Mesh mesh = parse_text(deck + "*Element, type=MASS\n1, Bar-1.7\n");
  EXPECT_EQ(summary(mesh), summary(parse_text(deck)));
  EXPECT_EQ(mesh.deck()->more_mass, "MASS elements");
}

TEST(Abaqus, ASurfaceMayHaveBothSidesOfAFace) {
  const Mesh mesh =
      parse_text(bytes_of("two_bricks.inp") +
                 "*Surface, name=Both\nBar-1.First, S4\nBar-1.Second, S6\nBar-1.First, S4\n");
  EXPECT_EQ(mesh.group("Both").size(), 2);
  EXPECT_NEAR(
      Assembler(DefaultExec(), Space(mesh, {1})).integrate(integral(NormalAlongX()).over("Both")),
      0, 1e-14);
}

TEST(Abaqus, WhatMayBeASlipIsRefused) {
  const std::string pointed = replaced(brick, "2,3,0,0", "2,3.,0,0");
  for (const std::string& text :
       {replaced(brick, "7,3,1,2", "7,3,1,2,0"), replaced(brick, "7,3,1,2", "7,3,0,1,0,2,0"),
        replaced(pointed, "7,3,1,2", "7,3,1,2,5"), replaced(pointed, "7,3,1,2", "7, 3, 1,5, 0"),
        replaced(pointed, "7,3,1,2", "7,3,5,1.,0.")})
    EXPECT_THAT(deck_refusal(text), mentions("main.inp:8:", "decimal")) << text;
  EXPECT_THAT(deck_refusal("*NODE\n1,0,0\n2,2,0\n3,2,1,5\n*ELEMENT,TYPE=CPS3\n1,1,2,3\n"),
              mentions("main.inp:4:", "decimal"));
  EXPECT_THAT(deck_refusal(replaced(brick, "7,3,1,2", "7, 3,5, 1,0, 1,0")), mentions("decimal"));
  EXPECT_THAT(deck_refusal(replaced(brick, "C3D8", "C3D4")), mentions("element 1", "4 nodes"));
  EXPECT_THAT(deck_refusal(replaced(brick, "7,8\n", "7,8,2,1,2,3,4,5,6,7,8\n")),
              mentions("8 nodes"));
  // The next element's number must not make up for a node that is missing.
  EXPECT_THAT(deck_refusal(replaced(brick, "7,8\n", "7\n8,1,2,3,4,5,6,7,8\n")),
              mentions("element 1", "8 nodes"));
  EXPECT_THAT(deck_refusal(brick + "*SURFACE,NAME=Top\n2,S2\n"),
              mentions("element 2", "not defined"));
}

TEST(Includes, AreRelativeToTheFileThatHasThem) {
  const Files files{{"job/parts/a b.inp",
                     "\xEF\xBB\xBF*NODE, INPUT=../nodes.txt\r\n*INCLUDE,\r\nINPUT=cells.inp"},
                    {"job/nodes.txt", brick_nodes.substr(0, brick_nodes.size() - 1)},
                    {"job/parts/cells.inp", ">" + brick_cell}};
  const std::string expected = summary(parse_text(brick));
  for (const std::string& text : {std::string("*include, input=\"parts/a b.inp\""),
                                  std::string("*Include,Input=parts\\a b.inp\n"),
                                  "*NODE\n*INCLUDE,INPUT=nodes.txt\n" + brick_cell})
    EXPECT_EQ(summary(parse_text(text, "job/main.inp", files)), expected) << text;
}

TEST(Includes, AnErrorNamesItsOwnFileAndLine) {
  const std::string main = "** A job\n*INCLUDE,INPUT=mesh.inp\n";
  const auto with = [&](const std::string& mesh) {
    return deck_refusal(main, {{"job/mesh.inp", mesh}});
  };
  EXPECT_THAT(with(replaced(brick, "3,3,1", "3,x,1")), mentions("job/mesh.inp:4:", "'x'"));
  EXPECT_THAT(with(replaced(brick, "4,0,1", "3,0,1")),
              mentions("job/mesh.inp:5:", "node 3", "twice"));
  EXPECT_THAT(with(brick.substr(0, brick.size() - 3)), mentions("job/mesh.inp:", "8 nodes"));
  EXPECT_THAT(deck_refusal(main + "*NGEN\n", {{"job/mesh.inp", brick}}),
              mentions("job/main.inp:3:"));
  EXPECT_THAT(deck_refusal(main), mentions("job/main.inp:2:", "job/mesh.inp", "no such file"));
  EXPECT_THAT(with("*INCLUDE,INPUT=main.inp\n"),
              mentions("job/mesh.inp:1:", "main.inp includes itself"));
  EXPECT_THAT(with(std::string("*\0N\0", 4)), mentions("job/mesh.inp", "not plain text"));
  EXPECT_THAT(error_message([] { read_mesh(mesh_path("include/device.inp")); }),
              mentions("no regular file"));
}

TEST(Includes, AFileThatIsNoDeckIsNotRepeated) {
  for (const char* const secret : {"hunter2\n", "1,hunter2\n* a list\n", "TYPE=hunter2\n"}) {
    for (const char* const card :
         {"*NODE\n", "*ELEMENT,TYPE=C3D8,\n", "*ELSET,ELSET=a\n", "*SURFACE,NAME=a\n"}) {
      const std::string message =
          deck_refusal(brick + card + "*INCLUDE,INPUT=notes\n", {{"job/notes", secret}});
      EXPECT_THAT(message, mentions("job/notes:1:"));
      EXPECT_THAT(message, testing::Not(testing::ContainsRegex("hunter|HUNTER")));
    }
  }
  const Mesh mesh =
      parse_text(brick + "*ELASTIC\n*INCLUDE,INPUT=notes\n", "main.inp", {{"notes", "hunter2"}});
  EXPECT_EQ(mesh.deck()->materials.at(0).young.obstacle, "*ELASTIC with text, which is no number");
}

TEST(Includes, HaveLimits) {
  const auto chain = [](int files, int times, const std::string& last) {
    Files all{{detail::concatenate("job/", files), last}};
    for (int k = 0; k < files * times; ++k)
      all[detail::concatenate("job/", k % files)] +=
          detail::concatenate("*INCLUDE,INPUT=", k % files + 1, '\n');
    return all;
  };
  const std::string main = "*INCLUDE,INPUT=0\n";
  EXPECT_EQ(measure(parse_text(main, "job/main.inp", chain(15, 1, brick))), 6);
  EXPECT_THAT(deck_refusal(main, chain(16, 1, brick)), mentions("16 deep"));
  EXPECT_THAT(deck_refusal(main, chain(10, 10, "")), mentions("10000 includes"));
  EXPECT_THAT(deck_refusal(main, chain(1, 100, "**" + std::string(1 << 20, 'x'))),
              mentions("repeat", "limit"));
}

}  // namespace
}  // namespace tenon::test
