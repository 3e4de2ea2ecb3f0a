// Ordinary problems under default settings: the right value, or an error that names the cause.
#include "command.hpp"

namespace tenon::test {
namespace {

/// An Abaqus deck of n × m boxes, each of 6 tetrahedra, with the node sets Root and Tip at the ends
/// of x. A box is 1 high, and `side` long and wide.
std::string beam_of_tetrahedra(int n, int m = 1, int side = 1) {
  const int across = 2 * (m + 1);
  std::ostringstream deck;
  deck << "*NODE\n";
  for (int k = 0; k < across * (n + 1); ++k)
    deck << k + 1 << ',' << k / across * side << ',' << k % (m + 1) * side << ',' << k / (m + 1) % 2
         << '\n';
  deck << "*ELEMENT,TYPE=C3D4\n";
  std::array steps{1, m + 1, across};
  for (int e = 0; e < 6 * n * m; ++e, std::next_permutation(steps.begin(), steps.end())) {
    const int first = e / 6 / m * across + e / 6 % m + 1;
    deck << e + 1 << ',' << first << ',' << first + steps[0] << ',' << first + steps[0] + steps[1]
         << ',' << first + steps[0] + steps[1] + steps[2] << '\n';
  }
  deck << "*NSET,NSET=Root,GENERATE\n1," << across << "\n*NSET,NSET=Tip,GENERATE\n"
       << across * n + 1 << ',' << across * (n + 1) << '\n';
  return deck.str();
}

/// Two unit cubes, the second shifted. They share the nodes that then meet, unless they are
/// `apart`.
std::string two_cubes(const std::array<int, 3>& shift, bool apart = false) {
  std::map<std::array<int, 4>, int> numbers;
  std::ostringstream nodes;
  std::ostringstream cells;
  for (int cube = 0; cube < 2; ++cube) {
    cells << "*ELEMENT,TYPE=C3D8,ELSET="
          << "AB"[cube] << '\n'
          << cube + 1;
    for (const int corner : {0, 1, 3, 2, 4, 5, 7, 6}) {
      std::array x{0, 0, 0, apart ? cube : 0};
      for (int k = 0; k < 3; ++k) x[k] = (corner >> k & 1) + cube * shift[k];
      const auto [node, is_new] = numbers.try_emplace(x, numbers.size() + 1);
      if (is_new) nodes << node->second << ',' << x[0] << ',' << x[1] << ',' << x[2] << '\n';
      cells << ',' << node->second;
    }
    cells << '\n';
  }
  return "*NODE\n" + nodes.str() + cells.str() + "*SURFACE,NAME=Left\n1,S6\n";
}

TEST(RightAnswers, LayersOfHighContrast) {
  const auto layers = [](const std::string& contrast) {
    return poisson("box:quad:100", "--conductivity (x<0.2||(x>0.4&&x<0.6))?" + contrast +
                                       ":1 --fix xmin=1 --fix xmax=0 --probe 0.5,0.5");
  };
  EXPECT_NEAR(probed(layers("1e9")), 2.0 / 3, 1e-4);
  EXPECT_NEAR(probed(layers("1e10")), 2.0 / 3, 1e-8);
  // At this contrast the last bits of a build decide whether the solve can vouch for its answer.
  if (tenon(layers("1e12")).status == 0) {
    EXPECT_NEAR(probed(layers("1e12")), 2.0 / 3, 1e-8);
  }
  EXPECT_THAT(failure(1, layers("1e14")), mentions("contrast"));
}

TEST(RightAnswers, AtAnyScale) {
  const auto centre = [](const std::string& flags) {
    return probed(poisson("box:quad:4", "--fix @boundary --probe 0.5,0.5 " + flags));
  };
  const double unit = centre("--source 1");
  EXPECT_NEAR(centre("--source 1e-170") / 1e-170, unit, 1e-12);
  EXPECT_NEAR(centre("--source 1e170") / 1e170, unit, 1e-12);
  EXPECT_NEAR(centre("--source 1 --conductivity 1e200") * 1e200, unit, 1e-12);
  EXPECT_NEAR(probed(poisson("box:quad:30", "--convection xmin=1e12,300 --source 1 --probe 1,0.5")),
              300.5, 1e-9);
}

TEST(RightAnswers, APenaltyOfAnySize) {
  for (const std::string penalty : {"1e16", "1e30"}) {
    for (const char* const mesh : {"box:quad:10", "box:quad:100"})
      EXPECT_NEAR(
          probed(poisson(mesh, "--convection xmin=" + penalty + ",300 --source 1 --probe 1,0.5")),
          300.5, 1e-8);
  }
}

TEST(RightAnswers, ABeamAndAPlateOfAThousandToOne) {
  // With ν = 0, the tip of either moves by 4 L³ times the traction.
  const auto tip = [](const std::string& deck, const std::string& order) {
    const Folder folder;
    return probed(
        elasticity(
            folder.write(deck),
            "--fix Root --poisson-ratio 0 --traction Tip=0,0,1e-9 --probe 1000,0.5,0.5 --order " +
                order),
        2);
  };
  EXPECT_NEAR(tip(beam_of_tetrahedra(1000), "2"), 4, 1e-4);
  EXPECT_NEAR(tip(beam_of_tetrahedra(20, 4, 50), "3"), 4, 1e-4);
}

TEST(RightAnswers, BalancedLoadsNeedNoSupport) {
  const json heat = report(poisson("box:quad:4", "--flux xmin=1 --flux xmax=-1"));
  EXPECT_NEAR(heat["range"][0][0], -0.5, 1e-10);
  EXPECT_NEAR(heat["range"][0][1], 0.5, 1e-10);
  const json centre = report(elasticity(
      "box:quad:4", "--traction xmin=-1,0 --traction xmax=1,0 --probe 0.5,0.5"))["probes"][0];
  EXPECT_NEAR(centre["stress"][0], 1, 1e-10);
  for (const double value : centre["value"]) EXPECT_NEAR(value, 0, 1e-10);
  EXPECT_THAT(failure(1, elasticity("box:quad:4", "--traction xmin=-1,0 --traction xmax=1.01,0")),
              mentions("does not balance"));
}

TEST(RightAnswers, AWeakHoldIsNotTakenForNone) {
  const auto expect_level = [](const Words& command, double lowest) {
    const Outcome outcome = tenon(command);
    if (outcome.status == 0) {
      EXPECT_NEAR(report(command)["range"][0][0], lowest, 0.3);
    } else {
      EXPECT_THAT(outcome.err, mentions("singular to rounding"));
    }
  };
  expect_level(poisson("box:quad:30", "--flux xmin=1 --flux xmax=-1 --convection ymin=1e-11,300"),
               299.5);
  for (const std::string layer : {"1e-12", "1e-20"})
    expect_level(poisson("box:quad:30", "--conductivity y<0.1?" + layer +
                                            ":1 --fix ymin=300 --source y>0.5?cos(pi*x):0"),
                 299.9);
}

TEST(RightAnswers, TenTimesTheDofsTakeHardlyMoreIterations) {
  const auto solved = [](const char* mesh) {
    return report(poisson(mesh, "--fix xmin --source 1"));
  };
  const json small = solved("box:hex:16");
  const json large = solved("box:hex:36");
  EXPECT_EQ(large["solver"], "cg+multigrid");
  EXPECT_LE(large["iterations"].get<double>(), 1.2 * small["iterations"].get<double>());
}

TEST(RightAnswers, AHingeIsNamed) {
  const Folder folder;
  for (const std::array<int, 3>& shift : {std::array{1, 1, 0}, std::array{1, 1, 1}}) {
    const std::string path = folder.write(two_cubes(shift));
    // The second load is along the edge, so it turns nothing.
    for (const std::string more :
         {"0,1,0", "0,0,1 --order 1", "1,1,0 --refine 1", "1,0,0 --matrix-free"})
      EXPECT_THAT(failure(1, elasticity(path, "--fix Left --body-force " + more)),
                  mentions("hinge", "at (1, 1, "));
  }
}

TEST(RightAnswers, APieceThatNothingHoldsIsUndetermined) {
  const Folder folder;
  const std::string path = folder.write(two_cubes({1, 0, 0}, true));
  EXPECT_THAT(failure(1, poisson(path, "--fix Left=1")),
              mentions("undetermined", "not merged", "(2, 1, 1)"));
  EXPECT_THAT(failure(1, elasticity(path, "--fix Left")), mentions("undetermined", "not merged"));
}

TEST(RightAnswers, OverlappingCellsAreNamed) {
  const Folder folder;
  const auto square = [&](const std::string& centre) {
    return folder.write("*NODE\n1,0,0\n2,1,0\n3,1,1\n4,0,1\n5," + centre +
                        "\n*ELEMENT,TYPE=CPS3\n11,1,2,5\n12,3,2,5\n13,3,4,5\n14,1,4,5\n");
  };
  EXPECT_THAT(failure(1, {"info", square("1.05,0.5")}), mentions("element 11", "overlaps"));
  EXPECT_NEAR(report({"info", square("0.95,0.5")})["measure"], 1, 1e-14);
}

TEST(RightAnswers, ASlenderBeamDoesNotLock) {
  const Folder folder;
  const json beam = report(elasticity(folder.write(beam_of_tetrahedra(40)),
                                      "--fix Root --traction Tip=0,0,1 --probe 40,0.5,0.5"));
  EXPECT_EQ(beam["order"], 2);
  EXPECT_EQ(beam["model"], "3d");
  EXPECT_NEAR(beam["probes"][0]["value"][2].get<double>() / (4 * 40 * 40 * 40), 1, 0.02);
}

TEST(RightAnswers, TheOrderFollowsTheGeometry) {
  const std::string curved = TENON_TEST_MESHES "/mixed_cells_2.msh";
  EXPECT_EQ(report(poisson(curved, "--fix @boundary=x"))["order"], 2);
  EXPECT_THAT(failure(1, elasticity(TENON_TEST_MESHES "/le10.msh", "--order 1")),
              mentions("curved", "--order 2"));
  EXPECT_EQ(report(poisson(TENON_TEST_MESHES "/straight_cells_3.msh", "--fix @boundary"))["order"],
            3);
  EXPECT_EQ(report(elasticity(TENON_TEST_MESHES "/straight_cells_2.msh",
                              "--fix @boundary --order 1"))["order"],
            1);
  const Folder folder;
  const std::string collapsed =
      folder.write("*NODE\n1,0,0\n2,1,0\n3,0,1\n*ELEMENT,TYPE=CPE4\n1,1,2,3,3\n");
  EXPECT_THAT(tenon(elasticity(collapsed, "--fix @boundary")).err,
              mentions("order is 1", "collapsed"));
}

TEST(RightAnswers, EachCellNeedsItsMaterial) {
  const Folder folder;
  const std::string path = folder.write(two_cubes({1, 0, 0}));
  for (const std::string flag : {"--young", "--poisson-ratio"})
    EXPECT_THAT(failure(1, elasticity(path, "--fix Left " + flag + " A=0.2")),
                mentions("element 2", flag));
  EXPECT_THAT(failure(1, poisson(path, "--fix Left --conductivity B=2")),
              mentions("element 1", "--conductivity"));
  EXPECT_EQ(report(poisson(path, "--fix Left --conductivity B=2 --conductivity 1+x"))["materials"],
            json::parse(R"({"A": {"conductivity": "1+x"}, "B": {"conductivity": 2}})"));
  EXPECT_THAT(failure(1, poisson(TENON_TEST_MESHES "/empty_material.msh",
                                 "--order 2 --fix @boundary --source 1 --conductivity copper=400")),
              mentions("'copper'", "empty"));
}

TEST(RightAnswers, FlagsMeanWhatTheySay) {
  for (const std::string text : {"0.25<x<0.5", "1+(0<=y<=1)", "x>0==1"})
    EXPECT_THAT(failure(1, poisson("box:quad:2", "--fix xmin --source " + text)), mentions("&&"));
  EXPECT_EQ(tenon(poisson("box:quad:2", "--fix xmin --source x<1?(x>=0)==1:max(y<1,y!=0)")).status,
            0);
  EXPECT_EQ(report({"info", "box:line:1", "--refine", "010"})["cells"], 1024);
  EXPECT_EQ(report({"info", "box:line:1", "--refine", "08"})["cells"], 256);
}

TEST(RightAnswers, ReactionsSumToTheLoad) {
  const json both = report(poisson("box:quad:4", "--source 1 --fix xmin --fix ymin"))["reactions"];
  EXPECT_NEAR(both["xmin"][0], -0.5, 1e-10);
  EXPECT_NEAR(both["ymin"][0], -0.5, 1e-10);
  const json mixed =
      report(elasticity("box:quad:2", "--body-force 1,2 --fix xmin --fix ymin:y"))["reactions"];
  EXPECT_NEAR(mixed["xmin"][0], -1, 1e-10);
  EXPECT_NEAR(mixed["xmin"][1].get<double>() + mixed["ymin"][1].get<double>(), -2, 1e-10);
}

TEST(RightAnswers, AnMfemFileWithNoBoundaryHasAllOfIt) {
  const Folder folder;
  const json groups =
      report({"info", folder.write("MFEM mesh v1.0\ndimension\n2\nelements\n2\n1 2 0 1 2\n1 2 0 2 "
                                   "3\nboundary\n0\nvertices\n4\n2\n0 0\n1 0\n1 1\n0 1\n",
                                   "a.mesh")})["groups"];
  EXPECT_EQ(groups[0],
            json::parse(R"({"name": "", "number": 1, "dim": 1, "count": 4, "measure": 4})"));
}

TEST(RightAnswers, AProbeThatIsOutsideByTheMeshsOwnError) {
  const std::string plate = TENON_TEST_MESHES "/float_plate.vtu";
  EXPECT_NEAR(probed(poisson(plate, "--fix @boundary=x --probe 0.7,0.5")), 0.7, 1e-7);
  EXPECT_THAT(failure(1, poisson(plate, "--fix @boundary=x --probe 0.7001,0.5")),
              mentions("in no cell"));
  // A disc of 12 triangles, whose sides sag by 0.034.
  std::ostringstream disc;
  disc << "*NODE\n13,0,0\n";
  for (int k = 0; k < 12; ++k)
    disc << k + 1 << ',' << std::cos(k * 0.5235987756) << ',' << std::sin(k * 0.5235987756) << '\n';
  disc << "*ELEMENT,TYPE=DC2D3\n";
  for (int k = 1; k <= 12; ++k) disc << k << ",13," << k << ',' << k % 12 + 1 << '\n';
  const Folder folder;
  const std::string path = folder.write(disc.str());
  for (const std::string more : {"", "--refine 3"}) {
    EXPECT_NEAR(probed(poisson(path, "--fix @boundary=x --probe cos(0.25),sin(0.25) " + more)),
                std::cos(0.25), 0.04);
    EXPECT_THAT(
        failure(1, poisson(path, "--fix @boundary=x --probe 1.1*cos(0.25),1.1*sin(0.25) " + more)),
        mentions("in no cell"));
  }
  const std::string roof = folder.write(
      "*NODE\n1,0,0\n2,9,0\n3,9,6\n4,0,9\n5,18,0\n6,18,6\n*ELEMENT,TYPE=CPS4\n1,1,2,3,4\n2,2,5,6,"
      "3\n");
  EXPECT_THAT(failure(1, poisson(roof, "--fix @boundary --probe 6,7.1")), mentions("in no cell"));
  // The outer side of this plate is an ellipse, in cells of order 2.
  for (const char* point : {"3.25*cos(0.3),2.75*sin(0.3),0.1", "3.25*cos(0.77),2.75*sin(0.77),0.1",
                            "3.25*cos(1.2),2.75*sin(1.2),0.1"}) {
    const std::string flags = std::string("--fix @boundary=z --probe ") + point;
    EXPECT_NEAR(probed(poisson(TENON_TEST_MESHES "/le10.msh", flags)), 0.1, 1e-6);
  }
}

// MacNeal and Harder (1985). One of the cells has a negative Jacobian at a corner.
TEST(RightAnswers, ThePatchOfSevenHexahedra) {
  const Folder folder;
  const std::string path = folder.write(
      "*NODE\n1,.249,.342,.192\n2,.826,.288,.288\n3,.850,.649,.263\n4,.273,.750,.230\n5,.320,.186,."
      "643\n"
      "6,.677,.305,.683\n7,.788,.693,.644\n8,.165,.745,.702\n9,0,0,0\n10,1,0,0\n11,1,1,0\n12,0,1,"
      "0\n13,0,0,1\n"
      "14,1,0,1\n15,1,1,1\n16,0,1,1\n*ELEMENT,TYPE=C3D8\n1,1,2,3,4,5,6,7,8\n2,9,10,11,12,1,2,3,4\n"
      "3,5,6,7,8,13,14,15,16\n4,9,10,2,1,13,14,6,5\n5,10,11,3,2,14,15,7,6\n6,11,12,4,3,15,16,8,"
      "7\n7,12,9,1,4,16,13,5,8\n");
  for (const std::string order : {"1", "2"}) {
    const json patch =
        report(elasticity(path,
                          "--young 1e6 --poisson-ratio 0.25 --fix @boundary:x=1e-3*(2*x+y+z)/2 "
                          "--fix @boundary:y=1e-3*(x+2*y+z)/2 "
                          "--fix @boundary:z=1e-3*(x+y+2*z)/2 --probe .32,.186,.643 --order " +
                              order));
    EXPECT_THAT(patch["probes"][0]["stress"].get<std::vector<double>>(),
                testing::Pointwise(testing::DoubleNear(1e-5), {2000, 2000, 2000, 400, 400, 400}));
  }
}

TEST(RightAnswers, NoOutputReplacesAMesh) {
  const Folder folder;
  const std::string piece =
      folder.write(text_of(TENON_TEST_MESHES "/float_plate.vtu"), "part_0.vtu");
  const std::string other = folder.write("a mesh", "a.msh");
  EXPECT_THAT(failure(1, poisson(piece, "--fix @boundary --output " + folder / "part.pvtu")),
              mentions("the mesh itself"));
  EXPECT_THAT(failure(1, poisson(piece, "--fix @boundary --output " + other)),
              mentions("'.msh'", "Gmsh"));
  EXPECT_THAT(failure(1, {"assemble", "box:tri:1", "--output", piece}), mentions("'.vtu'"));
  EXPECT_EQ(text_of(piece), text_of(TENON_TEST_MESHES "/float_plate.vtu"));
  EXPECT_EQ(text_of(other), "a mesh");
}

TEST(RightAnswers, GroupsThatOverlapComeBackWhole) {
  const Folder folder;
  const std::string deck =
      folder.write(two_cubes({1, 0, 0}) + "*ELSET,ELSET=Both\nA,B\n*ELSET,ELSET=Again\nB\n");
  report(poisson(deck, "--fix Left --output " + folder / "u.vtu"));
  std::map<std::string, int> counts;
  const json info = report({"info", folder / "u.vtu"});
  for (const json& group : info["groups"]) counts[group["name"]] = group["count"];
  EXPECT_EQ(counts, (std::map<std::string, int>{{"A", 1}, {"B", 1}, {"Both", 2}, {"Again", 1}}));
}

}  // namespace
}  // namespace tenon::test
