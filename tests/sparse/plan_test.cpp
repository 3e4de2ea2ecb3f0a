// A plan's life: reuse, limits, and what it refuses.
#include <numeric>

#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {
namespace {

Csr assemble(const AssemblyPlan<>& plan, const Problem& problem) {
  const auto matrix = plan.make_matrix(DefaultExec());
  plan.fill(DefaultExec(), make_matrices(problem), matrix);
  return host_matrix(matrix);
}

TEST(Reuse, ALargeProblemThenASmallOne) {
  const DefaultExec exec;
  AssemblyPlan plan(exec, make_restriction(fan(3)));
  for (const int n : {5000, 4, 300, 3}) {
    const Problem problem = with_integers(fan(n));
    plan = AssemblyPlan(exec, make_restriction(problem.rows));
    expect_same_matrix(assemble(plan, problem), reference_matrix(problem));
  }
}

TEST(Reuse, ZerosKeepThePatternAndLeaveNothingStale) {
  const DefaultExec exec;
  Problem problem = with_integers(fan(17));
  const AssemblyPlan plan(exec, make_restriction(problem.rows));
  const auto matrix = plan.make_matrix(exec);
  plan.fill(exec, make_matrices(problem), matrix);
  std::fill(problem.matrices[0].begin(), problem.matrices[0].end(), 0);
  plan.fill(exec, make_matrices(problem), matrix);
  EXPECT_EQ(matrix.nnz(), 5 * 17 + 1);
  expect_same_matrix(host_matrix(matrix), reference_matrix(problem));
}

TEST(Reuse, MatricesShareTheGraphAndOutliveThePlan) {
  const DefaultExec exec;
  const Problem problem = with_integers(fan(5));
  std::optional plan = AssemblyPlan(exec, make_restriction(problem.rows));
  const auto filled = plan->make_matrix(exec);
  const auto untouched = plan->make_matrix(exec);
  plan->fill(exec, make_matrices(problem), filled);
  plan.reset();
  EXPECT_EQ(filled.graph.entries.data(), untouched.graph.entries.data());
  EXPECT_THAT(host_vector(untouched.values), testing::Each(0));
  expect_same_matrix(host_matrix(filled), reference_matrix(problem));
}

TEST(Plan, NoArrayGoesThroughTheHost) {
  const auto restriction = make_restriction(fan(10'000));
  const ToolEvents events = record_events([&] { AssemblyPlan(DefaultExec(), restriction); });
  EXPECT_THAT(events.kernels, testing::Contains("tenon::plan::find_slots"));
  // Only the count of each class of rows comes back.
  EXPECT_THAT(events.copies, testing::Each(testing::Le(100U)));
}

/// Element e holds the `width` dofs from (e modulo `distinct`) × `width` on.
ElementRestriction<> cliques(int elements, int width, int distinct) {
  Block block{elements, width, std::vector<int>(Index{elements} * width)};
  for (std::size_t i = 0; i < block.nodes.size(); ++i) {
    block.nodes[i] = static_cast<int>(i) % (distinct * width);
  }
  return make_restriction({distinct * width, {block}});
}

void expect_early_refusal(const ElementRestriction<>& restriction, const std::string& count) {
  const ToolEvents events = record_events([&] {
    EXPECT_THAT(error_message([&] { AssemblyPlan(DefaultExec(), restriction); }),
                mentions("overflow", count + " nonzeros", "32-bit", "AssemblyPlan<std::int64_t>"));
  });
  EXPECT_THAT(events.allocations, testing::Contains("tenon::plan::row_map"));
  EXPECT_THAT(events.allocations, testing::Not(testing::Contains("tenon::plan::slots")));
  EXPECT_THAT(events.allocations, testing::Not(testing::Contains("tenon::plan::columns")));
}

TEST(Overflow, ManyElements) { expect_early_refusal(cliques(137'439, 125, 137'439), "2147484375"); }

TEST(Overflow, OneLargeElement) { expect_early_refusal(cliques(1, 46'341, 1), "2147488281"); }

TEST(Overflow, ThroughComponents) {
  Map map = map_of(1, {{0}});
  map.components.count = 46'341;
  expect_early_refusal(make_restriction(map), "2147488281");
}

TEST(Overflow, ManyEntriesButFewNonzerosIsFine) {
  EXPECT_EQ(AssemblyPlan(DefaultExec(), cliques(137'439, 125, 1000)).nnz(), 1000 * 125 * 125);
}

TEST(Overflow, TooManyCandidatesInARow) {
  const Map map{1, {{1, 20'000, std::vector(20'000, 0)}}};
  EXPECT_THAT(error_message([&] { AssemblyPlan(DefaultExec(), make_restriction(map)); }),
              mentions("overflow", "67108864"));
}

TEST(Plan, RefusesMapsOfDifferentElements) {
  const auto plan_for = [](const Map& columns) {
    return error_message(
        [&] { AssemblyPlan(DefaultExec(), make_restriction(fan(3)), make_restriction(columns)); });
  };
  EXPECT_THAT(plan_for(fan(4)), mentions("rows have 3 elements", "columns 4"));
  EXPECT_THAT(plan_for({1, {{0, 1}, {0, 1}}}), mentions("1 element blocks", "columns 2"));
}

TEST(Plan, RefusesWrongArgumentsAndChangesNothing) {
  const DefaultExec exec;
  const Problem problem = with_integers(fan(4));
  const AssemblyPlan plan(exec, make_restriction(problem.rows));
  const auto matrix = plan.make_matrix(exec);
  const auto matrices = make_matrices(problem);
  plan.fill(exec, matrices, matrix);

  EXPECT_THAT(error_message([&] { plan.fill(exec, ElementMatrices<>("K", 4, 3, 2), matrix); }),
              mentions("'K' is 4 x 3 x 2", "needs 4 x 3 x 3"));
  EXPECT_THAT(error_message([&] {
                plan.fill(exec, std::array{matrices[0], matrices[0]}, matrix);
              }),
              mentions("1 element blocks", "data for 2"));
  const auto foreign = AssemblyPlan(exec, make_restriction(fan(4))).make_matrix(exec);
  EXPECT_THAT(error_message([&] { plan.fill(exec, matrices, foreign); }), mentions("graph"));
  expect_same_matrix(host_matrix(matrix), reference_matrix(problem));
}

}  // namespace
}  // namespace tenon::test
