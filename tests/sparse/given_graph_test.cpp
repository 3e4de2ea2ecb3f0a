// Filling a matrix whose graph the caller owns.
#include "support/checked_assembly.hpp"
#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {
namespace {

using testing::ElementsAre;

/// `count` times [[1, 2], [4, 8]].
ElementMatrices<> copies_of_k(int count) {
  std::vector<double> entries;
  for (int e = 0; e < count; ++e) entries.insert(entries.end(), {1, 2, 4, 8});
  return detail::to_device<double***>(DefaultExec(), "K", entries, count, 2, 2);
}

ElementRestriction<> restriction_of(const std::vector<std::vector<int>>& elements, int size) {
  return {DefaultExec(), device_table(elements), size};
}

auto ones(std::size_t count) { return device_vector(std::vector(count, 1.0)); }

TEST(GivenGraph, DiagonalFirst) {
  const DefaultExec exec;
  const auto graph = device_graph({{0, 1}, {1, 0, 2}, {2, 1}});
  const AssemblyPlan plan(exec, restriction_of({{0, 1}, {1, 2}}, 3), graph);
  const auto values = ones(7);
  for (int fill = 0; fill < 2; ++fill) {
    plan.fill(exec, copies_of_k(2), values);
    EXPECT_THAT(host_vector(values), ElementsAre(1, 2, 9, 4, 2, 8, 4));
  }
  EXPECT_THAT(host_vector(graph.entries), ElementsAre(0, 1, 1, 0, 2, 2, 1));
  EXPECT_EQ(detail::data_of(plan).row_map.data(), graph.row_map.data());
}

TEST(GivenGraph, RowsAndColumnsNumberedApart) {
  const DefaultExec exec;
  const auto rows = restriction_of({{0, 1}}, 2);
  const AssemblyPlan plan(exec, rows, restriction_of({{1, 0}}, 2), device_graph({{0, 1}, {0, 1}}));
  const auto values = ones(4);
  plan.fill(exec, copies_of_k(1), values);
  EXPECT_THAT(host_vector(values), ElementsAre(2, 1, 8, 4));
  const auto diagonal = ones(2);
  assemble_diagonal(exec, rows, copies_of_k(1), diagonal);
  EXPECT_THAT(host_vector(diagonal), ElementsAre(1, 8));
}

TEST(GivenGraph, ColumnsOf64BitsWithGaps) {
  const DefaultExec exec;
  // The first two agree in their low 32 bits.
  const Index near = 7;
  const Index far = (Index{5} << 32) + near;
  const Index last = std::numeric_limits<Index>::max() - 1;
  const auto graph = device_graph<Index>({{far, near}, {last, near, 900, far}, {far, last}});
  const auto rows = restriction_of({{0, 1}, {1, 2}}, 3);
  const auto columns = device_table<Index>({{near, far}, {far, last}});
  const AssemblyPlan plan(exec, rows, ElementColumns(exec, columns, last + 1), graph);
  const auto values = ones(8);
  plan.fill(exec, copies_of_k(2), values);
  EXPECT_THAT(host_vector(values), ElementsAre(2, 1, 2, 4, 0, 9, 4, 8));
  EXPECT_EQ(plan.num_columns(), last + 1);
  EXPECT_THAT(error_message([&] { ElementColumns(exec, columns, far); }),
              mentions("ElementColumns: element 0, position 1 holds dof 21474836487"));
  EXPECT_THAT(error_message([&] { ElementRestriction(exec, columns, last + 1); }),
              mentions("overflow", "ElementColumns"));
}

TEST(GivenGraph, AMissingEntryNamesElementRowAndColumn) {
  const auto message = [](const ElementRestriction<>& restriction,
                          const std::vector<std::vector<int>>& graph) {
    return error_message([&] { AssemblyPlan(DefaultExec(), restriction, device_graph(graph)); });
  };
  EXPECT_THAT(message(restriction_of({{0, 1}}, 2), {{0}, {0, 1}}),
              mentions("element 0", "row 0, column 1", "lacks"));
  EXPECT_THAT(message(restriction_of({{0, 1}}, 2), {{}, {}}), mentions("row 0, column 0"));
  // The first of several is named, by its dofs.
  EXPECT_THAT(message(make_restriction({2, {{1, 1, {1}}, {2, 1, {1, 0}}}, {2}}),
                      {{0, 1}, {}, {2, 3}, {3, 2}}),
              mentions("block 1, element 1", "entry (1, 0)", "row 1, column 0"));
}

TEST(GivenGraph, OverwritingZeroesExtraEntriesAndAddingLeavesThem) {
  const DefaultExec exec;
  const AssemblyPlan plan(exec, restriction_of({{0, 1}}, 3),
                          device_graph({{0, 1, 2}, {0, 1, 2}, {0, 1, 2}}));
  const auto values = ones(9);
  plan.fill(exec, copies_of_k(1), values, Update::add);
  EXPECT_THAT(host_vector(values), ElementsAre(2, 3, 1, 5, 9, 1, 1, 1, 1));
  plan.fill(exec, copies_of_k(1), values);
  EXPECT_THAT(host_vector(values), ElementsAre(1, 2, 0, 4, 8, 0, 0, 0, 0));
}

TEST(GivenGraph, AColumnTwiceInARowGetsItsSumOnce) {
  const DefaultExec exec;
  const AssemblyPlan plan(exec, restriction_of({{0, 1}}, 2),
                          device_graph({{1, 0, 1, 0}, {0, 1, 1}}));
  const auto values = ones(7);
  plan.fill(exec, copies_of_k(1), values);
  EXPECT_THAT(host_vector(values), ElementsAre(2, 1, 0, 0, 4, 8, 0));
}

TEST(GivenGraph, OnlyAGraphOfWholeNodesIsPlannedByNodes) {
  const DefaultExec exec;
  using Rows = std::vector<std::vector<int>>;
  // The one element holds node 1, which is dofs 2 and 3. It returns the components of the plan.
  const auto check = [&](const Rows& rows, const std::vector<double>& expected) {
    const AssemblyPlan plan(exec, make_restriction({3, {{1, 1, {1}}}, {2}}), device_graph(rows));
    const auto values = ones(expected.size());
    plan.fill(exec, copies_of_k(1), values);
    EXPECT_EQ(host_vector(values), expected);
    return detail::data_of(plan).rows.components.count;
  };
  EXPECT_EQ(check({{}, {1}, {4, 5, 2, 3}, {4, 5, 2, 3}, {4}, {}}, {0, 0, 0, 1, 2, 0, 0, 4, 8, 0}),
            2);
  EXPECT_EQ(check({{}, {}, {2, 3}, {3, 2}, {}, {}}, {1, 2, 8, 4}), 1);
  EXPECT_EQ(check({{}, {}, {3, 2}, {3, 2}, {}, {}}, {2, 1, 8, 4}), 1);
  EXPECT_EQ(check({{}, {}, {2, 3}, {2, 3, 4, 5}, {}, {}}, {1, 2, 4, 8, 0, 0}), 1);
  EXPECT_EQ(check({{}, {}, {2, 3, 4}, {2, 3, 4}, {}, {}}, {1, 2, 0, 4, 8, 0}), 1);
  EXPECT_EQ(check({{}, {}, {1, 2, 3, 4}, {1, 2, 3, 4}, {}, {}}, {0, 1, 2, 0, 0, 4, 8, 0}), 1);
  EXPECT_THAT(error_message([&] {
                check({{}, {}, {0, 1}, {0, 1}, {}, {}}, {});
              }),
              mentions("entry (0, 0) to row 2, column 2"));
}

TEST(GivenGraph, ThePlansOwnGraphNeedsNoMatrix) {
  const DefaultExec exec;
  const AssemblyPlan<std::size_t> plan(exec, restriction_of({{2, 0}}, 3));
  AssemblyPlan<std::size_t>::Graph graph;
  EXPECT_THAT(record_events([&] { graph = plan.graph(); }).allocations, testing::IsEmpty());
  EXPECT_THAT(host_vector(graph.row_map), ElementsAre(0, 2, 2, 4));
  EXPECT_THAT(host_vector(graph.entries), ElementsAre(0, 2, 0, 2));
  EXPECT_EQ(plan.make_matrix(exec).graph.entries.data(), graph.entries.data());
}

TEST(GivenGraph, EachSideOfEachSlotWidthWithASkippedColumn) {
  for (const int length : {253, 254, 255, 256, 257, 65'534, 65'535, 65'536}) {
    SCOPED_TRACE(length);
    Block columns{length + 1, 1};
    for (int e = 0; e <= length; ++e) columns.nodes.push_back(e - 1);
    const Problem problem = with_integers({1, {{length + 1, 1, std::vector(length + 1, 0)}}},
                                          {length, {columns}, {}, true});
    length < 1000 ? checked_assembly(problem) : checked_long_rows(problem);
  }
}

TEST(GivenGraph, SeveralPlansFillOneMatrixAndEachVisitsOnlyItsRows) {
  const DefaultExec exec;
  const int n = 1000;
  Problem both = with_integers({n + 1, {fan(n).blocks[0], {1, 3, {0, 7, 8}}}});
  const auto matrices = make_matrices(both);
  const auto A = AssemblyPlan(exec, make_restriction(fan(n))).make_matrix(exec);
  const AssemblyPlan whole(exec, make_restriction(fan(n)), A.graph);
  const AssemblyPlan subset(exec, restriction_of({{0, 7, 8}}, n + 1), A.graph);
  whole.fill(exec, matrices[0], A);
  const ToolEvents events = record_events([&] { subset.fill(exec, matrices[1], A, Update::add); });
  expect_same_matrix(host_matrix(A), reference_matrix(both));
  // A checked build first makes sure that the graph has not changed.
  EXPECT_THAT(std::vector(events.kernels.begin() + (bounds_check ? 1 : 0), events.kernels.end()),
              testing::Each("tenon::fill"));
  std::size_t rows = 0;
  for (const auto& row_class : detail::data_of(subset).classes) rows += row_class.tasks.size();
  EXPECT_EQ(rows, 3U);
}

TEST(GivenGraph, RefusesABadRowMap) {
  const auto message = [](const std::vector<int>& row_map) {
    const CsrGraph graph{device_vector(row_map), device_vector<int>({0, 1, 0, 1})};
    return error_message([&] { AssemblyPlan(DefaultExec(), restriction_of({{0, 1}}, 2), graph); });
  };
  EXPECT_THAT(message({0, 4}), mentions("has 2 offsets", "need 3"));
  EXPECT_THAT(message({0, 3, 2}), mentions("row 1", "from offset 3 to 2"));
  EXPECT_THAT(message({0, 2, 5}), mentions("row 1", "from offset 2 to 5", "4 entries"));
  EXPECT_THAT(message({0, 2, 3}), mentions("row 1", "from offset 2 to 3", "4 entries"));
  EXPECT_THAT(message({1, 3, 4}), mentions("row 0", "from offset 1 to 3"));
  EXPECT_THAT(message({-1, 2, 4}), mentions("row 0", "from offset -1 to 2"));
}

TEST(GivenGraph, RefusesOtherValuesAndChangesNothing) {
  const DefaultExec exec;
  const auto restriction = restriction_of({{0, 1}}, 2);
  const AssemblyPlan plan(exec, restriction, device_graph({{0, 1}, {0, 1}}));
  const auto values = ones(8);
  const auto message = [&](const auto& matrix) {
    return error_message([&] { plan.fill(exec, copies_of_k(1), matrix); });
  };
  EXPECT_THAT(message(values), mentions("8 values", "4 entries"));
  EXPECT_THAT(message(Kokkos::View<double*, Kokkos::LayoutStride>(values.data(),
                                                                  Kokkos::LayoutStride(4, 2))),
              mentions("stride of 2"));
  EXPECT_THAT(message(AssemblyPlan(exec, restriction).make_matrix(exec)),
              mentions("does not share"));
  EXPECT_THAT(error_message([&] { plan.make_matrix(exec); }), mentions("your own graph"));
  EXPECT_THAT(host_vector(values), testing::Each(1));
}

}  // namespace
}  // namespace tenon::test
