// Prisms, pyramids, serendipity cells, lines and surfaces.
#include <numbers>
#include <tenon/element/detail/lattice.hpp>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

struct PowerOfPlane {
  int power;

  KOKKOS_FUNCTION double operator()(Vec3 x) const {
    return pow(0.5 + x[0] - 0.6 * x[1] + 0.3 * x[2], power);
  }
};

struct PlaceAlongNormal {
  KOKKOS_FUNCTION double operator()(Point p) const { return dot(p.x(), p.normal()); }
};

/// On the unit sphere or circle, −Δx is x times the dimension.
struct FirstHarmonic {
  int dim;

  KOKKOS_FUNCTION double operator()(Vec3 x) const { return x[0]; }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return (1 + dim) * p.x()[0] * v.value();
  }
};

namespace {

TEST(CellKinds, PoissonConvergesOnLinesPrismsAndPyramids) {
  for (const CellType type : {CellType::line, CellType::prism, CellType::pyramid}) {
    const Mesh coarse = shuffled(skewed_box(type, 2));
    for (int order = 1; order <= (type == CellType::pyramid ? 2 : 4); ++order) {
      const Mesh first = order == 1 ? refine(coarse) : coarse;
      const double rate = std::log2(poisson_error(Space(first, {order})) /
                                    poisson_error(Space(refine(first), {order})));
      EXPECT_GT(rate, order + 0.7) << name(type) << ", order " << order;
    }
  }
}

TEST(CellKinds, AllFourSolidsTogetherHoldTheirPolynomials) {
  const Mesh coarse = read_mesh(mesh_path("mixed_cells_1.msh"));
  for (const Mesh& mesh : {coarse, refine(coarse), read_mesh(mesh_path("mixed_cells_2.msh")),
                           read_mesh(mesh_path("mixed_cells_serendipity.msh"))}) {
    EXPECT_NEAR(measure(mesh, mesh.group("below")), measure(coarse, coarse.group("below")), 1e-12);
    for (const int order : {1, 2}) {
      const Field<Scalar> u(Space(mesh, {order}));
      interpolate(u, PowerOfPlane{order});
      Assembler assembler(DefaultExec(), u.space(), 4);
      EXPECT_LT(l2_error(assembler, u, PowerOfPlane{order}), 1e-10) << "order " << order;
      EXPECT_NEAR(assembler.integrate(integral(PlaceAlongNormal()).over("@boundary")),
                  3 * measure(mesh), 1e-10);
      for (const Vec3& x : {Vec3{{1.1, 0.7, -0.01}}, Vec3{{3, 1, 0.5}}})
        EXPECT_NEAR(probe(assembler, x, u), PowerOfPlane{order}(x), 1e-10);
    }
  }
}

TEST(CellKinds, APyramidsApexIsNoFault) {
  const Mesh mesh(mesh_data({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1.4, 1.3, 0.2}, {0.2, 0.3, 1}},
                            CellType::pyramid, {0, 1, 2, 3, 4}));
  const Field<Scalar> u(Space(mesh, {2}));
  EXPECT_EQ(u.space().num_dofs(), 14);
  interpolate(u, PowerOfPlane{1});
  Assembler assembler(DefaultExec(), u.space());
  EXPECT_NEAR(probe(assembler, {0.2, 0.3, 1}, u), 0.82, 1e-8);
  EXPECT_THAT(error_message([&] { Space(mesh, {3}); }), mentions("pyramids", "at most 2"));
}

/// x is stretched by 1 + y², and by z² more where a serendipity cell can follow that.
TEST(CellKinds, SerendipityCellsHaveTheirExactMeasure) {
  for (const auto& [type, expected] :
       {std::pair(CellType::quadrilateral, 4.0 / 3), std::pair(CellType::hexahedron, 5.0 / 3),
        std::pair(CellType::prism, 2.0 / 3)}) {
    std::vector<Position> points = detail::lattice_positions(type, 2);
    points.resize(detail::serendipity_nodes(type));
    for (Position& x : points)
      x[0] *= 1 + x[2] * x[2] + (type == CellType::prism ? 0 : x[1] * x[1]);
    detail::MeshData data = mesh_data(points, type, {});
    data.cells[0] = {type, 2, std::vector<int>(points.size()), {1}};
    std::iota(data.cells[0].nodes.begin(), data.cells[0].nodes.end(), 0);
    const Mesh mesh(data);
    EXPECT_NEAR(measure(mesh), expected, 1e-14) << name(type);
    EXPECT_NEAR(measure(refine(mesh)), expected, 1e-14) << name(type);
  }
}

/// The boundary of a box, pushed out to the unit circle or sphere.
Mesh round_mesh(CellType solid, int n) {
  const Mesh box = make_box(solid, n);
  auto x = positions(box.coordinates());
  for (Position& point : x) {
    for (int k = 0; k < box.dim(); ++k) point[k] -= 0.5;
    const double length = std::max(distance(point, {}), 0.1);
    for (double& part : point) part /= length;
  }
  const CellBlock skin = box.group("@boundary").elements[0];
  return Mesh(mesh_data(x, skin.type, host_vector(skin.nodes)));
}

TEST(CellKinds, CurvesAndSurfacesInSpaceConverge) {
  for (const CellType solid : {CellType::triangle, CellType::tetrahedron, CellType::hexahedron}) {
    std::vector<double> errors;
    for (const int n : {4, 8}) {
      const Mesh mesh = round_mesh(solid, n);
      EXPECT_EQ(mesh.group("@boundary").size(), 0);
      Assembler assembler(DefaultExec(), Space(mesh, {1}));
      const Matrix A = assembler.make_matrix();
      const Vector b = assembler.make_vector();
      assembler.assemble(A, integral(Diffusion{}) + integral(Mass{}));
      assembler.assemble(b, FirstHarmonic{mesh.dim()});
      const Field<Scalar> u(assembler.space());
      solve(A, b, u, Dirichlet(DefaultExec(), assembler.space()));
      errors.push_back(l2_error(assembler, u, FirstHarmonic{}));
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.25) << name(solid);
  }
}

}  // namespace
}  // namespace tenon::test
