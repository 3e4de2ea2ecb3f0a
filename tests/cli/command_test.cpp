// The `tenon` command, as a script sees it.
#include "command.hpp"

namespace tenon::test {
namespace {

const std::string le10 = TENON_TEST_MESHES "/le10.msh";
const std::string block = TENON_TEST_MESHES "/block_41_ascii.msh";

TEST(Command, InfoListsTheGroups) {
  const json info = report({"info", block, "--refine", "1"});
  EXPECT_EQ(info["dim"], 3);
  EXPECT_EQ(info["cells"], 8 * 708);
  EXPECT_EQ(info["ranks"], 1);
  EXPECT_NEAR(info["measure"], 1.82337023658822, 1e-12);
  ASSERT_EQ(info["groups"].size(), 4U);
  EXPECT_EQ(info["groups"][0]["name"], "left");
  EXPECT_EQ(info["groups"][0]["count"], 4 * 44);
  EXPECT_THAT(tenon({"info", block}).out, mentions("708 in 3D", "hole"));
}

TEST(Command, AssembleCountsDofsAndNonzeros) {
  const json scalar =
      report({"assemble", "box:hex:2", "--order", "2", "--repeat", "2", "--kokkos-num-threads=1"});
  EXPECT_EQ(scalar["dofs"], 125);
  EXPECT_EQ(scalar["nnz"], 17 * 17 * 17);
  EXPECT_EQ(scalar["max_connectivity"], 8);
  EXPECT_TRUE(scalar["backend"] != "OpenMP" || scalar["threads"] == 1);
  for (const char* step : {"read", "space", "pattern", "assemble"})
    EXPECT_GT(scalar["seconds"][step], 0);
  EXPECT_EQ(report({"assemble", "box:tri:1", "--form", "elasticity"})["nnz"], 4 * 14);
}

TEST(Command, JoinsPeriodicSidesOnlyWhenAsked) {
  const std::string sector = TENON_TEST_MESHES "/periodic_sector.msh";
  EXPECT_EQ(report({"assemble", sector})["dofs"].get<int>() -
                report({"assemble", sector, "--periodic"})["dofs"].get<int>(),
            4);
  // With the cuts joined, the boundary is the two arcs, and u = ln r.
  const json solved = report({"solve", "poisson", sector, "--periodic", "--order", "3", "--refine",
                              "1", "--fix", "@boundary=ln(x^2+y^2)/2", "--probe", "1.5,0"});
  EXPECT_NEAR(solved["probes"][0]["value"][0], std::log(1.5), 1e-5);
  EXPECT_THAT(failure(1, {"assemble", block, "--periodic"}), mentions("no periodic links"));
  EXPECT_THAT(failure(1, {"solve", "elasticity", sector, "--periodic"}), mentions("turns"));
}

TEST(Command, SolvesOnAnAbaqusFileAsOnGmshs) {
  const auto energy = [](const std::string& mesh) -> double {
    return report({"solve", "elasticity", mesh, "--order", "2", "--fix", "left", "--pressure",
                   "right=1"})["energy"];
  };
  EXPECT_NEAR(energy(TENON_TEST_MESHES "/block.inp") / energy(block), 1, 1e-9);
}

TEST(Command, SolvesOnARealPart) {
  const json result = report(
      {"solve", "poisson", TENON_BRACKET, "--order", "2", "--source", "1", "--fix", "@boundary"});
  EXPECT_EQ(result["dofs"], 26'635);
  EXPECT_EQ(result["nnz"], 656'617);
  EXPECT_NEAR(result["energy"], 1.92925233679034e-09, 1e-17);
  EXPECT_NEAR(result["reactions"]["@boundary"][0], -0.000194347844770587, 1e-12);
  EXPECT_LE(result["residual"], 1e-10);
}

TEST(Command, TakesExpressionsThatStartWithAMinusOrCompare) {
  // u = x² + 1
  const json result = report({"solve", "poisson", "box:quad:4", "--order", "2", "--source", "-2",
                              "--fix", "xmin=y>=0", "--fix", "xmax=x^2+1"});
  EXPECT_EQ(result["range"], json::parse("[[1, 2]]"));
  EXPECT_NEAR(result["energy"], -8.0 / 3, 1e-9);
  EXPECT_NEAR(result["reactions"]["xmax"][0], 2, 1e-8);
}

TEST(Command, TheBracketsTemperature) {
  const json result = report({"solve", "poisson", TENON_BRACKET, "--order", "2", "--conductivity",
                              "50", "--convection", "fixed=1000,20", "--flux", "load=1e4"});
  EXPECT_NEAR(result["range"][0][1], 52.363895, 1e-6);
}

TEST(Command, SolvesWithoutAMatrix) {
  const json heat =
      report({"solve", "poisson", TENON_BRACKET, "--order", "2", "--conductivity", "50",
              "--convection", "fixed=1000,20", "--flux", "load=1e4", "--matrix-free"});
  EXPECT_NEAR(heat["range"][0][1], 52.363895, 1e-6);
  EXPECT_EQ(heat["nnz"], 0);
  const json solid =
      report({"solve", "elasticity", TENON_BRACKET, "--order", "1", "--young", "210e9", "--fix",
              "fixed", "--traction", "load=0,0,-1e6", "--matrix-free"});
  EXPECT_NEAR(solid["energy"], 0.0274395120688, 1e-7 * 0.027);
  EXPECT_NEAR(solid["reactions"]["fixed"][2], 1053.12063692, 1e-5);
  EXPECT_THAT(failure(1, {"solve", "poisson", "box:hex:2", "--source", "1", "--matrix-free"}),
              mentions("nothing on it is fixed"));
  EXPECT_THAT(failure(2, {"solve", "poisson", "box:hex:2", "--matrix-free", "--preconditioner",
                          "gauss-seidel"}),
              mentions("--matrix-free", "jacobi"));
}

// The example `elasticity` checks order 2.
TEST(Command, TheBracketsEnergy) {
  const json result = report({"solve", "elasticity", TENON_BRACKET, "--order", "1", "--young",
                              "210e9", "--fix", "fixed", "--traction", "load=0,0,-1e6"});
  EXPECT_EQ(result["dofs"], 12'354);
  EXPECT_NEAR(result["energy"], 0.0274395120688, 1e-7 * 0.027);
  EXPECT_NEAR(result["reactions"]["fixed"][2], 1053.12063692, 1e-5);
}

TEST(Command, TheNafemsLe10Plate) {
  for (const auto& [order, energy, stress] :
       {std::tuple("2", 349.896569479, -5.4037e6), {"3", 361.388994919, -5.3909e6}}) {
    const json result = report(
        {"solve",      "elasticity", le10,        "--order",    order,       "--young", "210e9",
         "--fix",      "sym_x:x",    "--fix",     "sym_y:y",    "--fix",     "outer:x", "--fix",
         "outer:Y, x", "--fix",      "midline:z", "--pressure", "upper=1e6", "--probe", "2,0,0.3"});
    EXPECT_NEAR(result["energy"], energy, 1e-4 * energy);
    EXPECT_NEAR(result["probes"][0]["stress"][1], stress, -0.002 * stress);
    EXPECT_EQ(result["reactions"].size(), 4U);
    EXPECT_EQ(result["reactions"]["sym_x"][1], 0);
  }
}

TEST(Command, CoefficientsMayVary) {
  // u = x, with k = 1 + x.
  const json result =
      report({"solve", "poisson", "box:tri:3", "--conductivity", "1+x", "--source", "-1", "--flux",
              "xmin=x-1", "--convection", "xmax=max(1,1+y),1+2/(1+y)", "--probe", "0.3,0.9",
              "--preconditioner", "gauss-seidel", "--solver", "builtin"});
  EXPECT_NEAR(result["probes"][0]["value"][0], 0.3, 1e-9);
  EXPECT_FALSE(result["probes"][0].contains("stress"));
}

TEST(Command, AGroupsMaterialWinsOverTheGeneralOne) {
  // Two squares in a row, pulled along it.
  const std::string path = testing::TempDir() + "tenon_two_materials.msh";
  std::ofstream(path) << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n6\n1 0 0 5\n2 1 0 5\n3 2 0 "
                         "5\n4 0 1 5\n5 1 1 5\n6 2 1 5\n$EndNodes\n"
                         "$Elements\n4\n1 3 2 1 1 2 3 6 5\n2 3 2 2 2 1 2 5 4\n3 1 2 3 3 1 4\n4 1 2 "
                         "4 4 3 6\n$EndElements\n";
  const json heat = report({"solve", "poisson", path, "--conductivity", "1=4", "--conductivity",
                            "2", "--fix", "3", "--flux", "4=1", "--probe", "1,0.5"});
  EXPECT_NEAR(heat["probes"][0]["value"][0], 0.5, 1e-9);
  EXPECT_NEAR(heat["range"][0][1], 0.75, 1e-9);
  const json pulled = report({"solve", "elasticity", path, "--young", "2=2", "--young", "4",
                              "--poisson-ratio", "0", "--fix", "3", "--pressure", "4=-1"});
  EXPECT_NEAR(pulled["range"][0][1], 0.75, 1e-9);
  EXPECT_THAT(failure(1, {"assemble", path, "--output", path}), mentions("the mesh itself"));
  std::filesystem::remove(path);
}

TEST(Command, PlaneStrainAndPlaneStress) {
  Words words{"solve", "elasticity", "box:quad:2", "--order",  "2",       "--fix", "xmin:x",
              "--fix", "ymin:y",     "--traction", "xmax=1,0", "--probe", "1,1"};
  const json strain = report(words)["probes"][0];
  EXPECT_NEAR(strain["value"][0], 0.91, 1e-8);
  EXPECT_NEAR(strain["stress"][2], 0.3, 1e-8);
  words.emplace_back("--plane-stress");
  const json stress = report(words)["probes"][0];
  EXPECT_NEAR(stress["value"][1], -0.3, 1e-8);
  EXPECT_EQ(stress["stress"][2], 0);
  words.insert(words.end(), {"--body-force", "4*x,0"});
  EXPECT_NEAR(report(words)["reactions"]["xmin"][0], -3, 1e-8);
}

TEST(Command, ShowsProgressOnlyOnATerminal) {
  const std::string line = "solve poisson box:tri:4 --source 1 --fix xmin";
  EXPECT_THAT(run_program({"script", "-qec", TENON_COMMAND " " + line, "/dev/null"}).out,
              mentions("\r\033[Kassemble", "\r\033[Ksolve"));
  EXPECT_EQ(run_program({"sh", "-c", TENON_COMMAND " " + line}).err, "");
}

TEST(Command, BadPhysicsIsNamed) {
  const auto refusal = [](const char* problem, const Words& flags) {
    Words words{"solve", problem, "box:quad:2", "--fix", "xmin"};
    words.insert(words.end(), flags.begin(), flags.end());
    return failure(1, words);
  };
  EXPECT_THAT(refusal("poisson", {"--conductivity", "x-0.5"}),
              mentions("--conductivity", " at (", "positive"));
  EXPECT_THAT(refusal("poisson", {"--conductivity", "xmin=2"}), mentions("needs cells"));
  EXPECT_THAT(refusal("poisson", {"--convection", "xmax=1,5,20"}),
              mentions("needs 2 values", "has 3"));
  EXPECT_THAT(refusal("poisson", {"--flux", "top=1"}), mentions("'top'", "'ymax'"));
  EXPECT_THAT(refusal("poisson", {"--probe", "2,0"}), mentions("(2, 0, 0) is in no cell"));
  EXPECT_THAT(refusal("poisson", {"--output", "absent/u.vtu"}),
              mentions("absent/u.vtu", "No such file"));
  EXPECT_THAT(refusal("elasticity", {"--young", "1+x"}), mentions("--young", "a number"));
  EXPECT_THAT(refusal("elasticity", {"--poisson-ratio", "0.5"}), mentions("0.5"));
  EXPECT_THAT(refusal("elasticity", {"--traction", "xmax=0,0,1"}), mentions("along z", "2D"));
  EXPECT_THAT(refusal("elasticity", {"--fix", "xmax:z"}), mentions("'z'"));
  EXPECT_THAT(
      failure(1, {"solve", "elasticity", "box:quad:2", "--fix", "xmin:x", "--body-force", "0,1"}),
      mentions("along y"));
  EXPECT_THAT(failure(2, {"solve", "poisson", "box:quad:2", "--flux", "xmin"}),
              mentions("--flux", "'='"));
}

TEST(Command, BadInputIsOneMessageAndStatus1) {
  EXPECT_THAT(failure(1, {"info", "absent.msh"}), mentions("absent.msh", "No such file"));
  EXPECT_THAT(failure(1, {"info", "box:wedge:2"}), mentions("box:wedge:2"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "top"}), mentions("'top'", "'hole'"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--source", "1"}),
              mentions("nothing on it is fixed"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--source", "2*w"}),
              mentions("--source", "2*w"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "left=1,5"}),
              mentions("'1,5'", "point"));
  EXPECT_THAT(failure(1, {"solve", "poisson", "box:tri:2", "--fix", "xmin=1/x"}),
              mentions("not finite at (0"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "left=y", "--max-iterations", "1",
                          "--preconditioner", "jacobi"}),
              mentions("no convergence"));
}

TEST(Command, ATangledCellIsNamed) {
  const std::string path = testing::TempDir() + "tenon_tangled.msh";
  std::ofstream(path)
      << "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n"
         "3 0.4 0.4 0\n4 0 1 0\n$EndNodes\n$Elements\n1\n42 3 0 1 2 3 4\n$EndElements\n";
  EXPECT_THAT(failure(1, {"assemble", path}), mentions(path, "element 42", "tangled"));
  std::filesystem::remove(path);
}

TEST(Command, BadUsageIsStatus2) {
  EXPECT_THAT(failure(2, {}), mentions("--help"));
  EXPECT_THAT(failure(2, {"assemble", block, "--order", "5"}), mentions("--order"));
  EXPECT_THAT(failure(2, {"info", block, "--colour"}), mentions("--colour"));
  EXPECT_THAT(failure(2, {"solve", "poison", block}), mentions("solve poisson"));
  EXPECT_THAT(failure(2, {"solve", "poisson"}), mentions("MESH"));
  EXPECT_THAT(failure(2, {"solve", "poisson", block, "--max-iterations", "1e5"}),
              mentions("'1e5'", "digits"));
  EXPECT_THAT(failure(2, {"assemble", block, "--output", "--json"}), mentions("--output"));
  EXPECT_THAT(failure(2, {"assemble", block, "--plane-stress"}), mentions("--form elasticity"));
  EXPECT_THAT(failure(2, {"info", block, "--kokkos-num-threads=abc"}), mentions("'abc'"));
  // Kokkos 4 prints a warning of its own first.
  const Outcome unknown = tenon({"info", block, "--kokkos-colour"});
  EXPECT_EQ(unknown.status, 2);
  EXPECT_EQ(unknown.out, "");
  EXPECT_THAT(unknown.err,
              testing::MatchesRegex("(Warning: [^\n]*Kokkos::initialize[^\n]*\n)?"
                                    "tenon: this Kokkos has no flag --kokkos-colour\n"));
}

TEST(Command, GeneralFlagsMayStandAnywhere) {
  EXPECT_EQ(json::parse(
                tenon({"--json", "solve", "--refine", "1", "poisson", "box:quad:1"}).out)["cells"],
            4);
}

TEST(Command, HelpAndVersion) {
  EXPECT_THAT(tenon({"solve", "poisson", "--help"}).out, mentions("--fix"));
  EXPECT_THAT(tenon({"--version"}).out, testing::StartsWith("tenon "));
}

}  // namespace
}  // namespace tenon::test
