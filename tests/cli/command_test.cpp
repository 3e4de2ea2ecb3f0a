// The `tenon` command, as a script sees it.
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "support/error_message.hpp"
#include "support/process.hpp"

namespace tenon::test {
namespace {

using Words = std::vector<std::string>;
using nlohmann::json;

const std::string block = TENON_TEST_MESHES "/block_41_ascii.msh";

Outcome tenon(Words words) {
  words.insert(words.begin(), TENON_COMMAND);
  return run_program(words);
}

json report(Words words) {
  words.emplace_back("--json");
  const Outcome outcome = tenon(words);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

/// The one line that a failure prints.
std::string failure(int status, const Words& words) {
  const Outcome outcome = tenon(words);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  return outcome.err;
}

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

TEST(Command, BadInputIsOneMessageAndStatus1) {
  EXPECT_THAT(failure(1, {"info", "absent.msh"}), mentions("absent.msh", "No such file"));
  EXPECT_THAT(failure(1, {"info", "box:prism:2"}), mentions("box:prism:2"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "top"}), mentions("'top'", "'hole'"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--source", "1"}),
              mentions("nothing on it is fixed"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--source", "2*w"}),
              mentions("--source", "2*w"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "left=1,5"}),
              mentions("'1,5'", "point"));
  EXPECT_THAT(failure(1, {"solve", "poisson", "box:tri:2", "--fix", "xmin=1/x"}),
              mentions("not finite at (0"));
  EXPECT_THAT(failure(1, {"solve", "poisson", block, "--fix", "left=y", "--max-iterations", "1"}),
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
}

TEST(Command, HelpAndVersion) {
  EXPECT_THAT(tenon({"solve", "poisson", "--help"}).out, mentions("--fix"));
  EXPECT_THAT(tenon({"--version"}).out, testing::StartsWith("tenon "));
}

}  // namespace
}  // namespace tenon::test
