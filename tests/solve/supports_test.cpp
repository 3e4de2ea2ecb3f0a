// Eigenpairs, rollers, point loads and many probes.
#include <numbers>

#include "posed.hpp"
#include "support/error_message.hpp"

namespace tenon::test {

struct WherePoint {
  KOKKOS_FUNCTION Vec3 operator()(Point p) const { return p.x(); }
};

struct FirstCellsMass {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return p.cell() == 0 ? u.value() * v.value() : 0;
  }
};

namespace {

TEST(Eigenpairs, OfASquareHeldAndFree) {
  // The larger takes multigrid.
  for (const int n : {6, 32}) {
    Posed problem(make_box(CellType::quadrilateral, n), Lagrange{2});
    const Matrix M = problem.assembler.make_matrix();
    problem.assembler.assemble(M, Mass{std::numbers::pi * std::numbers::pi});
    if (!has_eigensolver) {
      EXPECT_THAT(error_message([&] { lowest_eigenpairs(problem.A, M, 1, problem.fixed); }),
                  mentions("TENON_WITH_EIGEN"));
      return;
    }
    const auto expect = [&](const std::vector<double>& exact) {
      const Eigenpairs pairs =
          lowest_eigenpairs(problem.A, M, static_cast<int>(exact.size()), problem.fixed);
      for (std::size_t k = 0; k < exact.size(); ++k) {
        EXPECT_NEAR(pairs.values[k], exact[k], 3 * exact[k] / std::pow(n, 4));
        const std::vector<double> weighted = times(host_matrix(M), host_vector(pairs.vectors[k]));
        for (std::size_t j = 0; j <= k; ++j)
          EXPECT_NEAR(std::inner_product(weighted.begin(), weighted.end(),
                                         host_vector(pairs.vectors[j]).begin(), 0.0),
                      j == k ? 1 : 0, 1e-10);
      }
    };
    expect({0, 1, 1, 2, 4});
    problem.fixed.fix("@boundary", 7.0);
    expect({2, 5, 5, 8});
    EXPECT_THAT(error_message([&] { lowest_eigenpairs(problem.A, M, 0, problem.fixed); }),
                mentions("count is 0"));
    problem.assembler.assemble(problem.A, Mass{-30}, Update::add);
    if (n < 10) {
      EXPECT_THAT(error_message([&] { lowest_eigenpairs(problem.A, M, 2, problem.fixed); }),
                  mentions("negative"));
    }
  }
}

TEST(Eigenpairs, AFreeMotionWithNoMassIsNone) {
  if (!has_eigensolver) GTEST_SKIP();
  // Each cell is a free piece, and only the first has mass.
  Posed problem(make_box(CellType::line, 2), Discontinuous{2});
  const Matrix M = problem.assembler.make_matrix();
  problem.assembler.assemble(M, FirstCellsMass());
  EXPECT_THAT(lowest_eigenpairs(problem.A, M, 2, problem.fixed).values,
              testing::ElementsAre(0, testing::DoubleNear(48, 1e-8)));
}

TEST(Rollers, HoldATurnedBoxAtItsSidesAndCorners) {
  const Vec3 along{0.8, 0.6, 0};
  const Vec3 across{-0.6, 0.8, 0};
  for (const CellType type : {CellType::triangle, CellType::hexahedron}) {
    Posed problem(mapped_box(type, 3,
                             [&](Position x) {
                               const Vec3 y = x[0] * along + x[1] * across;
                               return Position{y[0], y[1], x[2]};
                             }),
                  Lagrange{2, {dimension(type)}});
    if (dimension(type) == 3) problem.fixed.fix("zmin", 0.0, "z");
    const LinearConstraints ties = rollers(problem.fixed, {"xmin", "ymin", "xmin"});
    const Elasticity material{1, 0};
    const auto pull =
        integral(Source{0.1 * along}).over("xmax") + integral(Source{0.2 * across}).over("ymax");
    const Vector b = problem.assembler.make_vector();
    problem.assembler.assemble(problem.A, material);
    problem.assembler.assemble(b, pull);
    const Field<Vec3> u[] = {Field<Vec3>(problem.space), Field<Vec3>(problem.space)};
    solve(problem.A, b, u[0], problem.fixed, ties);
    newton(problem.assembler, integral(material) - pull, u[1], problem.fixed, ties);
    for (const Field<Vec3>& each : u) {
      EXPECT_LT(norm(probe(problem.assembler, along + across, each) - 0.1 * along - 0.2 * across),
                1e-9);
      EXPECT_LT(norm(probe(problem.assembler, {}, each)), 1e-14);
    }
  }
}

TEST(PointLoads, AreTheTransposeOfManyProbes) {
  for (const CellType type : cell_types) {
    Posed problem(skewed_box(type, 3), Lagrange{2, {dimension(type), Ordering::blocked}});
    const Field<Vec3> u(problem.space, device_vector(problem.exact()));
    const std::vector<double> random = random_values(7500);
    std::vector<Vec3> points{{0, 0, 0}, {1, 1, 0}};
    for (std::size_t k = 0; k < random.size(); k += 3)
      points.push_back({std::abs(random[k]), std::abs(random[k + 1]),
                        dimension(type) == 3 ? std::abs(random[k + 2]) : 0});
    const std::vector<Vec3> places = probe_all(problem.assembler, points, WherePoint());
    const std::vector<Vec3> values = probe_all(problem.assembler, points, u);
    std::vector<PointLoad> loads;
    double work = 0;
    for (std::size_t k = 0; k < points.size(); ++k) {
      ASSERT_LT(norm(places[k] - points[k]), 1e-9);
      loads.push_back({points[k], {random[k], 1, 0}});
      work += dot(loads.back().force, values[k]);
    }
    const Vector b = problem.assembler.make_vector();
    add_point_loads(b, problem.space, loads);
    const std::vector<double> load = host_vector(b);
    EXPECT_NEAR(std::inner_product(load.begin(), load.end(), problem.exact().begin(), 0.0), work,
                1e-9);
    EXPECT_THAT(error_message([&] {
                  add_point_loads(b, problem.space, {{{2, 0, 0}, {1, 0, 0}}});
                }),
                mentions("in no cell"));
  }
}

}  // namespace
}  // namespace tenon::test
