// Multigrid finds the solution in few iterations, on every kind of space that it takes.
#include "posed.hpp"
#include "support/error_message.hpp"

namespace tenon::test {
namespace {

const SolveOptions by_multigrid{.preconditioner = Preconditioner::multigrid};

void expect_quick(const SolveResult& result, int most) {
  EXPECT_EQ(result.solver, "cg+multigrid");
  EXPECT_LE(result.iterations, most);
}

int clamped_iterations(const Mesh& mesh, const Element& element) {
  Posed problem(mesh, element);
  problem.fixed.fix("xmin");
  return problem.check_with(by_multigrid).iterations;
}

TEST(Multigrid, OnEachCellAndOrder) {
  for (const CellType type : {CellType::triangle, CellType::quadrilateral, CellType::tetrahedron,
                              CellType::hexahedron, CellType::prism}) {
    for (const int order : {1, 2, 3}) {
      const Mesh mesh = skewed_box(type, (dimension(type) == 2 ? 36 : 9) / order);
      for (const int components : {1, mesh.dim()}) {
        SCOPED_TRACE(testing::Message() << name(type) << ", order " << order << ", " << components);
        EXPECT_LE(clamped_iterations(mesh, Lagrange{order, {components}}),
                  components == 1 ? 25 : 40);
      }
    }
  }
}

TEST(Multigrid, ItsIterationsHardlyGrowWithTheMesh) {
  for (const int components : {1, 2}) {
    const auto iterations = [&](int n) {
      return clamped_iterations(make_box(CellType::triangle, n), Lagrange{2, {components}});
    };
    EXPECT_LE(iterations(48), 1.5 * iterations(10));
  }
}

TEST(Multigrid, OnFlatCells) {
  const Mesh mesh = mapped_box(CellType::hexahedron, 12, [](Position x) {
    return Position{x[0], x[1], x[2] / 20};
  });
  EXPECT_LE(clamped_iterations(mesh, Lagrange{1}), 35);
}

TEST(Multigrid, OnMixedPeriodicAndBlockedSpaces) {
  Posed mixed(mixed_square(20), Lagrange{2, {2}});
  mixed.fixed.fix("@boundary");
  expect_quick(mixed.check_with(by_multigrid), 25);
  const Mesh ring = make_periodic(make_box(CellType::quadrilateral, 20), "ymin", "ymax");
  EXPECT_LE(clamped_iterations(ring, Lagrange{2, {2}}), 25);
  EXPECT_LE(
      clamped_iterations(skewed_box(CellType::triangle, 20), Lagrange{2, {2, Ordering::blocked}}),
      30);
}

TEST(Multigrid, UnderAMatrixFreeOperator) {
  for (const Mesh& mesh :
       {skewed_box(CellType::hexahedron, 4), skewed_box(CellType::triangle, 20)}) {
    for (const int components : {1, mesh.dim()}) {
      Posed problem(mesh, Lagrange{2, {components, Ordering::blocked}});
      problem.fixed.fix("xmin");
      const MatrixFree A = problem.assembler.make_matrix_free();
      const Solver solver(A, problem.fixed);
      for (const double stiffness : {1.0, 1e9}) {
        problem.assemble(problem.A, stiffness);
        problem.assemble(A, stiffness);
        expect_quick(
            problem.check([&](const Vector& b, const Vector& u) { return solver.solve(b, u); }),
            problem.check_with(by_multigrid).iterations + 2);
      }
    }
  }
  Posed linear(make_box(CellType::triangle, 4), Lagrange{1});
  const Vector u = linear.assembler.make_vector();
  EXPECT_THAT(error_message([&] {
                solve(linear.assembler.make_matrix_free(), u, u, linear.fixed, by_multigrid);
              }),
              mentions("order above 1"));
}

TEST(Multigrid, WithTiedDofs) {
  Posed problem(skewed_box(CellType::triangle, 20), Lagrange{2, {2}});
  problem.fixed.fix("xmin");
  // One side moves along x as one, so its nodes each keep a single free dof.
  std::vector<int> tied;
  for (const int node : host_vector(problem.space.nodes("xmax"))) tied.push_back(2 * node);
  const int master = tied.back();
  tied.pop_back();
  const LinearConstraints ties(DefaultExec(), problem.space.num_dofs(), device_vector(tied),
                               device_vector(std::vector(tied.size(), master)),
                               device_vector(std::vector(tied.size(), 1.0)));
  std::vector<double> exact = problem.exact();
  for (const int dof : tied) exact[dof] = exact[master];
  const Vector u = problem.assembler.make_vector();
  expect_quick(solve(problem.A, problem.load_for(exact), u, problem.fixed, ties, by_multigrid), 35);
  EXPECT_LT(Posed::farthest(host_vector(u), exact), 1e-8);
}

TEST(Multigrid, OnACallersOwnMatrixAndNearNullSpace) {
  Posed problem(mapped_box(CellType::quadrilateral, 40,
                           [](Position x) {
                             return Position{4 * x[0], x[1], 0};
                           }),
                Lagrange{1, {2}});
  problem.fixed.fix("xmin");
  // Narrow offsets, and each row backwards with its first entry in two halves.
  const Csr csr = host_matrix(problem.A);
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < problem.space.num_dofs(); ++row) {
    for (auto k = csr.row_map[row + 1] - 1; k >= csr.row_map[row] - 1; --k) {
      const auto entry = std::max(k, csr.row_map[row]);
      columns.push_back(csr.columns[entry]);
      values.push_back(csr.values[entry] / (entry == csr.row_map[row] ? 2 : 1));
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  const int size = problem.space.num_dofs();
  const Matrix A = as_matrix(
      DefaultExec(),
      AssemblyPlan<int>::Matrix<double>("own", size, size, offsets.back(), device_vector(values),
                                        device_vector(offsets), device_vector(columns)));
  Constraints fixed(DefaultExec(), size, {2});
  fixed.fix_dofs(problem.space.dofs("xmin"));
  std::vector<double> modes[3];
  for (const Position& x : positions(problem.space.node_coordinates())) {
    modes[0].insert(modes[0].end(), {1, 0});
    modes[1].insert(modes[1].end(), {0, 1});
    modes[2].insert(modes[2].end(), {-x[1], x[0]});
  }
  SolveOptions options = by_multigrid;
  const auto iterations = [&] {
    return problem
        .check([&](const Vector& b, const Vector& u) { return solve(A, b, u, fixed, options); })
        .iterations;
  };
  const int with_shifts = iterations();
  for (const auto& mode : modes) options.near_null_space.push_back(device_vector(mode));
  EXPECT_LT(iterations(), with_shifts);
  EXPECT_NEAR(iterations(), problem.check_with(by_multigrid).iterations, 2);
  options = {.method = has_direct_solver ? Method::direct : Method::automatic};
  iterations();
  options.near_null_space = {device_vector<double>({1})};
  EXPECT_THAT(error_message(iterations), mentions("near null space", "1 entries"));
}

TEST(Multigrid, NeedsNoCoarseLevelForAMassMatrix) {
  Posed problem(skewed_box(CellType::triangle, 30), Lagrange{1});
  problem.assembler.assemble(problem.A, Mass{});
  expect_quick(problem.check_with(by_multigrid), 15);
}

}  // namespace
}  // namespace tenon::test
