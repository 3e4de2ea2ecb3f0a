// Block CSR. `checked_assembly` also runs every problem that has interleaved components so.
#include <numeric>

#include "support/error_message.hpp"
#include "support/on_device.hpp"

namespace tenon::test {
namespace {

constexpr MatrixFormat block_csr = MatrixFormat::block_csr;

Map with_components(Map map, Components components) {
  map.components = components;
  return map;
}

TEST(BlockCsr, BlocksFollowTheGraphAndExtraOnesBecomeZero) {
  const DefaultExec exec;
  // Node 1 is in no element, and row 0 has a block that no element touches.
  const auto restriction = make_restriction(with_components(map_of(3, {{0, 2}}), {2}));
  const AssemblyPlan plan(exec, restriction, device_graph({{2, 1, 0}, {1}, {0, 2}}), block_csr);
  std::vector<double> entries(16);
  std::iota(entries.begin(), entries.end(), 1);
  const auto values = device_vector(std::vector(24, -1.0));
  plan.fill(exec, detail::to_device<double***>(exec, "K", entries, 1, 4, 4), values);
  EXPECT_THAT(host_vector(values), testing::ElementsAre(3, 4, 7, 8, 0, 0, 0, 0, 1, 2, 5, 6, 0, 0, 0,
                                                        0, 9, 10, 13, 14, 11, 12, 15, 16));
  EXPECT_EQ(plan.nnz(), 24);
  EXPECT_EQ(plan.num_rows(), 6);
}

TEST(BlockCsr, RefusesWhatItCannotHold) {
  const DefaultExec exec;
  const auto restriction = [](Components components) {
    return make_restriction(with_components(map_of(2, {{0, 1}}), components));
  };
  const auto refusal = [&](const auto&... arguments) {
    return error_message([&] { AssemblyPlan(exec, arguments..., block_csr); });
  };
  const auto pairs = restriction({2});
  EXPECT_THAT(refusal(restriction({2, Ordering::blocked})), mentions("interleaved"));
  const ElementRestriction strided(exec, device_table<int>({{0, 2}}), 4,
                                   {.components = {2}, .component_stride = 1});
  const auto scalars = make_restriction(map_of(4, {{0, 1, 2, 3}}));
  EXPECT_THAT(refusal(strided), mentions("component stride"));
  EXPECT_THAT(refusal(scalars, strided, AssemblyPlan(exec, scalars).graph()),
              mentions("component stride"));
  EXPECT_THAT(refusal(pairs, restriction({3})), mentions("2 components and the columns 3"));
  EXPECT_THAT(refusal(pairs, AssemblyPlan(exec, pairs).graph()), mentions("5 offsets", "2 nodes"));
  EXPECT_THAT(refusal(pairs, device_graph({{0, 1}, {1}})),
              mentions("entry (2, 0) to block row 1, block column 0"));

  const AssemblyPlan plan(exec, pairs, block_csr);
  const ElementMatrices<> K("K", 1, 4, 4);
  const AssemblyPlan<>::Matrix<> on_nodes("A", 2, device_vector(std::vector(16, 0.0)),
                                          plan.graph());
  EXPECT_THAT(error_message([&] { plan.make_matrix(exec); }), mentions("make_block_matrix"));
  EXPECT_THAT(error_message([&] { plan.fill(exec, K, on_nodes); }),
              mentions("blocks of size 1, and the plan of size 2"));
  EXPECT_THAT(error_message([&] { plan.fill(exec, K, device_vector(std::vector(4, 0.0))); }),
              mentions("has 4 values", "4 entries of 4 values each"));
}

#ifdef TENON_HAS_BSR_MATRIX
TEST(BlockCsr, ABsrMatrixEqualsTheOneThatKokkosKernelsMakesOfCsr) {
  const DefaultExec exec;
  const Problem problem = with_integers(with_components(fan(40), {3}));
  const auto restriction = make_restriction(problem.rows);
  const auto K = make_matrices(problem);
  const AssemblyPlan by_rows(exec, restriction);
  const auto csr = by_rows.make_matrix(exec);
  by_rows.fill(exec, K, csr);
  const AssemblyPlan<>::BlockMatrix<> theirs(csr, 3);
  const auto expected = host_vector(theirs.values);

  const AssemblyPlan plan(exec, restriction, block_csr);
  const auto ours = plan.make_block_matrix(exec);
  plan.fill(exec, K, ours);
  EXPECT_EQ(host_vector(ours.values), expected);
  EXPECT_EQ(host_vector(ours.graph.entries), host_vector(theirs.graph.entries));
  EXPECT_EQ(ours.numRows(), theirs.numRows());
  EXPECT_EQ(ours.numCols(), theirs.numCols());

  Kokkos::deep_copy(theirs.values, -1);
  AssemblyPlan(exec, restriction, theirs.graph, block_csr).fill(exec, K, theirs);
  EXPECT_EQ(host_vector(theirs.values), expected);
  EXPECT_THAT(error_message([&] { by_rows.fill(exec, K, theirs); }), mentions("blocks of size 3"));
  EXPECT_THAT(error_message([&] { by_rows.make_block_matrix(exec); }), mentions("block_csr"));
}
#endif

}  // namespace
}  // namespace tenon::test
