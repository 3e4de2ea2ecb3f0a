// Constraints and linear solves.
#include <map>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

struct Near {
  Vec3 centre;
  KOKKOS_FUNCTION bool operator()(Vec3 x) const { return norm(x - centre) < 1e-9; }
};
struct Reciprocal {
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return 1 / x[1]; }
};

namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

Matrix matrix_of(const Problem& problem) {
  const AssemblyPlan<std::int64_t> plan(DefaultExec(), make_restriction(problem.rows));
  Matrix A = plan.make_matrix(DefaultExec());
  plan.fill(DefaultExec(), make_matrices(problem), A);
  return A;
}

/// A fan of triangles with two components, whose diagonal dominates.
Matrix fan_matrix(bool symmetric) {
  Map map = fan(6);
  map.components.count = 2;
  Problem problem = with_integers(map);
  auto& K = problem.matrices[0];
  for (std::size_t k = 0; k < K.size(); ++k) {
    const std::size_t i = k / 6 % 6;
    const std::size_t j = k % 6;
    if (i == j) K[k] = 300;
    if (symmetric && i > j) K[k] = K[k - 6 * i - j + 6 * j + i];
  }
  return matrix_of(problem);
}

/// By Gauss-Jordan elimination, with each fixed row replaced by its value.
std::vector<double> dense_solve(Dense A, std::vector<double> b,
                                const std::map<int, double>& fixed) {
  for (const auto& [dof, value] : fixed) {
    std::fill(A[dof].begin(), A[dof].end(), 0);
    A[dof][dof] = 1;
    b[dof] = value;
  }
  for (std::size_t k = 0; k < b.size(); ++k) {
    for (std::size_t i = 0; i < b.size(); ++i) {
      const double factor = i == k ? 0 : A[i][k] / A[k][k];
      for (std::size_t j = 0; j < b.size(); ++j) A[i][j] -= factor * A[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (std::size_t k = 0; k < b.size(); ++k) b[k] /= A[k][k];
  return b;
}

void check_against_dense(bool symmetric, const std::vector<int>& dofs) {
  const Matrix A = fan_matrix(symmetric);
  std::vector<double> load(14);
  std::iota(load.begin(), load.end(), 100);
  std::vector<double> values;
  std::map<int, double> fixed;
  for (const int dof : dofs) fixed[dof] = values.emplace_back(1.5 + std::ssize(values));
  const auto expected = dense_solve(host_matrix(A).dense(), load, fixed);
  const Vector b = device_vector(load);
  Constraints constraints(DefaultExec(), 14, {2});
  constraints.fix_dofs(device_vector(dofs), device_vector(values));
  for (const auto kind : {Preconditioner::jacobi, Preconditioner::block_jacobi,
                          Preconditioner::gauss_seidel, Preconditioner::multigrid}) {
    for (const Method method :
         {Method::automatic, symmetric ? Method::conjugate_gradient : Method::gmres}) {
      const Vector u = device_vector(load);
      solve(A, b, u, constraints, {1e-14, 1000, method, kind, method == Method::gmres ? 3 : 100});
      EXPECT_THAT(host_vector(u), Pointwise(DoubleNear(1e-10), expected));
    }
  }
  constraints.eliminate(A, b);
  const Dense eliminated = host_matrix(A).dense();
  EXPECT_THAT(dense_solve(eliminated, host_vector(b), {}), Pointwise(DoubleNear(1e-13), expected));
  for (int k = 0; k < 14 * 14 && symmetric; ++k)
    ASSERT_EQ(eliminated[k / 14][k % 14], eliminated[k % 14][k / 14]);
}

TEST(Dirichlet, GivesTheDenseReducedSolve) {
  std::vector<int> all(14);
  std::iota(all.begin(), all.end(), 0);
  for (const bool symmetric : {false, true}) {
    for (const auto& dofs : {std::vector<int>{}, all, {3, 8}, {5, 0, 5}})
      check_against_dense(symmetric, dofs);
  }
}

TEST(Dirichlet, ARowThatNothingWrote) {
  const Map map = map_of(3, {{0, 1}});
  const Matrix A = matrix_of({map, map, {{2, -1, -1, 2}}});
  const Vector b = device_vector<double>({1, 1, 0});
  const Vector u = device_vector<double>({0, 0, 0});
  Constraints constraints(DefaultExec(), 3);
  constraints.fix_dofs(device_vector<int>({2}), 5);
  solve(A, b, u, constraints);
  EXPECT_THAT(host_vector(u), Pointwise(DoubleNear(1e-14), {1, 1, 5}));
  EXPECT_THAT(error_message([&] { constraints.eliminate(A, b); }), mentions("row 2", "diagonal"));
}

TEST(Dirichlet, TheFreeDofsHaveNoFalseMode) {
  Map free = map_of(1, {{0, -1}});
  free.skips = true;
  const auto K = host_vector(matrix_of({free, free, {{1, -1, -1, 1}}}).values);
  const auto M =
      host_vector(matrix_of({free, free, {{2 / 6.0, 1 / 6.0, 1 / 6.0, 2 / 6.0}}}).values);
  ASSERT_EQ(K.size(), 1U);
  EXPECT_DOUBLE_EQ(K[0] / M[0], 3);
}

TEST(Dirichlet, ByGroupComponentAndPredicateWithReactions) {
  const Space space(skewed_box(CellType::quadrilateral, 3), {2, {2, Ordering::blocked}});
  Assembler assembler(DefaultExec(), space);
  const Matrix K = assembler.make_matrix();
  const Vector f = assembler.make_vector();
  assembler.assemble(K, Elasticity{100, 0.25, true});
  Dirichlet supports(DefaultExec(), space);
  supports.fix("xmin", 0.0, "x");
  supports.fix("xmax", 5.0, "x");
  supports.fix("xmax", Vec3{{0.01, 7, 0}}, "x");
  supports.fix_where(Near{}, 0.0, "y");
  const Field<Vec3> u(space);
  solve(K, f, u, supports, {1e-13});
  EXPECT_LT(norm(probe(assembler, {{1, 1, 0}}, u) - Vec3{{0.01, -0.0025, 0}}), 1e-13);
  EXPECT_LT(norm(supports.reaction(residual(DefaultExec(), K, u, f), "xmin") - Vec3{{-1, 0, 0}}),
            1e-11);

  const auto before = host_vector(supports.values());
  EXPECT_THAT(error_message([&] { supports.fix("xmin", 0.0, "z"); }), mentions("'z'", "'xy'"));
  EXPECT_THAT(error_message([&] { supports.fix("xmax", Reciprocal()); }),
              mentions("not finite at (1, 0, 0)"));
  EXPECT_THAT(error_message([&] { supports.fix_where(Near{{{9, 9, 9}}}); }), mentions("no node"));
  EXPECT_THAT(error_message([&] {
                supports.fix_dofs(device_vector<int>({0, 98}), 1);
              }),
              mentions("dof 98", "less than 98"));
  EXPECT_EQ(host_vector(supports.values()), before);
}

struct Loaded {
  Assembler assembler;
  Matrix A = assembler.make_matrix();
  Vector b = assembler.make_vector();
  Vector u = assembler.make_vector();
  Dirichlet supports{DefaultExec(), assembler.space()};

  template <class Form, class Load>
  Loaded(const Space& space, const Form& form, const Load& load) : assembler(DefaultExec(), space) {
    assembler.assemble(A, form);
    assembler.assemble(b, load);
  }

  std::string failure(const SolveOptions& options = {}) const {
    return error_message([&] { solve(A, b, u, supports, options); });
  }
};

TEST(NoSupport, NamesTheLoosePieceOfTwoThatTouch) {
  const Mesh mesh(mesh_data({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}},
                            CellType::triangle, {0, 1, 2, 3, 4, 5}));
  Loaded problem(Space(mesh, {2}), Diffusion{}, Source{1});
  problem.supports.fix_where(Near{});
  EXPECT_THAT(problem.failure(),
              mentions("piece of the mesh at (1, 1, 0)", "between (0, 0, 0) and (1, 1, 0)",
                       "nothing on it is fixed"));
  EXPECT_THAT(host_vector(problem.u), testing::Each(0));
  // Even a weak convection holds it.
  problem.assembler.assemble(problem.A, integral(Mass{1e-8}).over("@boundary"), Update::add);
  EXPECT_THAT(problem.failure(), mentions("nothing was thrown"));
}

TEST(NoSupport, FindsEachRigidMotionThatIsLeft) {
  Loaded problem(Space(skewed_box(CellType::tetrahedron, 2), {2, {3}}), Elasticity{210e9},
                 Source{Vec3{{1, 2, 3}}});
  problem.supports.fix_where(Near{}, 0.0, "xz");
  EXPECT_THAT(problem.failure(), mentions("nothing holds it along y"));
  problem.supports.fix_where(Near{});
  EXPECT_THAT(problem.failure(), mentions("turn"));
  problem.supports.fix_where(Near{{{0, 0, 1}}});
  EXPECT_THAT(problem.failure(), mentions("turn"));
  problem.supports.fix_where(Near{{{1, 0, 0}}}, 0.0, "y");
  EXPECT_THAT(problem.failure(), mentions("nothing was thrown"));
}

TEST(NoSupport, APartOnAHingeIsNotSolved) {
  // Two squares that share one corner.
  Loaded problem(
      Space(refine(Mesh(mesh_data(
                {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}, {1, 2, 0}, {2, 2, 0}},
                CellType::quadrilateral, {0, 1, 2, 3, 3, 4, 5, 6}))),
            {1, {2}}),
      Elasticity{}, Source{Vec3{{0, 1, 0}}});
  problem.supports.fix_where(Near{});
  problem.supports.fix_where(Near{{{1, 0, 0}}});
  for (const Method method : {Method::conjugate_gradient, Method::gmres}) {
    EXPECT_THAT(problem.failure({1e-10, 2000, method}),
                testing::AnyOf(mentions("hinge"), mentions("no convergence")));
  }
  EXPECT_THAT(host_vector(problem.u), testing::Each(0));
}

TEST(Solve, APenaltyHidesNoOtherRow) {
  // u = 20 + x - x²/2
  const Loaded problem(Space(make_box(CellType::quadrilateral, 8), {1}),
                       integral(Diffusion{}) + integral(Mass{1e11}).over("xmin"),
                       integral(Source{1}) + integral(Source{20e11}).over("xmin"));
  for (const Method method : {Method::conjugate_gradient, Method::gmres}) {
    const Vector u = problem.assembler.make_vector();
    solve(problem.A, problem.b, u, problem.supports, {.method = method});
    const auto values = host_vector(u);
    EXPECT_NEAR(*std::max_element(values.begin(), values.end()), 20.5, 1e-4);
  }
}

TEST(Solve, NeedsNoIterationWithoutALoadOrAFreeDof) {
  const Loaded unloaded(Space(make_box(CellType::triangle, 4), {1}), Diffusion{}, Source{0});
  EXPECT_EQ(solve(unloaded.A, unloaded.b, unloaded.u, unloaded.supports).iterations, 0);
  Loaded held(Space(make_box(CellType::triangle, 1), {1}), Diffusion{}, Source{1});
  held.supports.fix("@boundary", 2);
  EXPECT_EQ(solve(held.A, held.b, held.u, held.supports).iterations, 0);
  EXPECT_THAT(host_vector(held.u), ElementsAre(2, 2, 2, 2));
}

TEST(Solve, SaysWhyItFailsAndKeepsTheStart) {
  Loaded problem(Space(make_box(CellType::triangle, 8), {1}),
                 integral(Diffusion{}) - integral(Mass{30}), Source{1});
  problem.supports.fix("@boundary", 1);
  EXPECT_THROW(solve(problem.A, problem.b, problem.u, problem.supports, {1e-10, 0}), NotConverged);
  EXPECT_THAT(problem.failure({1e-10, 2, Method::gmres, Preconditioner::jacobi}),
              mentions("GMRES", "no convergence in 2", "allow more", "automatic"));
  EXPECT_THAT(problem.failure({.method = Method::conjugate_gradient}),
              mentions("not positive definite"));
  EXPECT_THAT(host_vector(problem.u), testing::Each(0));
  EXPECT_THAT(problem.failure(), mentions("nothing was thrown"));
  problem.b = device_vector<double>({1});
  EXPECT_THAT(problem.failure(), mentions("1 entries", "81 dofs"));
}

TEST(Solve, GaussSeidelNeedsFewerIterations) {
  Loaded problem(Space(skewed_box(CellType::triangle, 8), {2, {2}}), Elasticity{1, 0.45},
                 Source{Vec3{{1, 2, 0}}});
  problem.supports.fix("xmin");
  const auto iterations = [&](Preconditioner kind) {
    int calls = 0;
    const SolveResult result =
        solve(problem.A, problem.b, problem.assembler.make_vector(), problem.supports,
              {.preconditioner = kind, .progress = [&](int, double) { ++calls; }});
    EXPECT_EQ(calls, result.iterations);
    return calls;
  };
  EXPECT_LT(iterations(Preconditioner::gauss_seidel), 0.6 * iterations(Preconditioner::jacobi));
}

}  // namespace
}  // namespace tenon::test
