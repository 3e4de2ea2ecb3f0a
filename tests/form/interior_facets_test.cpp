// Discontinuous spaces, and integrals over the facets between cells.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// The symmetric interior-penalty form of −Δu, with a smooth solution's values on the boundary.
struct PenalisedLaplace {
  double penalty;
  int dim;

  KOKKOS_FUNCTION double operator()(Vec3 x) const {
    return sin(0.3 + x[0] + 0.7 * x[1] + 0.5 * x[2]);
  }
  KOKKOS_FUNCTION double operator()(Sides<Trial<Scalar>> u, Sides<Test<Scalar>> v, Point p) const {
    return (*this)(Trial<Scalar>(u.jump().value(), u.mean().grad()),
                   Test<Scalar>(v.jump().value(), v.mean().grad()), p);
  }
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return (penalty / p.cell_size() * u.value() - dot(u.grad(), p.normal())) * v.value() -
           dot(v.grad(), p.normal()) * u.value();
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return (*this)(Trial<Scalar>((*this)(p.x()), {}), v, p);
  }
};

struct PenalisedLoad {
  PenalisedLaplace exact;

  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return (1 + (exact.dim > 1 ? 0.49 : 0) + (exact.dim > 2 ? 0.25 : 0)) * exact(p.x()) * v.value();
  }
};

struct FacetsOfSolids {
  static void check(const Space& space) {
    if (space.mesh().dim() != 3) throw Error("only in a solid");
  }
  KOKKOS_FUNCTION double operator()(Point /*p*/) const { return 1; }
};

/// Each pair of sides has a weight of its own, so that a mix-up shows.
struct WeighedSides {
  KOKKOS_FUNCTION double operator()(Sides<Trial<Scalar>> u, Sides<Test<Scalar>> v, Point p) const {
    return p.normal()[0] * (u.inside.value() + 2 * u.outside.value()) *
           (v.inside.value() + 4 * v.outside.value());
  }
  KOKKOS_FUNCTION double operator()(Sides<Test<Scalar>> v, Point /*p*/) const {
    return v.inside.value() + 4 * v.outside.value();
  }
  KOKKOS_FUNCTION double operator()(Point /*p*/) const { return 1; }
};

struct CubicFlux {
  KOKKOS_FUNCTION Dual operator()(Sides<Unknown<Vec3>> u, Sides<Test<Vec3>> v, Point p,
                                  Sides<Known<Scalar>> k) const {
    return k.outside.value() * dot(u.inside.value(), u.outside.value()) *
           dot(u.mean().grad() * p.normal(), v.jump().value());
  }
};

struct SquaredScalarJump {
  KOKKOS_FUNCTION double operator()(Point /*p*/, Sides<Known<Scalar>> u) const {
    return u.jump().value() * u.jump().value();
  }
};

namespace {

double penalised_error(const Space& space) {
  const int order = space.element().order;
  const PenalisedLaplace form{12.0 * (order + 1) * (order + 1), space.mesh().dim()};
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix(Coupling::facets);
  const Vector b = assembler.make_vector();
  assembler.assemble(
      A, interior_integral(form) + integral(Diffusion{}) + integral(form).over("@boundary"));
  assembler.assemble(b, integral(PenalisedLoad{form}) + integral(form).over("@boundary"));
  const Field<Scalar> u(space);
  solve(A, b, u, Dirichlet(DefaultExec(), space), {1e-12});
  return l2_error(assembler, u, form);
}

TEST(Discontinuous, ConvergesAtItsRateWithShuffledVertices) {
  using enum CellType;
  for (const CellType type :
       {line, triangle, quadrilateral, tetrahedron, hexahedron, prism, pyramid}) {
    for (int order = 1; order <= (dimension(type) < 3 ? 4 : 2); ++order) {
      const Mesh coarse = skewed_box(type, type == pyramid ? 1 : 2);
      const double rate =
          std::log2(penalised_error(Space(shuffled(coarse), Discontinuous{order})) /
                    penalised_error(Space(shuffled(refine(coarse)), Discontinuous{order})));
      EXPECT_GT(rate, order + 0.7) << name(type) << ", order " << order;
    }
  }
}

TEST(Discontinuous, OrderZeroConvergesAtRateOne) {
  for (const CellType type : cell_types) {
    std::vector<double> errors;
    for (const int n : {2, 4}) {
      const Field<Scalar> u(Space(shuffled(make_box(type, n)), Discontinuous{0}));
      Assembler assembler(DefaultExec(), u.space(), 2);
      const MatrixFree M = assembler.make_matrix_free();
      const Vector b = assembler.make_vector();
      assembler.assemble(M, Mass{});
      assembler.assemble(b, PenalisedLoad{{0, 1}});
      solve(M, b, u, Dirichlet(DefaultExec(), u.space()));
      errors.push_back(l2_error(assembler, u, PenalisedLaplace{}));
    }
    EXPECT_NEAR(std::log2(errors[0] / errors[1]), 1, 0.1) << name(type);
  }
}

TEST(InteriorFacets, TheInsideIsWhereTheNormalStarts) {
  for (const bool points_right : {true, false}) {
    auto data = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                          CellType::quadrilateral, {0, 1, 3, 4, 1, 2, 4, 5});
    data.groups = {{"middle",
                    1,
                    1,
                    {},
                    {{CellType::line, 1, {points_right ? 1 : 4, points_right ? 4 : 1}, {9}}}}};
    Assembler assembler(DefaultExec(), Space(Mesh(data), Discontinuous{0}));
    const auto form = interior_integral(WeighedSides()).over("middle");
    const Matrix A = assembler.make_matrix(Coupling::facets);
    const Vector b = assembler.make_vector();
    assembler.assemble(A, form);
    assembler.assemble(b, form);
    EXPECT_EQ(host_vector(A.values), (points_right ? std::vector<double>{1, 2, 4, 8}
                                                   : std::vector<double>{-8, -4, -2, -1}));
    EXPECT_EQ(host_vector(b),
              (points_right ? std::vector<double>{1, 4} : std::vector<double>{4, 1}));
  }
}

TEST(InteriorFacets, EachCountsOnceOnMixedAndPeriodicMeshes) {
  const auto area = [](const Mesh& mesh) {
    return Assembler(DefaultExec(), Space(mesh, {1})).integrate(interior_integral(WeighedSides()));
  };
  EXPECT_NEAR(area(mixed_square(3)), 4 + std::sqrt(2), 1e-13);
  EXPECT_EQ(area(make_box(CellType::hexahedron, 1)), 0);
  EXPECT_NEAR(area(make_periodic(make_box(CellType::hexahedron, 1), "xmin", "xmax")), 1, 1e-14);
  const Space space(refine(read_mesh(mesh_path("mixed_cells_1.msh"))), {2});
  const Field<Scalar> u(space, device_vector(random_values(space.num_dofs())));
  EXPECT_LT(Assembler(DefaultExec(), space).integrate(interior_integral(SquaredScalarJump(), u)),
            1e-24);
}

TEST(InteriorFacets, AJacobianIsTheDerivativeOfItsResidual) {
  const Mesh mesh = shuffled(mixed_square(2));
  const Space space(mesh, Discontinuous{1, {2, Ordering::blocked}});
  const Space cells(mesh, Discontinuous{0});
  const auto form = interior_integral(
      CubicFlux(), Field<Scalar>(cells, device_vector(random_values(cells.num_dofs()))));
  const std::vector<double> at = random_values(space.num_dofs());
  const std::vector<double> direction(at.rbegin(), at.rend());
  Assembler assembler(DefaultExec(), space);
  const Matrix J = assembler.make_matrix(Coupling::facets);
  assembler.assemble_jacobian(J, form, Field<Vec3>(space, device_vector(at)));
  std::vector<double> slope(at.size());
  for (const double step : {1e-5, -1e-5}) {
    std::vector<double> moved = at;
    for (std::size_t i = 0; i < at.size(); ++i) moved[i] += step * direction[i];
    const Vector r = assembler.make_vector();
    assembler.assemble_residual(r, form, Field<Vec3>(space, device_vector(moved)));
    const auto values = host_vector(r);
    for (std::size_t i = 0; i < at.size(); ++i) slope[i] += values[i] / (2 * step);
  }
  EXPECT_GT(largest_magnitude(slope), 0.01);
  EXPECT_THAT(times(host_matrix(J), direction),
              testing::Pointwise(testing::DoubleNear(1e-8), slope));
}

TEST(FaceRestriction, ListsBothCellsOfEachFacetAndGivesTheirGraph) {
  const Space space(make_box(CellType::quadrilateral, 3), Discontinuous{0});
  const FaceRestriction faces = face_restriction(space);
  ASSERT_EQ(faces.restriction.num_elements(), 12);
  const auto dofs = host_vector(detail::data_of(faces.restriction).nodes);
  const auto cells = host_vector(faces.cells.at(0));
  const auto ends = host_vector(faces.facets.at(0).nodes);
  const auto centres = positions(space.node_coordinates());
  const auto x = positions(space.mesh().coordinates());
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    const int row = cells[k] / 3;
    EXPECT_LT(distance(centres[dofs[k]], {(cells[k] % 3 + 0.5) / 3, (row + 0.5) / 3, 0}), 1e-15);
    for (const std::size_t end : {k, k ^ 1U})
      EXPECT_NEAR(distance(centres[dofs[k]], x[ends[end]]), std::sqrt(2) / 6, 1e-15);
  }
  EXPECT_EQ(AssemblyPlan(DefaultExec(), faces.restriction).nnz(), 9 + 24);
  EXPECT_EQ(Assembler(DefaultExec(), space).make_matrix(Coupling::facets).nnz(), 9 + 24);
}

TEST(InteriorFacets, MistakesAreNamed) {
  const Space space(make_box(CellType::triangle, 2), Discontinuous{1});
  Assembler assembler(DefaultExec(), space);
  const auto form = interior_integral(WeighedSides());
  EXPECT_THAT(error_message([&] { assembler.assemble(assembler.make_matrix(), form); }),
              mentions("Coupling::facets"));
  EXPECT_THAT(error_message([&] { assembler.assemble(assembler.make_matrix_free(), form); }),
              mentions("no interior"));
  EXPECT_THAT(error_message([&] { assembler.integrate(form.over("xmin")); }),
              mentions("on the boundary"));
  EXPECT_THAT(error_message([&] { assembler.integrate(interior_integral(FacetsOfSolids())); }),
              mentions("only in a solid"));
  EXPECT_THAT(error_message([&] { Dirichlet(DefaultExec(), space).fix("xmin"); }),
              mentions("discontinuous", "integral"));
  Assembler turned(DefaultExec(), Space(make_periodic(read_mesh(mesh_path("periodic_sector.msh"))),
                                        Discontinuous{1}));
  EXPECT_THAT(error_message([&] { turned.integrate(form); }), mentions("turns"));
}

}  // namespace
}  // namespace tenon::test
