#include <numbers>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

/// -Δu = source, with u = 0 on the boundary.
struct Poisson {
  Assembler assembler;
  Matrix A = assembler.make_matrix();
  Vector b = assembler.make_vector();
  Vector u = assembler.make_vector();
  Indices boundary;

  Poisson(const Mesh& mesh, int order, const Source& source = {1.0})
      : assembler(DefaultExec(), Space(mesh, {order}), 2 * order + 2),
        boundary(assembler.space().dofs(mesh.group("@boundary"))) {
    assembler.assemble(A, Diffusion{});
    assembler.assemble(b, source);
  }

  SolveResult solve(const SolveOptions& options = {1e-13}) const {
    return conjugate_gradient(DefaultExec(), A, b, u, boundary, options);
  }

  double energy() const {
    solve();
    const auto values = host_vector(u);
    return std::inner_product(values.begin(), values.end(), host_vector(b).begin(), 0.0);
  }
};

TEST(Poisson, MeetsAnotherCodesEnergies) {
  const Mesh mesh = read_mesh(mesh_path("block_41_binary.msh"));
  EXPECT_NEAR(Poisson(mesh, 1).energy(), 0.0170942323799417, 1e-12);
  EXPECT_NEAR(Poisson(mesh, 2).energy(), 0.0310446221916496, 1e-12);
  EXPECT_NEAR(Poisson(mesh, 3).energy(), 0.0316552266650589, 1e-12);
}

TEST(Poisson, TheEnergyConvergesAtTwiceTheOrder) {
  using std::numbers::pi;
  for (const CellType type : cell_types) {
    const int dim = dimension(type);
    const Source source{[dim](const Position& x) {
      return dim * pi * pi * std::sin(pi * x[0]) * std::sin(pi * x[1]) *
             (dim == 3 ? std::sin(pi * x[2]) : 1);
    }};
    const double exact = dim * pi * pi / (1 << dim);
    for (int p = 1; p <= 4; ++p) {
      const int n = p == 1 ? 6 : 2;
      const double coarse = exact - Poisson(make_box(type, n), p, source).energy();
      const double fine = exact - Poisson(make_box(type, 2 * n), p, source).energy();
      EXPECT_NEAR(std::log2(coarse / fine), 2 * p, 0.6) << name(type) << ", order " << p;
    }
  }
}

TEST(StrayNode, ChangesNothingWhereverItStands) {
  const detail::MeshData clean = detail::box_data(CellType::triangle, 4);
  const Poisson expected(Mesh(clean), 2);
  expected.solve();
  for (const int place : {0, 12, 25}) {
    detail::MeshData data = clean;
    data.groups.clear();
    data.coordinates.insert(data.coordinates.begin() + Index{3} * place, {7, -3, 2});
    for (int& node : data.cells[0].nodes) node += node >= place ? 1 : 0;
    const Poisson problem(Mesh(data), 2);
    problem.solve();
    expect_same_matrix(host_matrix(problem.A), host_matrix(expected.A));
    EXPECT_THAT(host_vector(problem.u),
                testing::Pointwise(testing::DoubleNear(1e-13), host_vector(expected.u)));
  }
}

TEST(ConjugateGradient, KeepsFixedValues) {
  const Poisson problem(skewed_box(CellType::hexahedron, 3), 2, {0.0});
  std::vector<double> exact;
  for (const Position& x : positions(problem.assembler.space().node_coordinates()))
    exact.push_back(1 + x[0] - 2 * x[2]);
  std::vector<double> start(exact.size());
  for (const int dof : host_vector(problem.boundary)) start[dof] = exact[dof];
  Kokkos::deep_copy(problem.u, device_vector(start));
  problem.solve();
  EXPECT_THAT(host_vector(problem.u), testing::Pointwise(testing::DoubleNear(1e-11), exact));
}

TEST(ConjugateGradient, NeedsNoIterationWithoutALoadOrAFreeDof) {
  EXPECT_EQ(Poisson(make_box(CellType::triangle, 4), 1, {0.0}).solve().iterations, 0);
  EXPECT_EQ(Poisson(make_box(CellType::triangle, 1), 1).solve().iterations, 0);
}

TEST(ConjugateGradient, SaysWhyItFails) {
  Poisson problem(make_box(CellType::triangle, 8), 1);
  EXPECT_THAT(error_message([&] { problem.solve({1e-10, 2}); }), mentions("no convergence in 2"));
  problem.assembler.assemble(problem.A, Diffusion{-1});
  EXPECT_THAT(error_message([&] { problem.solve(); }), mentions("not positive"));
  problem.boundary = device_vector<int>({81});
  EXPECT_THAT(error_message([&] { problem.solve(); }), mentions("dof 81", "81 rows"));
}

TEST(Support, FindsALoadedPieceThatNothingHolds) {
  const std::vector<Position> points{{0, 0, 0}, {1, 0, 0}, {0, 1, 0},
                                     {1, 0, 0}, {0, 1, 0}, {1, 1, 0}};
  const Poisson problem(Mesh(mesh_data(points, CellType::triangle, {0, 1, 2, 3, 4, 5})), 1);
  const auto loose = [&](const std::vector<int>& fixed) {
    return find_unsupported_load(DefaultExec(), problem.A, problem.b, device_vector(fixed));
  };
  EXPECT_EQ(loose({1}), 3);
  EXPECT_EQ(loose({1, 5}), std::nullopt);
}

}  // namespace
}  // namespace tenon::test
