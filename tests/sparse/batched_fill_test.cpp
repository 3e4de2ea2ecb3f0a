// Fills from a functor. `checked_assembly` also runs every other test's problem in batches.
#include "support/error_message.hpp"
#include "support/on_device.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

using Member = Kokkos::TeamPolicy<>::member_type;
using Values = Kokkos::View<double*, DefaultMemory>;

/// Its entries round, and differently with and without FMA.
struct Rounding {
  Kokkos::View<int*> calls;

  template <class Scalar>
  KOKKOS_FUNCTION void operator()(int e, const LocalMatrix<Scalar>& K) const {
    Kokkos::atomic_add(&calls(e), 1);
    const double x = 1.0 / (e + 3);
    for (int i = 0; i < K.extent(0); ++i) {
      for (int j = 0; j < K.extent(1); ++j) K(i, j) = Scalar((x * (i + 0.1) - 0.3) * x + x * j);
    }
  }
};

/// Sets K(0, 0) to the sum of 1 + each thread's rank, passed through scratch.
struct CountThreads {
  int level;

  KOKKOS_FUNCTION void operator()(const Member& team, int /*e*/, const LocalMatrix<>& K) const {
    auto* const ranks =
        static_cast<int*>(team.team_scratch(level).get_shmem(team.team_size() * sizeof(int)));
    Kokkos::single(Kokkos::PerThread(team),
                   [&] { ranks[team.team_rank()] = team.team_rank() + 1; });
    team.team_barrier();
    Kokkos::single(Kokkos::PerTeam(team), [&] {
      for (int t = 0; t < team.team_size(); ++t) K(0, 0) += ranks[t];
    });
  }
};

struct Constant {
  double value;

  KOKKOS_FUNCTION void operator()(int /*e*/, const LocalMatrix<>& K, const LocalVector<>& f) const {
    K(0, 0) = value;
    f(0) = -value;
  }
  KOKKOS_FUNCTION void operator()(const Member& team, int e, const LocalMatrix<>& K,
                                  const LocalVector<>& f) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(e, K, f); });
  }
};

/// Adds stored matrices to the first output, and -2 times them to the second.
struct TwoMatrices {
  ElementMatrices<> all;
  Kokkos::View<int*> calls;

  KOKKOS_FUNCTION void operator()(int e, const LocalMatrix<>& M, const LocalMatrix<>& K) const {
    Kokkos::atomic_add(&calls(e), 1);
    for (int i = 0; i < K.extent(0); ++i) {
      for (int j = 0; j < K.extent(1); ++j) {
        M(i, j) += all(e, i, j);
        K(i, j) -= 2 * all(e, i, j);
      }
    }
  }
  KOKKOS_FUNCTION void operator()(int e, const LocalMatrix<>& M, const LocalMatrix<>& K,
                                  const LocalVector<>& f) const {
    (*this)(e, M, K);
    for (int i = 0; i < f.size(); ++i) f(i) += all(e, i, 0);
  }
  KOKKOS_FUNCTION void operator()(const Member& team, int e, const LocalMatrix<>& M,
                                  const LocalMatrix<>& K) const {
    Kokkos::single(Kokkos::PerTeam(team), [&] { (*this)(e, M, K); });
  }
};

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

/// The bytes of one triangle's matrix and vector.
constexpr Index triangle_bytes = 12 * sizeof(double);

Rounding rounding(int elements) { return {Kokkos::View<int*>("calls", elements)}; }

TEST(BatchedFill, CallsOnceAnElementWithinTheBoundAndKeepsItsBits) {
  const DefaultExec exec;
  const int n = 1000;
  const AssemblyPlan plan(exec, make_restriction(fan(n)));
  std::optional<Csr> first;
  for (const auto& [room, count] :
       {std::pair{5000, 1}, {1000, 1}, {999, 2}, {67, 15}, {7, 143}, {1, n}}) {
    const BatchedFill batches(exec, plan, room * triangle_bytes);
    EXPECT_EQ(batches.num_batches(), count);
    EXPECT_LE(batches.workspace_bytes(), std::min(room, n) * triangle_bytes);
    const auto A = plan.make_matrix(exec);
    const Rounding element = rounding(n);
    batches.fill(exec, element, A);
    EXPECT_THAT(host_vector(element.calls), Each(1));
    if (!first) first = host_matrix(A);
    expect_same_matrix(host_matrix(A), *first);
  }
  EXPECT_THAT(first->values, Each(testing::Ne(0)));
}

TEST(BatchedFill, MakesNoAllocationNoCopyAndNoFence) {
  const DefaultExec exec;
  const AssemblyPlan plan(exec, make_restriction(fan(100)));
  const BatchedFill batches(exec, plan, 50 * triangle_bytes);
  const auto A = plan.make_matrix(exec);
  const Values b("b", 101);
  const ToolEvents events = record_events([&] {
    batches.fill(exec, Constant{1}, A, b);
    batches.fill(exec, PerTeam{Constant{1}}, A, b);
  });
  EXPECT_THAT(events.kernels, testing::Contains("tenon::elements::by_teams"));
  EXPECT_THAT(events.allocations, IsEmpty());
  EXPECT_THAT(events.copies, IsEmpty());
  EXPECT_THAT(events.fences, IsEmpty());
}

TEST(BatchedFill, AGpuStagesSmallElementsInScratch) {
  const DefaultExec exec;
  for (const auto& machine : machines()) {
    const auto plan = make_plan(with_integers(fan(10)), machine);
    const BatchedFill batches(exec, plan);
    const auto A = plan.make_matrix(exec);
    const bool staged = machine.lane_loops && machine.scratch_bytes > 0;
    EXPECT_THAT(
        record_events([&] { batches.fill(exec, rounding(10), A); }).kernels,
        testing::Contains(staged ? "tenon::elements::staged" : "tenon::elements::in_place"));
  }
}

TEST(BatchedFill, TeamsHaveTheSizeAndScratchThatWereAskedFor) {
  const DefaultExec exec;
  const int size = detail::runs_on_host<DefaultExec> ? std::min(exec.concurrency(), 2) : 24;
  const AssemblyPlan plan(exec, make_restriction(map_of(2, {{0}, {1}, {1}})));
  const auto A = plan.make_matrix(exec);
  for (const int level : {0, 1}) {
    const TeamOptions teams{
        .size = size, .vector_length = 2, .scratch_bytes = 96, .scratch_level = level};
    BatchedFill(exec, plan).fill(exec, PerTeam{CountThreads{level}, teams}, A);
    EXPECT_THAT(host_vector(A.values), ElementsAre(size * (size + 1) / 2, size * (size + 1)));
  }
}

TEST(BatchedFill, EachBlockMayHaveAFunctorOfItsOwnType) {
  const DefaultExec exec;
  const AssemblyPlan plan(exec, make_restriction({2, {{2, 1, {0, 1}}, {1, 2, {1, 0}}}}));
  const auto A = plan.make_matrix(exec);
  const Values b("b", 2);
  BatchedFill(exec, plan).fill(exec, std::tuple(Constant{1}, PerTeam{Constant{10}}), A, b);
  EXPECT_EQ(host_matrix(A).dense(), (Dense{{1, 0}, {0, 11}}));
  EXPECT_THAT(host_vector(b), ElementsAre(-1, -11));
}

TEST(BatchedFill, SeveralMatricesComeFromOneCallForEachElement) {
  const DefaultExec exec;
  const int n = 200;
  const Problem problem = with_integers(fan(n));
  const Csr first = reference_matrix(problem);
  std::vector<double> second = first.values;
  for (double& value : second) value *= -2;
  for (const auto& machine : machines()) {
    SCOPED_TRACE(describe(machine));
    const auto plan = make_plan(problem, machine);
    const BatchedFill batches(exec, plan, MatrixCount{3}, 70 * triangle_bytes);
    EXPECT_LE(batches.workspace_bytes(), 70 * triangle_bytes);
    const auto M = plan.make_matrix(exec);
    const Values K("K", M.nnz());
    const Kokkos::View<double**> b("b", n + 1, 1);
    const TwoMatrices element{make_matrices(problem)[0], Kokkos::View<int*>("calls", n)};
    const auto check = [&](int calls) {
      EXPECT_THAT(host_vector(element.calls), Each(calls));
      expect_same_matrix(host_matrix(M), first);
      EXPECT_EQ(host_vector(K), second);
      Kokkos::deep_copy(M.values, 7);
      Kokkos::deep_copy(K, 7);
    };
    batches.fill(exec, element, std::tuple(M, K));
    check(1);
    batches.fill(exec, PerTeam{element}, std::array<Values, 2>{M.values, K});
    check(2);
    batches.fill(exec, element, std::tie(M, K), b);
    check(3);
    EXPECT_EQ(host_vector(b), reference_vector(problem));
    EXPECT_THAT(error_message([&] { batches.fill(exec, element, std::tuple(M, M.values)); }),
                mentions("matrices 0 and 1 share their values"));
    EXPECT_THAT(
        error_message([&] { BatchedFill(exec, plan).fill(exec, element, std::tuple(M, K)); }),
        mentions("MatrixCount{2}"));
    EXPECT_THAT(error_message([&] { BatchedFill(exec, plan, MatrixCount{0}); }), mentions("is 0"));
  }
}

TEST(BatchedFill, ComplexValues) {
  using Complex = Kokkos::complex<double>;
  const DefaultExec exec;
  const AssemblyPlan plan(exec, make_restriction(fan(100)));
  const auto real = plan.make_matrix(exec);
  const auto complex = plan.make_matrix<Complex>(exec);
  BatchedFill(exec, plan).fill(exec, rounding(100), real);
  BatchedFill<Complex>(exec, plan, 70 * triangle_bytes).fill(exec, rounding(100), complex);
  EXPECT_THAT(host_matrix(complex, [](Complex z) { return z.real(); }).values,
              testing::Pointwise(testing::DoubleNear(1e-13), host_vector(real.values)));
}

TEST(BatchedFill, RefusesWrongArgumentsAndChangesNothing) {
  const DefaultExec exec;
  const AssemblyPlan plan(exec, make_restriction(fan(4)));
  for (const Index bytes : {triangle_bytes - 1, Index{-1}}) {
    EXPECT_THAT(error_message([&] { BatchedFill(exec, plan, bytes); }),
                mentions(std::to_string(bytes) + " bytes is too small", "needs 96"));
  }
  const BatchedFill batches(exec, plan);
  const auto values = device_vector(std::vector(21, 1.0));
  const auto b = device_vector(std::vector(5, 1.0));
  const auto message = [&](const auto& functors, const Values& vector) {
    return error_message([&] { batches.fill(exec, functors, values, vector); });
  };
  const Constant element{2};
  EXPECT_THAT(message(element, values), mentions("21 entries", "5 dofs"));
  EXPECT_THAT(message(element, Values(values, std::pair(16, 21))), mentions("within a matrix"));
  EXPECT_THAT(message(std::vector(2, element), b), mentions("1 element blocks", "data for 2"));
  EXPECT_THAT(message(PerTeam{element, {.size = 5000}}, b), mentions("size is 5000"));
  EXPECT_THAT(message(PerTeam{element, {.vector_length = 0}}, b), mentions("vector_length is 0"));
  EXPECT_THAT(message(PerTeam{element, {.scratch_bytes = 1 << 30}}, b), mentions("scratch_bytes"));
  EXPECT_THAT(host_vector(values), Each(1));
  EXPECT_THAT(host_vector(b), Each(1));
}

std::vector<DefaultExec> two_instances() {
#if KOKKOS_VERSION >= 40000
  if (DefaultExec().concurrency() > 1) {
    const auto parts = Kokkos::Experimental::partition_space(DefaultExec(), 1, 1);
    return {parts[0], parts[1]};
  }
#endif
  return {DefaultExec(), DefaultExec()};  // Before Kokkos 4, OpenMP has no others.
}

TEST(Instances, TwoPlansOnTwoInstancesWithTemporariesDroppedAtOnce) {
  const int n = 20'000;
  const Problem problem = with_integers(fan(n));
  const Csr expected = as_someone_elses(reference_matrix(problem), 0);
  const auto plan_on = [&](const DefaultExec& exec) {
    return AssemblyPlan(exec, make_restriction(problem.rows, exec),
                        CsrGraph{device_vector(expected.row_map), device_vector(expected.columns)});
  };
  const auto ones = [&] { return device_vector(std::vector(expected.values.size(), 1.0)); };
  const Values serial = ones();
  BatchedFill(DefaultExec(), plan_on(DefaultExec())).fill(DefaultExec(), rounding(n), serial);
  ASSERT_GT(std::abs(host_vector(serial)[0]), 0);

  const auto exec = two_instances();
  const std::array stored{ones(), ones()};
  const std::array batched{ones(), ones()};
  {  // Nothing is freed between these fills, so on a GPU they overlap.
    const auto matrices = make_matrices(problem);
    const Rounding element = rounding(n);
    const std::array plans{plan_on(exec[0]), plan_on(exec[1])};
    const std::array batches{BatchedFill(exec[0], plans[0], 999 * triangle_bytes),
                             BatchedFill(exec[1], plans[1])};
    Kokkos::fence();
    for (int i = 0; i < 2; ++i) batches[i].fill(exec[i], element, batched[i]);
    for (int i = 0; i < 2; ++i) plans[i].fill(exec[i], matrices, stored[i]);
  }
  for (int i = 0; i < 2; ++i) {
    exec[i].fence();
    EXPECT_EQ(host_vector(stored[i]), expected.values);
    EXPECT_EQ(host_vector(batched[i]), host_vector(serial));
  }
}

TEST(Instances, EveryKernelRunsOnTheOneThatIsPassedIn) {
  const DefaultExec exec = two_instances()[1];
  using Kokkos::Tools::Experimental::device_id;
  if (device_id(exec) == device_id(DefaultExec()))
    GTEST_SKIP() << "Tools cannot tell these instances apart.";
  Map map = map_of(4, {{0, 1}, {1, 1}, {2, -1}});
  map.skips = true;
  map.components.count = 2;
  const Problem problem = with_integers(map);
  const Csr theirs = as_someone_elses(reference_matrix(problem), 0);
  const CsrGraph graph{device_vector(theirs.row_map), device_vector(theirs.columns)};
  const auto matrices = make_matrices(problem);
  const auto values = device_vector(theirs.values);
  const Values b("b", 8);
  Kokkos::fence();
  const ToolEvents events = record_events([&] {
    const auto restriction = make_restriction(map, exec);
    AssemblyPlan(exec, restriction).make_matrix(exec);
    const AssemblyPlan plan(exec, restriction, graph);
    plan.fill(exec, matrices, values);
    const BatchedFill batches(exec, plan, 200);
    batches.fill(exec, Constant{1}, values, b);
    batches.fill(exec, PerTeam{Constant{1}}, values, b);
  });
  EXPECT_THAT(events.kernels, testing::Contains("tenon::plan::locate_entries"));
  EXPECT_THAT(events.instances, Each(device_id(exec)));
}

}  // namespace
}  // namespace tenon::test
