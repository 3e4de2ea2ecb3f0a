// Teams visit each item once, in scratch of its own, and division by multiplication is exact.
#include <gmock/gmock.h>

#include <limits>

#include "support/on_device.hpp"

namespace tenon::test {

/// How often each (item, lane) is visited, as read back through the group's scratch.
std::vector<int> visits(const detail::TeamShape& shape) {
  const DefaultExec exec;
  const auto array = detail::zeros<int**>(exec, "test::visits", shape.items, shape.lanes);
  const KernelView counts = array;
  Kokkos::parallel_for(
      "test::visit", shape.policy(exec), KOKKOS_LAMBDA(const detail::Team<DefaultExec>& team) {
        const detail::Worker<DefaultExec> worker(team, shape);
        const auto& lanes = worker.lanes();
        const auto scratch = worker.scratch<int>("test::items");
        worker.for_each_item([&](int item, bool active) {
          if (active) scratch(lanes.rank) = item;
          lanes.sync();
          if (active)
            Kokkos::atomic_add(&counts(scratch((lanes.rank + 1) % lanes.size), lanes.rank), 1);
          lanes.sync();
        });
      });
  return host_vector(array);
}

namespace {

TEST(TeamShape, EachLaneVisitsEachItemOnceWithItsOwnScratch) {
  for (const auto& machine : machines()) {
    for (const int lanes : {1, 3, 10, 32, 65}) {
      for (const int items : {0, 1, 127, 2049}) {
        const Index bytes = lanes * Index{sizeof(int)};
        if (bytes > machine.scratch_bytes) continue;
        const auto shape = detail::TeamShape::of<DefaultExec>(machine, items, lanes, bytes);
        EXPECT_LE(shape.groups_per_team() * bytes, machine.scratch_bytes);
        EXPECT_EQ(visits(shape), std::vector(Index{items} * shape.lanes, 1))
            << describe(machine) << ", " << lanes << " lanes, " << items << " items";
      }
    }
  }
}

TEST(Divisor, AgreesWithDivision) {
  constexpr int most = std::numeric_limits<int>::max();
  std::mt19937 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const int divisor =
        trial < 300 ? trial + 1 : 1 + static_cast<int>(random() % most >> random() % 31);
    const int multiple = most / divisor * divisor;
    for (const int dividend : {0, divisor - 1, divisor, multiple - 1, multiple, most,
                               static_cast<int>(random() % most)}) {
      ASSERT_EQ(dividend / detail::Divisor(divisor), dividend / divisor)
          << dividend << " / " << divisor;
    }
  }
}

}  // namespace
}  // namespace tenon::test
