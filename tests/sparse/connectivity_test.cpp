// Rows that many elements touch, on each side of each limit.
#include <gmock/gmock.h>

#include "support/checked_assembly.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {
namespace {

using detail::Machine;
using testing::Contains;
using testing::Not;

Csr checked(const Problem& problem) {
  constexpr int beyond_any_scratch = 10'000;
  return problem.columns.num_nodes > beyond_any_scratch ? checked_long_rows(problem)
                                                        : checked_assembly(problem);
}

void check_fan(int n) {
  SCOPED_TRACE(n);
  const Problem problem = with_integers(fan(n));
  EXPECT_EQ(make_restriction(problem.rows).max_connectivity(), n);
  EXPECT_EQ(std::ssize(checked(problem).values), 5 * n + 1);
}

/// The largest fan for which `fits(n)` holds.
template <class Fits>
int largest_fan(const Fits& fits) {
  int n = 3;
  while (fits(n + 1)) ++n;
  return n;
}

ToolEvents events_of_fan(int n, const Machine& machine) {
  const Problem problem = with_integers(fan(n));
  const auto matrices = make_matrices(problem);
  return record_events([&] {
    const auto plan = make_plan(problem, machine);
    const auto matrix = plan.make_matrix(DefaultExec());
    plan.fill(DefaultExec(), matrices, matrix);
    expect_same_matrix(host_matrix(matrix), reference_matrix(problem));
  });
}

TEST(HighConnectivity, FanOf17) { check_fan(17); }
TEST(HighConnectivity, FanOf1025) { check_fan(1025); }
TEST(HighConnectivity, FanOf100000) { check_fan(100'000); }

TEST(HighConnectivity, EachSideOfEachClassAndSlotWidth) {
  // The hub has 3n candidates. Slots widen after 256 and after 65,536 of them.
  for (int candidates = detail::first_class_candidates; candidates <= 1 << 16; candidates *= 4) {
    check_fan(candidates / 3);
    check_fan(candidates / 3 + 1);
  }
}

TEST(HighConnectivity, RowsThatUseEverySlotOfTheirWidth) {
  for (const int length : {256, 257, 65'536, 65'537}) {
    Block columns{length, 1};
    for (int i = 0; i < length; ++i) columns.nodes.push_back(length - 1 - i);
    const Map rows{1, {{length, 1, std::vector(length, 0)}}};
    EXPECT_EQ(std::ssize(checked(with_integers(rows, {length, {columns}})).values), length);
  }
}

TEST(HighConnectivity, EachSideOfTheChangeOfSort) {
  for (const int length : {detail::max_counted_keys, detail::longest_counted}) {
    for (const int offset : {-1, 0, 1}) check_fan(length + offset);
  }
}

TEST(HighConnectivity, ThePatternLeavesScratchOnlyWhenItMust) {
  const Machine machine = Machine::of(DefaultExec());
  const int n = largest_fan([&](int size) {
    const auto ints = machine.lane_loops ? detail::PatternScratch::ints : detail::ThreadRow::ints;
    return detail::ints_fit_scratch(machine, ints(3 * size));
  });
  EXPECT_THAT(events_of_fan(n, machine).allocations, Not(Contains("tenon::plan::workspace")));
  EXPECT_THAT(events_of_fan(n + 1, machine).allocations, Contains("tenon::plan::workspace"));
}

TEST(HighConnectivity, TheFillLeavesScratchOnlyWhenItMust) {
  Machine machine = Machine::of(DefaultExec());
  machine.lane_loops = true;
  const int n =
      largest_fan([&](int size) { return detail::fill_fits_scratch<double>(machine, size + 1); });
  EXPECT_THAT(events_of_fan(n, machine).kernels, Not(Contains("tenon::fill::in_place")));
  EXPECT_THAT(events_of_fan(n + 1, machine).kernels, Contains("tenon::fill::in_place"));
}

TEST(HighConnectivity, AHubDoesNotSizeTheOtherRows) {
  const int rim = 1025;
  const int strip = 50'000;
  Map map = fan(rim);
  map.num_nodes += strip + 2;
  map.blocks[0].elements += strip;
  for (int i = rim + 1; i <= rim + strip; ++i) {
    map.blocks[0].nodes.insert(map.blocks[0].nodes.end(), {i, i + 1, i + 2});
  }
  const AssemblyPlan plan(DefaultExec(), make_restriction(map));
  const auto& classes = detail::data_of(plan).classes;
  ASSERT_EQ(classes.size(), 2U);
  EXPECT_EQ(classes[0].longest, 5);
  EXPECT_EQ(classes[0].slot_bytes, 1);
  EXPECT_EQ(classes[1].longest, rim + 1);
  EXPECT_EQ(classes[1].tasks.size(), 1U);
}

TEST(TeamSize, AnyNumberOfRowsInATeam) {
  // On a GPU the scratch decides how many rows a team takes. CTest varies a host's threads.
  std::mt19937 random(2);
  const Problem problem = with_integers({200, {random_block(random, 300, 4, 200, true)}});
  const auto matrices = make_matrices(problem);
  const Csr expected = reference_matrix(problem);
  Machine machine = Machine::of(DefaultExec());
  const Index most = machine.scratch_bytes;
  const Index row = detail::fill_scratch_bytes<double>(
      detail::data_of(make_plan(problem, machine)).classes[0].longest);
  for (const int rows : {1, 2, 3, 9, 17, 65}) {
    machine.scratch_bytes = std::min(rows * row, most);
    const auto plan = make_plan(problem, machine);
    const auto matrix = plan.make_matrix(DefaultExec());
    plan.fill(DefaultExec(), matrices, matrix);
    expect_same_matrix(host_matrix(matrix), expected);
  }
}

}  // namespace
}  // namespace tenon::test
