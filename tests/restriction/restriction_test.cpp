// Gathers and their transposes agree with plain loops, and bad connectivity is named by element.
#include <limits>

#include "support/error_message.hpp"
#include "support/on_device.hpp"

namespace tenon::test {
namespace {

using testing::ElementsAre;

template <class T>
auto table(const std::vector<T>& entries, int rows) {
  return detail::to_device<T**>(DefaultExec(), "table", entries, rows, entries.size() / rows);
}

std::string refusal(const Map& map) {
  return error_message([&] { make_restriction(map); });
}

TEST(Restriction, SizesAndMultiplicity) {
  Map map{5, {{2, 2, {0, 1, 1, 1}}, {1, 3, {4, 1, 0}}}, {2, Ordering::blocked}};
  const auto restriction = make_restriction(map);
  EXPECT_EQ(restriction.num_dofs(), 10);
  EXPECT_EQ(restriction.num_blocks(), 2);
  EXPECT_EQ(restriction.num_elements(1), 1);
  EXPECT_EQ(restriction.dofs_per_element(1), 6);
  EXPECT_THAT(error_message([&] { restriction.num_elements(2); }), mentions("no block 2"));
  EXPECT_THAT(error_message([&] { restriction.dofs_per_element(-1); }), mentions("no block -1"));
  EXPECT_EQ(restriction.max_connectivity(), 4);
  EXPECT_THAT(host_vector(multiplicity(DefaultExec(), restriction)),
              ElementsAre(2, 4, 0, 0, 1, 2, 4, 0, 0, 1));
  map.components.ordering = Ordering::interleaved;
  EXPECT_THAT(host_vector(multiplicity(DefaultExec(), make_restriction(map))),
              ElementsAre(2, 2, 4, 4, 0, 0, 0, 0, 1, 1));
}

TEST(Restriction, GatherAndItsTransposeWithSigns) {
  const DefaultExec exec;
  const ElementRestriction restriction(
      exec, {table<int>({2, 0, 0, 3}, 2), table<std::int8_t>({1, -1, 1, 1}, 2)}, 4);
  const auto local = table<double>({0, 0, 0, 0}, 2);
  gather(exec, restriction, device_vector<double>({1, 2, 4, 8}), local);
  EXPECT_THAT(host_vector(local), ElementsAre(4, -1, 1, 8));

  const auto global = device_vector(std::vector(4, std::numeric_limits<double>::quiet_NaN()));
  assemble_vector(exec, restriction, table<double>({1, 2, 4, 8}, 2), global);
  EXPECT_THAT(host_vector(global), ElementsAre(2, 0, 1, 8));
  assemble_vector(exec, restriction, table<double>({10, 20, 40, 80}, 2), global, Update::add);
  EXPECT_THAT(host_vector(global), ElementsAre(22, 0, 11, 88));
}

TEST(Restriction, ASkippedDofGathersPlusZeroWhateverItsSign) {
  const auto local = table<double>({7, 7}, 1);
  gather(DefaultExec(), make_restriction({1, {{1, 2, {0, -1}, {-1, -1}}}, {}, true}),
         device_vector<double>({3}), local);
  EXPECT_THAT(host_vector(local), ElementsAre(-3, 0));
  EXPECT_FALSE(std::signbit(host_vector(local)[1]));
}

template <class Layout>
void check_against_plain_loops(const Map& map, const detail::Machine& machine,
                               std::mt19937& random) {
  const DefaultExec exec;
  const auto restriction = make_restriction(map);
  std::vector<double> x(map.num_dofs());
  for (double& entry : x) entry = 1.0 / static_cast<double>(1 + random() % 1000);
  std::vector<Kokkos::View<double**, Layout, DefaultMemory>> locals;
  std::vector<detail::BlockArray<double, 2>> arrays;
  for (std::size_t b = 0; b < map.blocks.size(); ++b) {
    arrays.emplace_back(locals.emplace_back("local", map.blocks[b].elements, map.element_size(b)));
  }
  const auto y = device_vector(x);
  detail::gather_blocks(exec, machine, detail::data_of(restriction),
                        detail::StridedView<const double>(y), arrays);
  assemble_vector(exec, restriction, locals, y);

  std::vector<double> sums(x.size());
  for (std::size_t b = 0; b < map.blocks.size(); ++b) {
    const auto local = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), locals[b]);
    for (int e = 0; e < map.blocks[b].elements; ++e) {
      for (int i = 0; i < map.element_size(b); ++i) {
        const auto [dof, sign] = map.dof(b, e, i);
        ASSERT_EQ(local(e, i), sign * x[dof]);
        sums[dof] += x[dof];
      }
    }
  }
  EXPECT_EQ(host_vector(y), sums);
}

TEST(Restriction, RandomMapsAgreeWithPlainLoops) {
  std::mt19937 random(1);
  for (const Ordering ordering : {Ordering::interleaved, Ordering::blocked}) {
    for (const int components : {1, 2, 3}) {
      Map map{40,
              {random_block(random, 30, 4, 40, false), random_block(random, 900, 3, 5, false)},
              {components, ordering}};
      give_random_signs(random, map.blocks[0]);
      // More blocks than one launch takes, and some of them empty.
      for (int b = 0; b < (components == 2 ? 250 : 0); ++b)
        map.blocks.push_back(random_block(random, b % 3 * 17, 1 + b % 5, 40, false));
      for (const auto& machine : machines()) {
        check_against_plain_loops<Kokkos::LayoutLeft>(map, machine, random);
        check_against_plain_loops<Kokkos::LayoutRight>(map, machine, random);
      }
    }
  }
}

TEST(Restriction, KeepsACopyOfAnyIntegerView) {
  const DefaultExec exec;
  const auto counts = [&](const auto& nodes) {
    const ElementRestriction restriction(exec, nodes, 3);
    Kokkos::deep_copy(nodes, 1);
    return host_vector(multiplicity(exec, restriction));
  };
  EXPECT_THAT(counts(table<std::uint8_t>({2, 0, 2, 2}, 2)), ElementsAre(1, 0, 3));
  EXPECT_THAT(counts(table<short>({2, 0, 2, 2}, 2)), ElementsAre(1, 0, 3));
  EXPECT_THAT(counts(table<std::size_t>({2, 0, 2, 2}, 2)), ElementsAre(1, 0, 3));
  EXPECT_THAT(
      counts(Kokkos::subview(table<int>({9, 2, 0, 9, 2, 2}, 2), Kokkos::ALL, std::pair(1, 3))),
      ElementsAre(1, 0, 3));
}

TEST(BadMap, NamesElementPositionAndValueAndTheDeviceStillWorks) {
  EXPECT_THAT(refusal(map_of(4, {{0, 1, 2}, {1, 2, -1}})),
              mentions("element 1, position 2", "dof -1", "less than 4"));
  EXPECT_THAT(refusal(map_of(4, {{0, 4, 2}, {1, 2, 3}})),
              mentions("element 0, position 1", "dof 4"));
  EXPECT_THAT(refusal({4, {{1, 1, {0}}, {2, 1, {0, 7}}}}),
              mentions("block 1, element 1, position 0", "dof 7"));
  EXPECT_EQ(make_restriction(fan(9)).max_connectivity(), 9);
}

TEST(BadMap, NamesTheLowestOfManyFaults) {
  Map map = fan(100'000);
  for (std::size_t i = 3 * 777 + 1; i < map.blocks[0].nodes.size(); i += 5)
    map.blocks[0].nodes[i] = -3;
  EXPECT_THAT(refusal(map), mentions("element 777, position 1"));
}

TEST(BadMap, AWideValueIsNotCutToOneThatFits) {
  const auto refused = [](const auto& nodes) {
    return error_message([&] { ElementRestriction(DefaultExec(), nodes, 4); });
  };
  EXPECT_THAT(refused(table<std::int64_t>({(std::int64_t{1} << 32) + 1}, 1)),
              mentions("dof 4294967297"));
  EXPECT_THAT(refused(table<std::uint64_t>({~std::uint64_t{0}}, 1)),
              mentions("dof 18446744073709551615"));
}

TEST(BadMap, SignsCountsAndComponents) {
  EXPECT_THAT(refusal({2, {{1, 2, {0, 1}, {1, 0}}}}), mentions("element 0, position 1", "sign 0"));
  EXPECT_THAT(
      error_message([] {
        ElementRestriction(DefaultExec(), {table<int>({0, 1}, 1), table<int>({1, 1}, 2)}, 2);
      }),
      mentions("2 x 1", "1 x 2"));
  EXPECT_THAT(refusal({-1, {{0, 1}}}), mentions("-1 nodes"));
  EXPECT_THAT(refusal({1, {{0, 1}}, {0}}), mentions("0 components"));
  EXPECT_THAT(refusal({1 << 30, {{0, 1}}, {2}}), mentions("overflow", "1073741824 nodes of 2"));
  EXPECT_THAT(refusal({1, {}}), mentions("at least one block"));
}

TEST(Restriction, RefusesDataOfTheWrongShape) {
  const DefaultExec exec;
  const auto restriction = make_restriction(fan(4));
  const Kokkos::View<double*, DefaultMemory> right("right", 5);
  const Kokkos::View<double*, DefaultMemory> wrong("wrong", 6);
  const Kokkos::View<double**, DefaultMemory> local("local", 4, 3);
  EXPECT_THAT(error_message([&] { gather(exec, restriction, wrong, local); }),
              mentions("'wrong' has 6", "5 dofs"));
  EXPECT_THAT(error_message([&] {
                assemble_vector(exec, restriction, table<double>({1, 2}, 1), right);
              }),
              mentions("is 1 x 2", "needs 4 x 3"));
}

}  // namespace
}  // namespace tenon::test
