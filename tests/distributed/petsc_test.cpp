// Matrices and solves in PETSc.
#include <fstream>
#include <set>
#include <thread>

#include "world.hpp"

namespace tenon::test {

struct Convection {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return dot(u.grad(), v.grad()) + 5 * u.grad()[0] * v.value();
  }
};

struct Incline {
  KOKKOS_FUNCTION double operator()(const Vec3& x) const { return 1 + x[1]; }
};

namespace {

/// Rank r has one element, on the dofs r + 1 and r.
struct Link {
  GlobalDofs dofs{PETSC_COMM_WORLD, {own_rank() + 1, own_rank()}};
  AssemblyPlan<std::int64_t> plan{DefaultExec(),
                                  ElementRestriction<>(DefaultExec(), device_table({{1, 0}}), 2)};
  Matrix A = plan.make_matrix(DefaultExec());

  explicit Link(const std::vector<double>& K) { fill(K); }

  void fill(const std::vector<double>& K) const {
    plan.fill(DefaultExec(), detail::to_device<double***>(DefaultExec(), "K", K, 1, 2, 2), A);
  }
};

TEST(OwnElements, PetscSumsTheSharedRows) {
  const Link link({1, 2, 4, 8});
  const PetscMatrix A(link.dofs, link.A);
  const Index n = num_ranks() + 1;
  std::vector<double> expected(n * n);
  for (Index e = 0; e + 1 < n; ++e) {
    for (int k = 0; k < 4; ++k) expected[(e + k / 2) * n + e + k % 2] += 1 << k;
  }
  EXPECT_EQ(dense(A), expected);

  PetscObjectState before = 0;
  PetscObjectState after = 0;
  MatGetNonzeroState(A.mat(), &before);
  link.fill({-1, -2, -4, -8});
  A.refill();
  MatGetNonzeroState(A.mat(), &after);
  for (double& entry : expected) entry = -entry;
  EXPECT_EQ(dense(A), expected);
  EXPECT_EQ(after, before);
}

TEST(OwnElements, ADofThatOneRankFixesIsFixedOnAll) {
  const Link link({1, -1, -1, 1});
  Constraints fixed(DefaultExec(), 2);
  const Vector b = device_vector<double>({1, 1});
  const Vector u("u", 2);
  const PetscSolver solver(link.dofs, link.A, fixed);
  EXPECT_THAT(error_message([&] { solver.solve(b, u); }),
              mentions("dof 1", "nothing on it is fixed"));
  EXPECT_THAT(host_vector(u), testing::Each(0));

  if (own_rank() == 0) fixed.fix_dofs(device_vector<int>({0}), -5);  // The global dof 1.
  solver.solve(b, u);
  const auto exact = [](int dof) {
    return dof == 0 ? -4 : -5 + (dof - 1) * (2 * num_ranks() - dof - 1);
  };
  EXPECT_NEAR(host_vector(u)[0], exact(own_rank() + 1), 1e-8);
  EXPECT_NEAR(host_vector(u)[1], exact(own_rank()), 1e-8);
  EXPECT_EQ(link.dofs.without(fixed).size(), num_ranks());
}

TEST(OwnElements, NumbersMustLeaveNoGap) {
  const auto message = [](const std::vector<std::int64_t>& numbers) {
    return error_message([&] { GlobalDofs(PETSC_COMM_WORLD, numbers); });
  };
  EXPECT_THAT(message({0, 2, 2}), mentions("no rank has dof 1"));
  EXPECT_THAT(message({0, 1'000'000'000'000}), mentions("no gap"));
  EXPECT_THAT(message({own_rank() == 0 ? -1 : 0}), mentions("the number -1"));
}

TEST(PetscMatrix, HasBlocksAndRigidModesThatItDoesNotResist) {
  const Space space(spread(skewed_box(CellType::tetrahedron, 3)), Lagrange{2, {3}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  assembler.assemble(K, Elasticity{});
  const PetscMatrix A(GlobalDofs(space), K);
  PetscInt block = 0;
  PetscInt count = 0;
  MatNullSpace modes = nullptr;
  PetscBool is_null = PETSC_FALSE;
  MatGetBlockSize(A.mat(), &block);
  MatGetNearNullSpace(A.mat(), &modes);
  MatNullSpaceGetVecs(modes, nullptr, &count, nullptr);
  MatNullSpaceTest(modes, A.mat(), &is_null);
  EXPECT_EQ(block, 3);
  EXPECT_EQ(count, 6);
  EXPECT_EQ(is_null, PETSC_TRUE);
}

TEST(PetscSolver, AgreesWithTheBuiltInOneOnAnUnsymmetricMatrix) {
  const auto figures = [](const Mesh& mesh) {
    const Space space(mesh, Lagrange{2});
    Assembler assembler(DefaultExec(), space);
    const Matrix A = assembler.make_matrix();
    const Vector b = assembler.make_vector();
    assembler.assemble(A, Convection());
    assembler.assemble(b, Source{3.0});
    Dirichlet fixed(DefaultExec(), space);
    fixed.fix("xmin", Incline());
    const Field<Scalar> u(space);
    if (mesh.part() == nullptr) {
      solve(A, b, u, fixed);
    } else {
      EXPECT_LE(PetscSolver(A, fixed).solve(b, u).residual, 2e-10);
    }
    return std::vector{probe(assembler, {0.7, 0.3, 0}, u), l2_error(assembler, u, Incline()),
                       fixed.reaction(residual(DefaultExec(), A, u, b), "xmin")[0]};
  };
  const Mesh whole = skewed_box(CellType::triangle, 12);
  EXPECT_THAT(figures(spread(whole)),
              testing::Pointwise(testing::DoubleNear(1e-7), figures(whole)));
}

TEST(PetscSolver, NamesWhatStopsIt) {
  const Space space(spread(make_box(CellType::quadrilateral, 12)), Lagrange{1, {2}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  assembler.assemble(K, Elasticity{});
  assembler.assemble(f, integral(Source{Vec3{0, 1, 0}}).over("xmax"));
  Dirichlet fixed(DefaultExec(), space);
  const Field<Vec3> u(space);
  const PetscSolver solver(K, fixed);
  const auto message = [&] { return error_message([&] { solver.solve(f, u); }); };
  fixed.fix("ymin", 0.0, "x");
  EXPECT_THAT(message(), mentions("nothing holds it along y"));
  fixed.fix("xmin", 0.0, "y");
  EXPECT_THAT(message(), mentions("let it turn"));
  fixed.fix("xmin");
  EXPECT_THAT(error_message([&] { PetscSolver(K, fixed, {.max_iterations = 1}).solve(f, u); }),
              mentions("DIVERGED_ITS"));
  if (num_ranks() > 1) {
    EXPECT_THAT(error_message([&] { solve(K, f, u, fixed); }), mentions("use PetscSolver"));
    const Constraints& plain = fixed;
    EXPECT_THAT(error_message([&] { solve(K, f, u, plain); }), mentions("use PetscSolver"));
    const LinearConstraints no_ties(DefaultExec(), space.num_dofs(), {}, {}, {});
    EXPECT_THAT(error_message([&] { solve(K, f, u, fixed, no_ties); }),
                mentions("use PetscSolver"));
    EXPECT_THAT(error_message([&] {
                  BlockAssembler(DefaultExec(), {space, space});
                }),
                mentions("needs one rank"));
  }
  solver.solve(f, u);
  const double tip = probe(assembler, {1, 1, 0}, u)[1];

  assembler.assemble(K, Elasticity{.young = 2});
  EXPECT_THAT(message(), mentions("no refill"));
  solver.refill();
  solver.solve(f, u);
  EXPECT_NEAR(probe(assembler, {1, 1, 0}, u)[1], tip / 2, 1e-8);
}

#if defined(KOKKOS_ENABLE_OPENMP) && !defined(TENON_HAS_GPU)
TEST(Kokkos, IsTenonsOwnBesideTheOneThatPetscLoads) {
  std::ostringstream libraries;
  libraries << std::ifstream("/proc/self/maps").rdbuf();
  if (libraries.str().find("trilinos_kokkoscore") == std::string::npos)
    GTEST_SKIP() << "This PETSc loads no Kokkos.";
  EXPECT_STREQ(DefaultExec::name(), "OpenMP");
  std::vector<std::thread::id> threads(1000);
  Kokkos::parallel_for("test::threads", threads.size(),
                       [&](std::size_t i) { threads[i] = std::this_thread::get_id(); });
  EXPECT_EQ(std::ssize(std::set(threads.begin(), threads.end())),
            std::stoi(std::getenv("OMP_NUM_THREADS")));
}
#endif

}  // namespace
}  // namespace tenon::test
