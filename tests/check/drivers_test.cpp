// Every program that Tenon builds, as a child process.
#include <fstream>

#include "support/error_message.hpp"
#include "support/process.hpp"

namespace tenon::test {
namespace {

const std::string programs = TENON_PROGRAMS "/";
const std::string block = TENON_TEST_MESHES "/block_41_ascii.msh";

TEST(LostText, TheWholeMessageComesThroughAPipe) {
  std::ifstream source(TENON_EXAMPLES "/out_of_bounds.cpp");
  int line = 1;
  for (std::string text; std::getline(source, text) && text.find("K(row, 2)") == std::string::npos;)
    ++line;
  const Outcome outcome = run_program(
      {"bash", "-o", "pipefail", "-c", "\"$0\" 2>&1 >/dev/null | cat", programs + "out_of_bounds"});
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.out, mentions("out_of_bounds.cpp:" + std::to_string(line) + ":",
                                    "'stiffness'", "(7, 2)", "4 x 3", "dimension 0"));
}

/// Returns stderr, where the tool lists the views that outlive Kokkos.
std::string run_with_tool(int status, std::vector<std::string> words) {
  // Kokkos 3 reads the first variable, and later versions the second.
  const std::string variable = TENON_OLD_KOKKOS ? "KOKKOS_PROFILE_LIBRARY=" : "KOKKOS_TOOLS_LIBS=";
  words[0] = programs + words[0];
  words.insert(words.begin(), {"env", variable + TENON_LIVE_VIEWS_TOOL});
  const Outcome outcome = run_program(words);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  return outcome.err;
}

TEST(Lifetime, TheToolSeesALateView) {
  EXPECT_THAT(run_with_tool(0, {"late_view"}), mentions("alive at finalize: [late]"));
}

TEST(Lifetime, NoViewOutlivesKokkosOnSuccessOrFailure) {
  const std::vector<std::pair<int, std::vector<std::string>>> runs{
      {0, {"own_elements"}},
      {0, {"existing_code"}},
      {0, {"ceed_layout"}},
      {0, {"checked_kernel"}},
      {0, {"histogram"}},
      {0, {"poisson", block}},
      {1, {"poisson", "absent.msh"}},
      {1, {"elasticity", block}},
      {0, {"heat"}},
      {0, {"supg"}},
      {0, {"neo_hookean"}},
      {0, {"plasticity"}},
      {0, {"maxwell"}},
      {0, {"darcy"}},
      {0, {"stokes"}},
      {0, {"rubber_tube"}},
      {0, {"interior_penalty"}},
      {0, {"hanging_node"}},
      {0, {"tenon", "solve", "elasticity", block, "--fix", "left", "--body-force", "0,x,1"}},
      {0, {"tenon", "info", block}},
      {0, {"tenon", "assemble", block}},
      {0, {"tenon", "solve", "poisson", block, "--fix", "left=y"}},
      {1,
       {"tenon", "solve", "poisson", block, "--fix", "left=y", "--max-iterations", "1",
        "--preconditioner", "jacobi"}},
      {1, {"tenon", "solve", "poisson", block, "--source", "sqrt(-x)"}},
      {0,
       {"assembly_benchmark", "Q1", "4", "plan", "reassembly", "forms", "newton", "atomics",
        "apply"}},
      {2, {"assembly_benchmark", "huge"}},
      {0, {"drop_in_benchmark", "tiny"}},
      {1, {"drop_in_benchmark", "tiny", "much"}},
      {0, {"reducer_benchmark", "tiny"}},
      {0, {"view_benchmark", "tiny"}}};
  for (const auto& [status, words] : runs) {
    EXPECT_THAT(run_with_tool(status, words), mentions("alive at finalize: []"))
        << testing::PrintToString(words);
  }
}

}  // namespace
}  // namespace tenon::test
