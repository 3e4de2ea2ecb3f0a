// What Kokkos Tools see of a whole run.
#include "support/tool_events.hpp"

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsEmpty;

void use_everything() {
  const DefaultExec exec;
  const Mesh mesh = refine(read_mesh(mesh_path("straight_cells_2.msh")));
  group_measures(mesh);
  const Space space(mesh, {2});
  space.node_coordinates();
  multiplicity(exec, space.restriction());
  Assembler assembler(exec, space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Diffusion{});
  assembler.assemble(b, Source{1.0});
  assembler.assemble(A, integral(Mass{}).over("@boundary"), Update::add);
  Dirichlet fixed(exec, space);
  fixed.fix("@boundary");
  solve(A, b, assembler.make_vector(), fixed, {.preconditioner = Preconditioner::gauss_seidel});
  fixed.eliminate(A, b);

  const Map map{1002, {fan(1000).blocks[0], {1, 2, {1001, 1001}}}};
  const auto restriction = make_restriction(map);
  const auto matrices = make_matrices(with_integers(map));
  const auto vector = device_vector(std::vector(map.num_nodes, 0.0));
  assemble_diagonal(exec, restriction, matrices, vector);
  gather(exec, restriction, vector,
         std::array{detail::zeros<double**>(exec, "test::local", 1000, 3),
                    detail::zeros<double**>(exec, "test::local", 1, 2)});
  const AssemblyPlan plan(exec, restriction);
  plan.fill(exec, matrices, plan.make_matrix(exec));
  exec.fence();
}

TEST(ToolEvents, EveryKernelAndViewIsLabelled) {
  const ToolEvents events = record_events(use_everything);
  // Kokkos names an unlabelled kernel after its type, which has brackets or is mangled.
  const auto labelled = testing::MatchesRegex("(tenon|test)(::[A-Za-z_]+)+|Kokkos.*");
  EXPECT_THAT(events.kernels, Contains("tenon::fill"));
  EXPECT_THAT(events.kernels, Each(labelled));
  EXPECT_THAT(events.allocations, Contains("tenon::plan::slots"));
  EXPECT_THAT(events.allocations, Each(labelled));
}

TEST(ToolEvents, AGlobalFenceWouldBeSeen) {
  if (KOKKOS_VERSION < 40000)
    GTEST_SKIP() << "This Kokkos hides its fences; scripts/lint looks for them.";
  EXPECT_THAT(record_events([] { Kokkos::fence(); }).fences, testing::Not(IsEmpty()));
}

TEST(ToolEvents, AFillMakesNoAllocationNoCopyAndNoFence) {
  const DefaultExec exec;
  const Problem problem = with_integers(fan(10'000));
  const AssemblyPlan plan(exec, make_restriction(problem.rows));
  const auto matrix = plan.make_matrix(exec);
  const auto matrices = make_matrices(problem);
  const ToolEvents events = record_events([&] { plan.fill(exec, matrices, matrix); });
  EXPECT_EQ(events.kernels.size(), 2U);
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.copies, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
}

TEST(ToolEvents, ACallThatCanThrowFencesOnlyItsOwnInstance) {
  Assembler assembler(DefaultExec(), Space(make_box(CellType::triangle, 3), {1}));
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Diffusion{});  // The first of its size makes the workspace.
  const ToolEvents events = record_events([&] { assembler.assemble(A, Diffusion{}); });
  EXPECT_THAT(events.allocations, IsEmpty());
  // Tenon labels a fence "tenon::..." only where it fences one instance.
  EXPECT_THAT(events.fences, Contains("tenon::ErrorRecord::take"));
  // Kokkos fences one instance for a copy or a reduction to the host.
  EXPECT_THAT(events.fences,
              Each(testing::ContainsRegex("^tenon::|deep_copy|parallel_reduce|ParallelReduce")));
}

}  // namespace
}  // namespace tenon::test
