// What the command takes from an Abaqus deck, and what it refuses.
#include <numbers>

#include "command.hpp"

namespace tenon::test {
namespace {

const std::string axisymmetric = TENON_TEST_MESHES "/axisymmetric.inp";
const std::string plane_stress = TENON_TEST_MESHES "/plane_stress.inp";
const std::string pulled = "--fix Left:x --fix Pin:y --traction Right=1,0 --probe 2,1 ";

/// The plate of two squares, with another type of element and more cards.
std::string plate(const std::string& type, const std::string& cards = "") {
  std::string text = text_of(plane_stress);
  if (type.front() == 'S' || type.front() == 'M') text.replace(text.find("2,S2"), 4, "2,E2");
  return text.replace(text.find("CPS4"), 4, type) + cards;
}

const std::string section =
    "*Solid Section, elset=Plate, material=Steel\n0.5\n*Material, name=STEEL\n";

TEST(Decks, AnAxisymmetricTube) {
  const json heat =
      report(poisson(axisymmetric, "--order 4 --fix Bore=1 --fix Skin=0 --probe 1.5,0.5"));
  EXPECT_EQ(heat["model"], "axisymmetric");
  EXPECT_NEAR(heat["probes"][0]["value"][0], std::log2(4.0 / 3), 1e-4);
  EXPECT_NEAR(heat["reactions"]["Bore"][0], 2 * std::numbers::pi / std::numbers::ln2, 1e-4);
  EXPECT_NEAR(
      probed(poisson(axisymmetric, "--plane-strain --fix Bore=1 --fix Skin=0 --probe 1.5,0.5")),
      0.5, 1e-12);
  // Lamé's tube in plane strain: u = (1 + ν) ((1 − 2ν) r + 4 / r) / 3, and the hoop stress (1 + 4 /
  // r²) / 3.
  const json tube = report(elasticity(
      axisymmetric, "--order 4 --refine 2 --fix @boundary:y --pressure Bore=1 --probe 1,0.5"));
  EXPECT_NEAR(tube["probes"][0]["value"][0], 1.3 * 4.4 / 3, 1e-7);
  EXPECT_NEAR(tube["probes"][0]["stress"][2], 5.0 / 3, 1e-3);
}

TEST(Decks, ALumpIsRefusedOnlyWhereItChangesTheResult) {
  const Folder folder;
  const auto with = [&](const std::string& type) {
    return folder.write(plate("CPS4", "*Element, type=" + type + "\n9, 1, 3\n"));
  };
  const std::string heated = "--fix Left --source 1 --probe 2,1";
  const double heat = probed(poisson(plane_stress, heated));
  const double stretch = probed(elasticity(plane_stress, pulled));
  for (const char* const type : {"MASS", "SPRINGA", "DASHPOTA"})
    EXPECT_EQ(probed(poisson(with(type), heated)), heat) << type;
  for (const char* const type : {"MASS", "DASHPOTA"})
    EXPECT_EQ(probed(elasticity(with(type), pulled)), stretch) << type;
  EXPECT_THAT(failure(1, elasticity(with("SPRINGA"), pulled)), mentions("SPRINGA elements"));
  EXPECT_THAT(failure(1, poisson(with("GAPUNI"), heated)), mentions("GAPUNI elements"));
  for (const char* const type : {"MASS", "SPRING1"}) {
    if (!TENON_HAS_MODES) break;
    EXPECT_THAT(failure(1, solving("modes", with(type), "--density 1")), mentions(type));
  }
}

TEST(Decks, ASetMayHaveNodesThatNoCellUses) {
  const Folder folder;
  const std::string more = "*Node\n98, 2, 0.4\n*Nset, nset=End\n3, 6, 98";
  const std::string flags = "--fix Left:x --fix Pin:y --force End=1,0 --probe 2,1";
  EXPECT_NEAR(probed(elasticity(folder.write(plate("CPS4", more)), flags)),
              probed(elasticity(plane_stress, pulled)), 1e-12);
  EXPECT_THAT(tenon(elasticity(folder.write(plate("CPS4", more + ", 99")), flags)).err,
              mentions("warning", "node 99"));
}

TEST(Decks, TheOutputMayNotBeAnIncludedFile) {
  const Folder folder;
  const std::string included = folder.write(text_of(plane_stress), "mesh");
  const std::string deck = folder.write("*INCLUDE, INPUT=mesh\n");
  EXPECT_THAT(failure(1, poisson(deck, "--fix Left=1 --output " + included)),
              mentions("included by the mesh"));
  EXPECT_EQ(text_of(included), text_of(plane_stress));
}

TEST(Decks, ARodOnItsAxis) {
  const json rod =
      report(elasticity("box:tri:2", "--axisymmetric --fix ymin:y --pressure xmax=-1 --probe 0,1"));
  EXPECT_EQ(rod["probes"][0]["value"][0], 0);
  EXPECT_NEAR(rod["probes"][0]["value"][1], -0.6, 1e-9);
  EXPECT_NEAR(rod["probes"][0]["stress"][2], 1, 1e-8);
  EXPECT_NEAR(
      probed(poisson("box:quad:2", "--axisymmetric --order 2 --source 4 --fix xmax --probe 0,0")),
      1, 1e-10);
  EXPECT_THAT(failure(1, poisson("box:hex:1", "--axisymmetric")), mentions("--axisymmetric", "3D"));
  EXPECT_THAT(failure(1, poisson("box:quad:1", "--axisymmetric --thickness 2")),
              mentions("--thickness"));
  EXPECT_THAT(failure(2, elasticity("box:quad:1", "--axisymmetric --plane-stress")),
              mentions("--axisymmetric"));
  const Folder folder;
  const std::string across =
      folder.write("*NODE\n1,-1,0\n2,1,0\n3,0,1\n*ELEMENT,TYPE=CAX3\n1,1,2,3\n");
  EXPECT_THAT(failure(1, poisson(across, "--fix @boundary")), mentions("radius", "-1"));
}

TEST(Decks, AnAxisThatIsOffByRounding) {
  const Folder folder;
  const std::string path = folder.write(
      "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,8.7e-8,1\n*ELEMENT,TYPE=CAX4\n1,1,2,3,4\n"
      "*NSET,NSET=Base\n1,2\n*SURFACE,NAME=Skin\n1,S2\n");
  const json rod =
      report(elasticity(path, "--refine 2 --fix Base:y --pressure Skin=-1 --probe 0,1"));
  EXPECT_NEAR(rod["probes"][0]["stress"][2], 1, 1e-4);
}

TEST(Decks, TheElementTypeSetsThePlaneModel) {
  const Folder folder;
  const json stress = report(elasticity(plane_stress, pulled));
  EXPECT_EQ(stress["model"], "plane-stress");
  EXPECT_NEAR(stress["probes"][0]["value"][0], 2, 1e-9);
  EXPECT_NEAR(stress["probes"][0]["value"][1], -0.3, 1e-9);
  EXPECT_NEAR(probed(elasticity(plane_stress, pulled + "--plane-strain")), 1.82, 1e-9);
  EXPECT_NEAR(probed(elasticity(folder.write(plate("CPE4R")), pulled)), 1.82, 1e-9);
  const std::string mixed =
      folder.write(plate("CPE4", "*NODE\n7,1,2\n*ELEMENT,TYPE=CPS3\n3,4,5,7\n"));
  EXPECT_THAT(failure(1, elasticity(mixed, pulled)), mentions("CPE4", "CPS3", "--plane-stress"));
}

TEST(Decks, ShellsBeamsAndTrussesAreNoSolids) {
  const Folder folder;
  for (const char* type : {"S4R", "M3D4", "CPEG4"}) {
    const std::string path = folder.write(plate(type));
    EXPECT_THAT(failure(1, elasticity(path, pulled)), mentions(type));
    EXPECT_EQ(report({"assemble", path})["dofs"], 6);
  }
  const std::string bar = folder.write("*NODE\n1,0\n2,1\n*ELEMENT,TYPE=B31\n1,1,2\n");
  EXPECT_THAT(failure(1, elasticity(bar, "--fix @boundary")), mentions("B31"));
  const std::string edge = "*ELEMENT,TYPE=T3D2,ELSET=Rib\n9,1,2\n";
  EXPECT_NEAR(probed(elasticity(folder.write(plate("CPS4", edge)), pulled)), 2, 1e-9);
  const std::string stiffened =
      folder.write(plate("CPS4", edge + "*SOLID SECTION,ELSET=Rib,MATERIAL=M\n1\n"));
  EXPECT_THAT(failure(1, elasticity(stiffened, pulled)), mentions("T3D2", "section"));
  EXPECT_EQ(report({"info", stiffened})["cells"], 2);
}

TEST(Decks, TiesAndContactAreRefusedByName) {
  const Folder folder;
  for (const std::string card : {"*TIE", "*EQUATION", "*MPC", "*RIGID BODY", "*COUPLING",
                                 "*CONTACT PAIR", "*EMBEDDED ELEMENT"}) {
    const std::string path = folder.write(plate("CPS4", card + ", NAME=A\n1, 2\n"));
    EXPECT_THAT(failure(1, poisson(path, "--fix Left=1")), mentions(card));
  }
  EXPECT_EQ(report({"assemble", folder / "deck.inp"})["dofs"], 6);
}

TEST(Decks, MaterialsAndThicknessHoldUnlessAFlagReplacesThem) {
  const Folder folder;
  const std::string path =
      folder.write(plate("CPS4", section + "*Elastic\n4.D0, 0.25\n*Conductivity\n8,\n"));
  const json own = report(elasticity(path, pulled + "--refine 1"));
  EXPECT_NEAR(own["probes"][0]["value"][0], 0.5, 1e-9);
  EXPECT_NEAR(own["probes"][0]["value"][1], -0.0625, 1e-9);
  EXPECT_NEAR(own["reactions"]["Left"][0], -0.5, 1e-9);
  EXPECT_EQ(own["materials"],
            json::parse(R"({"Plate": {"young": 4, "poisson_ratio": 0.25, "thickness": 0.5}})"));
  const json replaced = report(elasticity(path, pulled + "--young 2 --thickness 3"));
  EXPECT_NEAR(replaced["probes"][0]["value"][1], -0.125, 1e-9);
  EXPECT_NEAR(replaced["reactions"]["Left"][0], -3, 1e-9);
  EXPECT_NEAR(probed(poisson(path, "--fix Left --flux Right=1 --probe 2,0")), 0.25, 1e-9);
  EXPECT_THAT(tenon(elasticity(path, pulled)).out,
              mentions("plane-stress", "young 4, poisson_ratio 0.25, thickness 0.5 in Plate"));

  // The right square is half as thick as the left, so it has twice the gradient.
  const std::string stepped = folder.write(
      plate("CPS4",
            "*ELSET,ELSET=A\n1\n*ELSET,ELSET=B\n2\n*MATERIAL,NAME=M\n"
            "*SOLID SECTION,ELSET=A,MATERIAL=M\n2\n*SOLID SECTION,ELSET=B,MATERIAL=M\n,\n"));
  EXPECT_NEAR(probed(poisson(stepped, "--fix Left --flux Right=1 --probe 2,0")), 1.5, 1e-9);
}

TEST(Decks, AMaterialThatIsNotOneNumberNeedsAFlag) {
  const Folder folder;
  for (const auto& [cards, cause] : {std::pair("*Elastic, type=ORTHO\n1,2,3\n", "TYPE=ORTHO"),
                                     {"*Elastic\n4,0.3,20\n3,0.3,500\n", "temperature"},
                                     {"*Elastic\n4,5,0,3\n", "decimal"},
                                     {"*Elastic\n4,0.3\n*Plastic\n1,0\n", "*PLASTIC"},
                                     {"*Hyperelastic, neo hooke\n1,0\n", "*HYPERELASTIC"}}) {
    const std::string path = folder.write(plate("CPS4", section + cards));
    EXPECT_THAT(failure(1, elasticity(path, pulled)), mentions("STEEL", cause, "--young"));
    EXPECT_NEAR(probed(elasticity(path, pulled + "--young Plate=2")), 1, 1e-9);
  }
  const std::string warm =
      folder.write(plate("CPS4", section + "*Elastic\n4,0.45,20\n3,0.45,500\n"));
  EXPECT_NEAR(probed(elasticity(warm, pulled + "--young 1"), 1), -0.45, 1e-9);
  const std::string unused = folder.write(plate("CPS4", "*MATERIAL,NAME=M\n*ELASTIC\n4,0.3\n"));
  EXPECT_THAT(failure(1, elasticity(unused, pulled)), mentions("'M'", "no section"));
  const std::string half = folder.write(plate(
      "CPS4",
      "*ELSET,ELSET=A\n1\n*SOLID SECTION,ELSET=A,MATERIAL=M\n*MATERIAL,NAME=M\n*ELASTIC\n4,0.3\n"));
  EXPECT_THAT(failure(1, elasticity(half, pulled)), mentions("element 2", "--young"));
}

TEST(Decks, StepsAreNotRead) {
  const Folder folder;
  const std::string path =
      folder.write(plate("CPS4", "*STEP\n*STATIC\n*CLOAD\n3,1,1\n*END STEP\n"));
  for (const char* flags : {"", "--fix Left"})
    EXPECT_THAT(failure(1, elasticity(path, flags)), mentions("steps are not read"));
  EXPECT_NEAR(probed(elasticity(path, pulled)), 2, 1e-9);
}

json group_of(const std::string& mesh, const char* name) {
  const json info = report({"info", mesh});
  for (const json& group : info["groups"]) {
    if (group["name"] == name) return group;
  }
  return {};
}

TEST(Decks, FacesOfShellsAndFreeFaces) {
  const std::string shell = TENON_TEST_MESHES "/shell_faces.inp";
  EXPECT_NEAR(probed(poisson(shell, "--fix Left --flux Right=1 --probe 2,0.5")), 2, 1e-9);
  EXPECT_EQ(group_of(shell, "Top")["dim"], 2);
  const Folder folder;
  const json rim = group_of(folder.write(plate("CPS4", "*SURFACE,NAME=Rim\n2,\n")), "Rim");
  EXPECT_EQ(rim["dim"], 1);
  EXPECT_EQ(rim["count"], 3);
  const std::string bricks =
      folder.write(text_of(TENON_TEST_MESHES "/mixed_cells_serendipity.inp") +
                   "*SURFACE,NAME=Skin\nVolume1\nVolume2\nVolume3\n");
  EXPECT_NEAR(report(poisson(bricks, "--fix Skin --source 1"))["energy"],
              report(poisson(bricks, "--fix @boundary --source 1"))["energy"], 1e-12);
}

TEST(Decks, TheTwoSidesOfAnInnerSurfaceStayApart) {
  const Folder folder;
  const std::string path =
      folder.write(plate("CPS4", "*SURFACE,NAME=A\n1,S2\n*SURFACE,NAME=B\n2,S4\n"));
  EXPECT_NEAR(report(elasticity(path, "--fix Left --pressure A=1"))["reactions"]["Left"][0], 1,
              1e-9);
  EXPECT_NEAR(report(elasticity(path, "--fix Left --pressure B=1"))["reactions"]["Left"][0], -1,
              1e-9);
}

TEST(Decks, ANodeSurfaceIsNotTheNodeSetOfItsName) {
  EXPECT_THAT(failure(1, poisson(TENON_TEST_MESHES "/same_name.inp", "--fix Left --source 1")),
              mentions("ambiguous"));
}

TEST(Decks, AFaceFromCaeIsItsNodesOrItsCells) {
  const Folder folder;
  const std::string path = folder.write(
      plate("CPS4", "*NSET,NSET=End\n3,6\n*ELSET,ELSET=End\n2\n*ELSET,ELSET=Left\n1\n"));
  const json heat = report(
      poisson(path, "--fix Left --flux End=1 --conductivity 1 --conductivity End=2 --probe 2,0"));
  EXPECT_NEAR(heat["probes"][0]["value"][0], 1.5, 1e-9);
  EXPECT_NEAR(heat["reactions"]["Left"][0], -1, 1e-9);
}

TEST(Decks, ANodeSetOfTwoSidesLeavesTheCellInTheirCornerFree) {
  const Folder folder;
  const std::string path = folder.write(
      "*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n*ELEMENT,TYPE=CPS3\n1,1,2,3\n2,1,3,4\n"
      "*NSET,NSET=A\n1,2\n*NSET,NSET=B\n2,3\n*NSET,NSET=Both\nA,B\n*NSET,NSET=All\nBoth,4\n");
  const auto energy = [&](const std::string& fixes) -> double {
    return report(poisson(path, "--source 1 --order 2 --refine 1 " + fixes))["energy"];
  };
  EXPECT_NEAR(energy("--fix Both"), energy("--fix A --fix B"), 1e-12);
  EXPECT_EQ(energy("--fix All"), 0);
}

TEST(Decks, ANodeSetTakesALoadAndHoldsALineInsideTheBody) {
  const std::string path = TENON_TEST_MESHES "/node_set_load.inp";
  for (const std::string more : {"", "--refine 2", "--order 3"})
    EXPECT_NEAR(probed(poisson(path, "--fix Left --flux Right=1 --probe 2,0.5 " + more)), 2, 1e-9);
  EXPECT_THAT(failure(1, poisson(plane_stress, "--fix Left --flux Pin=1")),
              mentions("'Pin'", "no facet"));
  const Folder folder;
  const std::string middle = folder.write(plate("CPS4", "*NSET,NSET=Middle\n2,5\n"));
  for (const std::string more : {"--order 2", "--refine 1"})
    EXPECT_NEAR(probed(poisson(middle, "--fix Left=1 --fix Middle --probe 2,0.5 " + more)), 0,
                1e-12);
}

}  // namespace
}  // namespace tenon::test
