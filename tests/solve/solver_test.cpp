// Which solver runs, what a Solver keeps, and bodies that nothing holds.
#include "posed.hpp"
#include "support/error_message.hpp"

namespace tenon::test {
namespace {

const std::string direct_or_multigrid = has_direct_solver ? "direct" : "cg+multigrid";

Posed clamped(const Mesh& mesh, const Element& element) {
  Posed problem(mesh, element);
  problem.fixed.fix("xmin");
  return problem;
}

TEST(Choice, FollowsTheSize) {
  EXPECT_EQ(clamped(make_box(CellType::triangle, 8), Lagrange{2}).check_with().solver,
            direct_or_multigrid);
  const Posed large = clamped(make_box(CellType::triangle, 50), Lagrange{2});
  EXPECT_EQ(large.check_with().solver, "cg+multigrid");
  EXPECT_EQ(large.check_with({.method = Method::minres}).solver, "minres+multigrid");
  EXPECT_EQ(large.check_with({.preconditioner = Preconditioner::block_jacobi}).solver,
            "cg+block-jacobi");
  if (has_direct_solver) {
    EXPECT_EQ(large.check_with({.method = Method::direct}).solver, "direct");
  } else {
    EXPECT_THAT(error_message([&] { large.check_with({.method = Method::direct}); }),
                mentions("TENON_WITH_SUPERLU"));
  }
}

TEST(Choice, HelmholtzIsFactoredIfTheMemoryAllows) {
  Posed problem = clamped(make_box(CellType::quadrilateral, 30), Lagrange{2});
  problem.assembler.assemble(problem.A, Mass{-400}, Update::add);
  EXPECT_EQ(problem.check_with({}, 1e-7).solver, has_direct_solver ? "direct" : "minres+multigrid");
  EXPECT_EQ(problem.check_with({.max_factor_bytes = 1e6}, 1e-7).solver, "minres+multigrid");
  EXPECT_THAT(
      error_message([&] { problem.check_with({.max_iterations = 120, .max_factor_bytes = 0}); }),
      mentions("no convergence in 120", "direct solver"));
}

/// How often `work` enters the profiling region of this name.
int entries(const std::string& text, const std::function<void()>& work) {
  static std::vector<std::string> labels;
  labels.clear();
  Kokkos::Tools::Experimental::set_push_region_callback(
      [](const char* label) { labels.emplace_back(label); });
  work();
  Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
  return static_cast<int>(std::count(labels.begin(), labels.end(), text));
}

void expect_kept(const SolveOptions& options, const std::string& once,
                 const std::string& each_refill) {
  Posed problem = clamped(skewed_box(CellType::triangle, 16), Lagrange{2, {2}});
  const Solver solver(problem.A, problem.fixed, options);
  const auto check = [&] {
    problem.check([&](const Vector& b, const Vector& u) { return solver.solve(b, u); });
  };
  EXPECT_GT(entries(once, check), 0);
  EXPECT_EQ(entries(each_refill, check), 0);
  problem.assemble(problem.A, 7);
  EXPECT_EQ(entries(once, check), 0);
  problem.assembler.assemble(problem.A, Mass{50}, Update::add);
  EXPECT_EQ(entries(each_refill, check), 1);
  problem.fixed.fix("ymax");
  EXPECT_GT(entries(once, check), 0);
}

TEST(Solver, KeepsItsSetUpAndNoticesWhatChanges) {
  expect_kept({.preconditioner = Preconditioner::multigrid}, "tenon::multigrid::aggregate",
              "tenon::multigrid::set_up");
  if (has_direct_solver)
    expect_kept({.method = Method::direct}, "tenon::direct::order", "tenon::direct::factor");
}

TEST(Solver, SolvesWithTheTranspose) {
  Posed problem = clamped(skewed_box(CellType::triangle, 16), Lagrange{2});
  problem.fixed.fix("xmin", 3.0);
  const Csr pattern = host_matrix(problem.A);
  for (const auto kind : {Preconditioner::automatic, Preconditioner::multigrid}) {
    const Solver solver(problem.A, problem.fixed, {.preconditioner = kind});
    for (const double drift : {0.0, 0.05, -0.1}) {
      std::vector<double> values = pattern.values;
      std::vector<double> load(problem.space.num_dofs());
      const std::vector<double> exact = problem.exact();
      for (int row = 0; row < problem.space.num_dofs(); ++row) {
        for (auto k = pattern.row_map[row]; k < pattern.row_map[row + 1]; ++k) {
          const int column = pattern.columns[k];
          values[k] *= column == row ? 1.1 : column > row ? 1 + drift : 1 - drift;
          load[column] += values[k] * exact[row];
        }
      }
      Kokkos::deep_copy(problem.A.values, device_vector(values));
      const Vector u = problem.assembler.make_vector();
      const int factorisations = entries("tenon::direct::factor", [&] {
        solver.solve(device_vector(load), u);
        solver.solve_transposed(device_vector(load), u);
      });
      EXPECT_EQ(factorisations, has_direct_solver && kind == Preconditioner::automatic ? 1 : 0);
      EXPECT_LT(Posed::farthest(host_vector(u), exact), 1e-8);
    }
  }
}

/// Under opposite loads on two sides, the first component is x − `centre`, and the others are 0.
void expect_pulled_apart(Posed& problem, const SolveOptions& options, double centre = 0.5) {
  const int count = problem.space.element().components.count;
  const Vector b = problem.assembler.make_vector();
  if (count == 1) {
    problem.assembler.assemble(
        b, integral(Source{1.0}).over("xmax") - integral(Source{1.0}).over("xmin"));
  } else {
    problem.assembler.assemble(problem.A, Elasticity{1, 0});
    problem.assembler.assemble(b, integral(Source{Vec3{1, 0, 0}}).over("xmax") -
                                      integral(Source{Vec3{1, 0, 0}}).over("xmin"));
  }
  std::vector<double> exact;
  for (const Position& x : positions(problem.space.node_coordinates())) {
    exact.push_back(x[0] - centre);
    exact.resize(exact.size() + count - 1);
  }
  const Vector u = device_vector(random_values(exact.size()));
  solve(problem.A, b, u, problem.fixed, options);
  EXPECT_LT(Posed::farthest(host_vector(u), exact), 1e-9);
}

TEST(FreeBody, ABalancedLoadGivesNoRigidMotion) {
  for (const CellType type : {CellType::triangle, CellType::hexahedron}) {
    // The cells crowd to one corner, so the mean over the nodes is not that over the body.
    const Mesh mesh = mapped_box(type, dimension(type) == 2 ? 14 : 4, [](Position x) {
      for (double& each : x) each *= (1 + each) / 2;
      return x;
    });
    for (const int components : {1, mesh.dim()}) {
      for (const auto kind :
           {Preconditioner::automatic, Preconditioner::multigrid, Preconditioner::jacobi}) {
        Posed problem(mesh, Lagrange{2, {components}});
        expect_pulled_apart(problem, {.preconditioner = kind});
      }
    }
  }
}

TEST(FreeBody, MayLieFarFromTheOrigin) {
  Posed problem(mapped_box(CellType::quadrilateral, 6,
                           [](Position x) {
                             return Position{x[0] + 1e4, x[1] - 3e4, 0};
                           }),
                Lagrange{2, {2}});
  expect_pulled_apart(problem, {}, 1e4 + 0.5);
}

TEST(FreeBody, AnyOtherLoadIsRefused) {
  Posed problem(make_box(CellType::quadrilateral, 4), Lagrange{1, {2}});
  const auto message = [&](const Vec3& right, const Vec3& left) {
    const Vector b = problem.assembler.make_vector();
    problem.assembler.assemble(
        b, integral(Source{right}).over("xmax") - integral(Source{left}).over("xmin"));
    return error_message(
        [&] { solve(problem.A, b, problem.assembler.make_vector(), problem.fixed); });
  };
  EXPECT_THAT(message({1, 0, 0}, {0.9998, 0, 0}),
              mentions("does not balance, by 0.0001", "along x"));
  EXPECT_THAT(message({1, 1e-3, 0}, {1, 1e-3, 0}), mentions("does not balance", "turn"));
  // A large motion of the supports hides no small force.
  problem.fixed.fix("xmin", 0.0, "x");
  problem.fixed.fix("xmax", 1.0, "x");
  EXPECT_THAT(message({0, 1e-9, 0}, {}), mentions("does not balance", "along y"));
  EXPECT_THAT(message({}, {}), mentions("nothing was thrown"));
}

}  // namespace
}  // namespace tenon::test
