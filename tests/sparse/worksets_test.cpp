// Sums from the caller's own loop. `checked_assembly` also runs every other test's problem so.
#include <Kokkos_DynRankView.hpp>

#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

/// Entries that end in a multiplication, which a compiler would like to fuse with a sum.
struct Products {
  int first = 0;

  KOKKOS_FUNCTION double operator()(int e, int i, int j = 5) const {
    return (1.0 / (first + e + 3)) * (1.0 / (7 * i + j + 3));
  }
};

namespace {

using testing::ElementsAre;

/// A chain of 6 springs, each of which has a matrix and a vector of ones.
struct Chain {
  DefaultExec exec;
  AssemblyPlan<> plan{
      exec, make_restriction(map_of(7, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 6}}))};
  Worksets<> pairs{exec, plan, 2};
  Kokkos::View<double*, DefaultMemory> b = device_vector(std::vector(7, 9.0));
  AssemblyPlan<>::Matrix<> A = plan.make_matrix(exec);

  static auto vectors(int count) {
    return detail::to_device<double**>(DefaultExec(), "f", std::vector(std::size_t{2} * count, 1.0),
                                       count, 2);
  }
  static auto matrices(int count) {
    return detail::to_device<double***>(DefaultExec(), "K",
                                        std::vector(std::size_t{4} * count, 1.0), count, 2, 2);
  }
};

TEST(Worksets, HaveTheBitsOfAWholeFillAndOfAPlainLoop) {
  const DefaultExec exec;
  const int n = 300;
  Problem problem{fan(n), fan(n), {{}}};
  std::vector<double> loads(n + 1);
  for (int k = 0; k < 9 * n; ++k)
    problem.matrices[0].push_back(Products()(k / 9, k / 3 % 3, k % 3));
  for (int k = 0; k < 3 * n; ++k) {
    const volatile double load = Products()(k / 3, k % 3);
    loads[problem.rows.blocks[0].nodes[k]] += load;
  }
  const Csr expected = reference_matrix(problem);
  const auto restriction = make_restriction(problem.rows);
  const AssemblyPlan plan(exec, restriction);
  const auto A = plan.make_matrix(exec);
  const auto b = device_vector(std::vector(n + 1, 1.0));
  plan.fill(exec, Products(), A);
  assemble_vector(exec, restriction, Products(), b);
  expect_same_matrix(host_matrix(A), expected);
  EXPECT_EQ(host_vector(b), loads);
  for (const int size : {1, 7, 299, 300, 5000}) {
    const Worksets worksets(exec, plan, size);
    EXPECT_EQ(std::ssize(worksets), detail::divide_up(n, size));
    auto matrix = worksets.start(exec, A);
    auto vector = worksets.start_vector(exec, b);
    for (const Workset& own : worksets) {
      matrix.add(own, Products{own.first});
      vector.add(own, Products{own.first});
    }
    expect_same_matrix(host_matrix(A), expected);
    EXPECT_EQ(host_vector(b), loads);
  }
}

TEST(Worksets, ThoseLeftOutAddNothing) {
  const Chain chain;
  auto sum = chain.pairs.start_vector(chain.exec, chain.b);
  sum.add({2, 2}, Chain::vectors(2));
  EXPECT_THAT(host_vector(chain.b), ElementsAre(0, 0, 1, 2, 1, 0, 0));

  const Worksets some(chain.exec, chain.plan, {{1, 1}, {3, 2}});
  auto other = some.start_vector(chain.exec, chain.b);
  for (const Workset& own : some) other.add(own, Chain::vectors(2));
  EXPECT_THAT(host_vector(chain.b), ElementsAre(0, 1, 1, 1, 2, 1, 0));
}

TEST(Worksets, AnyOtherOrderIsAnErrorAndChangesNothing) {
  const Chain chain;
  auto sum = chain.pairs.start(chain.exec, chain.A);
  const auto message = [&](const Workset& workset, const auto& K) {
    return error_message([&] { sum.add(workset, K); });
  };
  const auto K = Chain::matrices(2);
  sum.add({2, 2}, K);
  const auto before = host_vector(chain.A.values);
  EXPECT_THAT(message({0, 2}, K), mentions("elements [0, 2) come after elements [2, 4)", "ascend"));
  EXPECT_THAT(message({2, 2}, K), mentions("elements [2, 4) come after elements [2, 4)"));
  EXPECT_THAT(message({4, 1}, K), mentions("elements [4, 5) are not one of the worksets"));
  EXPECT_THAT(message({4, 2, 1}, K), mentions("of block 1 are not one"));
  EXPECT_THAT(message({4, 2}, Chain::matrices(1)), mentions("'K' is 1 x 2 x 2", "needs 2 x 2 x 2"));
  EXPECT_THAT(message({4, 2}, Chain::matrices(6)), mentions("'K' has all 6 elements", "subview"));
  EXPECT_THAT(message({4, 2}, Kokkos::DynRankView<double>("flat", 2, 4)),
              mentions("'flat' has rank 2"));
  EXPECT_EQ(host_vector(chain.A.values), before);
  sum.add({4, 2}, Chain::matrices(3));
  EXPECT_EQ(host_matrix(chain.A).dense()[4], (std::vector<double>{0, 0, 0, 1, 2, 1, 0}));
}

TEST(Worksets, TellAWholeBlocksArrayFromOneThatIsReused) {
  const DefaultExec exec;
  const AssemblyPlan plan(
      exec,
      make_restriction(
          {2, {{4, 2, std::vector(8, 0)}, {3, 2, std::vector(6, 1)}, {4, 2, std::vector(8, 1)}}}));
  const Worksets worksets(exec, plan, {{0, 4, 0}, {1, 2, 1}, {2, 2, 2}});
  const auto b = device_vector<double>({1, 1});
  auto sum = worksets.start_vector(exec, b);
  EXPECT_THAT(error_message([&] {
                sum.add({1, 2, 1}, Chain::vectors(3));
              }),
              mentions("all 3 elements"));
  for (const Workset& own : worksets) sum.add(own, Chain::vectors(4));
  EXPECT_THAT(host_vector(b), ElementsAre(8, 8));
}

TEST(Worksets, RefuseAVectorWithinTheMatrixAndASumThatHasMoved) {
  const Chain chain;
  const auto within = Kokkos::subview(chain.A.values, std::pair(3, 10));
  EXPECT_THAT(error_message([&] { return chain.pairs.start(chain.exec, chain.A, within); }),
              mentions("within a matrix's values"));
  std::vector<decltype(chain.pairs.start(chain.exec, chain.A))> sums;
  sums.push_back(chain.pairs.start(chain.exec, chain.A));
  const auto taken = std::move(sums.front());
  EXPECT_THAT(error_message([&] { sums[0].add({0, 2}, Chain::matrices(2)); }), mentions("moved"));
}

TEST(Worksets, RefusesRangesThatOverlapOrLeaveTheBlock) {
  const Chain chain;
  const auto message = [&](const std::vector<Workset>& ranges) {
    return error_message([&] { Worksets(chain.exec, chain.plan, ranges); });
  };
  EXPECT_THAT(message({{0, 3}, {2, 3}}), mentions("[2, 5) come after elements [0, 3)"));
  EXPECT_THAT(message({{3, 6}}), mentions("[3, 9) do not lie within the block's 6"));
  EXPECT_THAT(message({{-1, 2}}), mentions("[-1, 1) do not lie"));
  EXPECT_THAT(message({{2, -1}}), mentions("[2, 1) do not lie"));
  EXPECT_THAT(message({{1, std::numeric_limits<int>::max()}}), mentions("[1, 2147483648)"));
  EXPECT_THAT(message({{0, 1, 1}}), mentions("no block 1 among 1"));
  EXPECT_THAT(error_message([&] { Worksets(chain.exec, chain.plan, 0); }), mentions("size is 0"));
}

TEST(Worksets, MakeNoAllocationNoCopyAndNoFence) {
  const Chain chain;
  const auto K = Chain::matrices(2);
  const auto f = Chain::vectors(2);
  const ToolEvents events = record_events([&] {
    chain.pairs.start(chain.exec, chain.A).add({0, 2}, K);
    chain.pairs.start_vector(chain.exec, chain.b).add({0, 2}, f);
  });
  EXPECT_THAT(events.kernels, testing::IsSupersetOf({"tenon::fill", "tenon::sum::in_registers"}));
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_THAT(events.copies, testing::IsEmpty());
  EXPECT_THAT(events.fences, testing::IsEmpty());
}

}  // namespace
}  // namespace tenon::test
