// Vectors alone: from each kind of source, into each kind of vector, and at hubs.
#include <Kokkos_DynRankView.hpp>

#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

/// Entry i of element e is 10e + i + `shift`, in each way that a functor can give it.
struct Counting {
  double shift = 0;

  KOKKOS_FUNCTION double operator()(int e, int i) const { return 10 * e + i + shift; }
  KOKKOS_FUNCTION void operator()(int e, const LocalVector<>& f) const {
    for (int i = 0; i < f.size(); ++i) f(i) += (*this)(e, i);
  }
  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, int e,
                                  const LocalVector<>& f) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(e, f); });
  }
};

namespace {

using testing::ElementsAre;

TEST(Vectors, FromEachSourceIntoEachKindOfVector) {
  const DefaultExec exec;
  const auto restriction = make_restriction(map_of(3, {{2, 0}, {0, 1}}));
  const auto stored = device_vector<double>({0, 1, 10, 11});
  const Kokkos::DynRankView<double, Kokkos::LayoutRight> dynamic(stored.data(), 2, 2);
  const VectorFill vectors(exec, restriction);
  const auto check = [&](const auto& memory, const auto& vector,
                         const std::vector<double>& wanted) {
    const auto expect = [&](const auto& assemble) {
      Kokkos::deep_copy(memory, -1);
      assemble();
      EXPECT_EQ(host_vector(memory), wanted);
    };
    expect([&] { assemble_vector(exec, restriction, dynamic, vector); });
    expect([&] { assemble_vector(exec, restriction, Counting(), vector); });
    expect([&] { vectors.fill(exec, Counting(), vector); });
    expect([&] { vectors.fill(exec, PerTeam{Counting()}, vector); });
  };
  const auto plain = device_vector(std::vector(3, 0.0));
  check(plain, plain, {11, 11, 0});
  check(plain, Kokkos::View<double**, Kokkos::LayoutLeft>(plain.data(), 3, 1), {11, 11, 0});
  check(plain, Kokkos::DynRankView<double>(plain.data(), 3), {11, 11, 0});
  const Kokkos::View<double**, Kokkos::LayoutRight> wide("wide", 3, 2);
  const auto column = Kokkos::subview(wide, Kokkos::ALL, std::pair(1, 2));
  check(wide, column, {-1, 11, -1, 11, -1, 0});

  gather(exec, restriction, column, dynamic);
  EXPECT_THAT(host_vector(stored), ElementsAre(0, 11, 11, 11));
  vectors.fill(exec, Counting{1}, plain, Update::add);
  EXPECT_THAT(host_vector(plain), ElementsAre(24, 23, 1));
  EXPECT_THAT(error_message([&] { assemble_vector(exec, restriction, dynamic, wide); }),
              mentions("'wide' has 2 columns"));
  EXPECT_THAT(error_message([&] {
                assemble_vector(exec, restriction, Kokkos::DynRankView<double>("cube", 2, 2, 2),
                                plain);
              }),
              mentions("'cube' has rank 3"));
}

TEST(Vectors, EachBlockMayHaveASourceOfItsOwnType) {
  const DefaultExec exec;
  const auto restriction = make_restriction({2, {{2, 1, {0, 1}}, {1, 2, {1, 0}}}});
  const auto b = device_vector<double>({7, 7});
  const auto stored = detail::to_device<double**>(exec, "f", std::vector{100.0, 200.0}, 1, 2);
  assemble_vector(exec, restriction, std::tuple(Counting{1}, stored), b);
  EXPECT_THAT(host_vector(b), ElementsAre(201, 111));
  assemble_vector(exec, restriction, std::array{Counting{1}, Counting{100}}, b);
  EXPECT_THAT(host_vector(b), ElementsAre(102, 111));
  VectorFill(exec, restriction).fill(exec, std::tuple(Counting{2}, PerTeam{Counting{100}}), b);
  EXPECT_THAT(host_vector(b), ElementsAre(103, 112));
}

/// Sums values that round, on each machine, and returns the kernels of the last.
std::vector<std::string> check_sums(const Map& map) {
  const DefaultExec exec;
  std::mt19937 random(5);
  Problem problem = with_integers(map, {1, map.blocks});
  std::vector<Kokkos::View<double**, Kokkos::LayoutRight>> vectors;
  for (std::size_t b = 0; b < map.blocks.size(); ++b) {
    problem.columns.blocks[b].width = 1;
    problem.matrices[b].resize(std::size_t{1} * map.blocks[b].elements * map.element_size(b));
    for (double& entry : problem.matrices[b]) entry = 1.0 / static_cast<double>(1 + random() % 999);
    vectors.emplace_back(detail::to_device<double**>(exec, "f", problem.matrices[b],
                                                     map.blocks[b].elements, map.element_size(b)));
  }
  const auto restriction = make_restriction(map);
  const auto b = device_vector(std::vector<double>(map.num_dofs()));
  ToolEvents events;
  for (const auto& machine : machines()) {
    for (const Update update : {Update::add, Update::overwrite}) {
      Kokkos::deep_copy(b, 0.1);
      events = record_events([&] {
        detail::sum_sources<2>(exec, machine, detail::data_of(restriction), vectors,
                               detail::StridedView<double>(b), update);
      });
      EXPECT_EQ(host_vector(b), reference_vector(problem, update == Update::add ? 0.1 : 0))
          << describe(machine);
    }
  }
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_THAT(events.fences, testing::IsEmpty());
  return events.kernels;
}

TEST(Vectors, EachClassOfHubsHasALaunchAndKeepsTheOrder) {
  constexpr int plain = detail::most_plain_connectivity;
  std::mt19937 random(2);
  Map map{7, {{0, 1}}, {2}};
  for (int node = 0;
       const int connectivity : {3, plain, plain + 1, 4 * plain, 4 * plain + 1, 0, 9000})
    map.blocks[0].nodes.insert(map.blocks[0].nodes.end(), connectivity, node++);
  std::shuffle(map.blocks[0].nodes.begin(), map.blocks[0].nodes.end(), random);
  map.blocks[0].elements = static_cast<int>(map.blocks[0].nodes.size());
  give_random_signs(random, map.blocks[0]);
  EXPECT_EQ(check_sums(map), std::vector<std::string>(4, "tenon::sum::in_scratch"));
  const auto restriction = make_restriction(map);
  std::vector<int> sizes;
  for (const auto& hubs : detail::data_of(restriction).hubs) sizes.push_back(hubs.max_connectivity);
  EXPECT_THAT(sizes, ElementsAre(4 * plain, 4 * plain + 1, 9000));
  EXPECT_EQ(detail::data_of(restriction).plain_connectivity, plain);
}

TEST(Vectors, ManyBlocksShareAPassOverTheNodes) {
  constexpr int most = detail::blocks_a_launch<detail::StoredTerms<double, 2>>;
  static_assert(bounds_check || most >= 100);
  std::mt19937 random(4);
  for (const int blocks : {2, most, most + 1, 2 * most + 5}) {
    Map map{300, {}, {2, Ordering::blocked}};
    for (int b = 0; b < blocks; ++b) {
      // Some are empty, one dwarfs the others, and the last makes hubs.
      const int elements = b == 1 ? 500 : b + 1 == blocks ? 200 : static_cast<int>(random() % 4);
      map.blocks.push_back(
          random_block(random, elements, 1 + b % 4, b + 1 == blocks ? 2 : 300, false));
    }
    skip_at_random(random, map);
    const auto kernels = check_sums(map);
    EXPECT_EQ(std::count(kernels.begin(), kernels.end(), "tenon::sum::in_registers"),
              detail::divide_up(blocks, most));
  }
}

}  // namespace
}  // namespace tenon::test
