// What users' integrands see, and where they are integrated.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// One fact about a point.
struct Fact {
  enum Kind { one, outflow, normal_x, size, group, own_data } kind;
  Kokkos::View<double*> by_cell = {};

  KOKKOS_FUNCTION double operator()(Point p) const {
    if (kind == own_data) return by_cell(p.cell()) * p.x()[0];
    const double facts[] = {1, dot(p.x(), p.normal()), p.normal()[0], p.cell_size(),
                            1.0 * p.group()};
    return facts[kind];
  }
};

struct Quadratic {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const {
    return {{x[0] * x[1], 2 * x[0] - x[1] * x[1], x[2] * x[0]}};
  }
};
struct QuadraticGradient {
  KOKKOS_FUNCTION Mat3 operator()(Vec3 x) const {
    return {{{{x[1], x[0], 0}}, {{2, -2 * x[1], 0}}, {{x[2], 0, x[0]}}}};
  }
};
struct Coordinate {
  int k;
  KOKKOS_FUNCTION double operator()(Vec3 x) const { return x[k]; }
  KOKKOS_FUNCTION double operator()(Point p) const { return p.x()[k]; }
};

struct Transport {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/, Known<Vec3> flow,
                                    double factor) const {
    return factor * dot(flow.value(), u.grad()) * v.value();
  }
};

struct OfField {
  KOKKOS_FUNCTION Mat3 operator()(Point /*p*/, Known<Vec3> u) const { return u.grad(); }
  KOKKOS_FUNCTION double operator()(Point p, Known<Vec3> u, double flux_or_div) const {
    return flux_or_div != 0 ? dot(u.value(), p.normal()) : u.div();
  }
  KOKKOS_FUNCTION Vec3 operator()(Point /*p*/, Known<Scalar> u) const { return u.grad(); }
  KOKKOS_FUNCTION double operator()(Point /*p*/, double datum) const { return datum; }
};

struct NotLinear {
  int kind;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    const double value = u.value();
    const double all[] = {
        (value - 1) * v.value(),       (1 + value * value) * dot(u.grad(), v.grad()),
        abs(value) * v.value(),        log(value) * v.value(),
        value * v.value() * v.value(), value * u.grad()[0] * v.value()};
    return all[kind];
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point /*p*/) const {
    return kind % 2 == 0 ? 1 : norm(v.grad());
  }
};

/// Bilinear, and 0 but for rounding.
struct Cancelling {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return dot(cross(u.grad(), p.x()), p.x()) * v.value();
  }
};

namespace {

using testing::DoubleNear;
using testing::Pointwise;

double dot(const Vector& a, const Vector& b) {
  const auto x = host_vector(a);
  return std::inner_product(x.begin(), x.end(), host_vector(b).begin(), 0.0);
}

/// Two unit squares, with their shared edge as the group "middle", and each as a group of cells.
Mesh two_squares(const std::vector<int>& edge, bool clockwise = false) {
  auto data = mesh_data(
      {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}}, CellType::quadrilateral,
      clockwise ? std::vector{1, 4, 2, 5, 0, 3, 1, 4} : std::vector{1, 2, 4, 5, 0, 1, 3, 4});
  data.groups = {{"middle", 1, 1, {}, {{CellType::line, 1, edge, {7}}}},
                 {"right", 5, 2, {{0}}, {}},
                 {"both", 30, 2, {{0, 1}}, {}},
                 {"corner", 2, 0, {}, {{CellType::point, 1, {0}, {8}}}}};
  return Mesh(data);
}

TEST(BoundaryGroups, MassOnTheLeftEdge) {
  const Space space(make_box(CellType::quadrilateral, 1), {1});
  const Dense M = assembled(space, integral(Mass{}).over("xmin")).dense();
  const auto x = positions(space.node_coordinates());
  for (int k = 0; k < 16; ++k) {
    const bool on_edge = x[k / 4][0] == 0 && x[k % 4][0] == 0;
    EXPECT_NEAR(M[k / 4][k % 4],
                !on_edge         ? 0
                : k / 4 == k % 4 ? 1.0 / 3
                                 : 1.0 / 6,
                on_edge ? 1e-15 : 0);
  }
}

TEST(BoundaryGroups, NormalsPointOutOfEveryCell) {
  for (const CellType type :
       {CellType::triangle, CellType::quadrilateral, CellType::tetrahedron, CellType::hexahedron}) {
    for (const Mesh& mesh : {refine(make_box(type, 1)), curved_box(type, 2)}) {
      SCOPED_TRACE(name(type));
      const Space space(mesh, {2, {mesh.dim()}});
      Assembler assembler(DefaultExec(), space, 10);
      EXPECT_NEAR(assembler.integrate(integral(Fact{Fact::outflow}).over("@boundary")),
                  mesh.dim() * measure(mesh), 1e-12);
      const Field<Vec3> u(space);
      interpolate(u, Quadratic());
      const OnHost flux{[](const Point&) { return 1; }};
      EXPECT_NEAR(assembler.integrate(integral(OfField(), u, flux).over("@boundary") -
                                      integral(OfField(), u, OnHost())),
                  0, 1e-12);
    }
  }
}

TEST(BoundaryGroups, AFacetInsideTheBodyActsOnceWithTheFilesNormal) {
  for (const bool clockwise : {false, true}) {
    for (const int direction : {1, -1}) {
      Assembler assembler(
          DefaultExec(),
          Space(two_squares(direction > 0 ? std::vector{1, 4} : std::vector{4, 1}, clockwise),
                {2}));
      EXPECT_NEAR(assembler.integrate(integral(Fact{Fact::one}).over("middle")), 1, 1e-15);
      EXPECT_NEAR(assembler.integrate(integral(Fact{Fact::normal_x}).over("middle")), direction,
                  1e-15);
      const Vector b = assembler.make_vector();
      assembler.assemble(b, integral(Source{3}).over("middle"));
      EXPECT_NEAR(dot(b, device_vector(std::vector(b.size(), 1.0))), 3, 1e-14);
    }
  }
  // In 3D the normal follows the right hand.
  for (const int direction : {1, -1}) {
    auto data = mesh_data({{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}, {-1, 0, 0}},
                          CellType::tetrahedron, {0, 1, 2, 3, 0, 1, 2, 4});
    data.groups = {{"wall",
                    1,
                    2,
                    {},
                    {{CellType::triangle,
                      1,
                      direction > 0 ? std::vector{0, 1, 2} : std::vector{0, 2, 1},
                      {3}}}}};
    EXPECT_NEAR(Assembler(DefaultExec(), Space(Mesh(data), {1}))
                    .integrate(integral(Fact{Fact::normal_x}).over("wall")),
                direction / 2.0, 1e-15);
  }
}

TEST(BoundaryGroups, OnASurfaceAnEdgesRightIsSeenFromItsCellsNormal) {
  // Two squares in the plane y = 0, whose normal is y or -y. Their shared edge runs along z.
  for (const int up : {1, -1}) {
    auto data = mesh_data(
        {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 0, 1}, {1, 0, 1}, {2, 0, 1}}, CellType::quadrilateral,
        up > 0 ? std::vector{1, 4, 2, 5, 0, 3, 1, 4} : std::vector{1, 2, 4, 5, 0, 1, 3, 4});
    data.groups = {{"middle", 1, 1, {}, {{CellType::line, 1, {1, 4}, {7}}}}};
    EXPECT_NEAR(Assembler(DefaultExec(), Space(Mesh(data), {1}))
                    .integrate(integral(Fact{Fact::normal_x}).over("middle")),
                -up, 1e-15);
  }
}

TEST(Integrands, SeeCellSizeGroupAndTheirOwnData) {
  Assembler assembler(DefaultExec(), Space(two_squares({1, 4}), {1}));
  EXPECT_NEAR(assembler.integrate(Fact{Fact::size}), 2 * std::sqrt(2), 1e-14);
  EXPECT_NEAR(assembler.integrate(Fact{Fact::group}), 5 + 30, 1e-13);
  EXPECT_NEAR(assembler.integrate(integral(Fact{Fact::group}).over("both")), 60, 1e-13);
  // The mesh has the right cell first, and the space the left one.
  const Fact data{Fact::own_data, device_vector<double>({10, 1000})};
  EXPECT_NEAR(assembler.integrate(data), 15 + 500, 1e-12);
  EXPECT_NEAR(assembler.integrate(integral(data).over("right")), 15, 1e-13);
  EXPECT_THAT(host_vector(cell_means(assembler, Coordinate{0})),
              Pointwise(DoubleNear(1e-15), {1.5, 0.5}));
}

TEST(Integrands, SeeFieldsOfOtherSpacesAndAreNotTransposed) {
  const Mesh mesh = skewed_box(CellType::tetrahedron, 2);
  const Space space(mesh, {1});
  const Field<Vec3> flow(Space(mesh, {2, {3, Ordering::blocked}}));
  const Field<Scalar> x(space);
  const Field<Scalar> y(space);
  interpolate(flow, Quadratic());
  interpolate(x, Coordinate{0});
  interpolate(y, Coordinate{1});
  Assembler assembler(DefaultExec(), space, 4);
  const Matrix A = assembler.make_matrix();
  assembler.assemble(
      A, integral(Transport(), flow, OnHost{[](const Point& p) { return 12 * p.x()[2]; }}));
  // ∫ 12 z (xy ∂x/∂x) y
  EXPECT_NEAR(dot(y, residual(DefaultExec(), A, x, assembler.make_vector())), 1, 1e-3);
  assembler.assemble(
      A, integral(Transport(), flow, OnHost{[](const Point& p) { return 12 * p.x()[2]; }})
             .with_degree(5));
  EXPECT_NEAR(dot(y, residual(DefaultExec(), A, x, assembler.make_vector())), 1, 1e-13);
}

TEST(Forms, AddWithFactorsOverDifferentGroups) {
  const Space space(two_squares({1, 4}), {2});
  const Csr mass = assembled(space, integral(Mass{}).over("right"));
  const Csr edge = assembled(space, integral(Mass{}).over("middle"));
  const Csr diffusion = assembled(space, Diffusion{});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  Kokkos::deep_copy(A.values, std::nan(""));
  assembler.assemble(A, 2 * integral(Mass{}).over("right") -
                            3 * (integral(Diffusion{}) + integral(Mass{5}).over("middle")));
  std::vector<double> expected;
  for (std::size_t k = 0; k < mass.values.size(); ++k)
    expected.push_back(2 * mass.values[k] - 3 * diffusion.values[k] - 15 * edge.values[k]);
  EXPECT_THAT(host_vector(A.values), Pointwise(DoubleNear(1e-13), expected));
}

TEST(Forms, MistakesAreNamed) {
  const Space space(two_squares({0, 4}), {1});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const auto over = [&](const char* group) {
    return error_message(
        [&] { assembler.assemble(A, integral(Mass{}) + integral(Mass{}).over(group)); });
  };
  EXPECT_THAT(over("top"), mentions("no group 'top'", "'right'"));
  EXPECT_THAT(over("corner"), mentions("dimension 0"));
  EXPECT_THAT(over("middle"), mentions("element 7", "not a facet"));
  EXPECT_THAT(host_vector(A.values), testing::Each(0));
  EXPECT_THAT(error_message([&] { return integral(Mass{}).over("middle").over("right"); }),
              mentions("'middle' already", "'right'"));
  EXPECT_THAT(error_message([&] { assembler.assemble(assembler.make_vector(), Source{Vec3()}); }),
              mentions("Vec3", "1 component"));
  const Field<Vec3> foreign(Space(two_squares({0, 4}), {1}));
  EXPECT_THAT(error_message([&] { recover(assembler, OfField(), foreign); }),
              mentions("another mesh"));
  EXPECT_THAT(error_message([&] {
                Field<Scalar>(Space(space.mesh(), {1, {2}}));
              }),
              mentions("Field<Vec3>"));
}

TEST(Forms, MustBeLinear) {
  Assembler assembler(DefaultExec(), Space(skewed_box(CellType::tetrahedron, 2), {1}));
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  for (int kind = 0; kind < 6; ++kind) {
    EXPECT_THAT(error_message([&] { assembler.assemble(A, NotLinear{kind}); }),
                mentions("element 1,", "not linear", "Unknown<V>"))
        << kind;
    EXPECT_THAT(error_message([&] { assembler.assemble(b, NotLinear{kind}); }), mentions("factor"));
  }
  assembler.assemble(A, Cancelling());
  EXPECT_THAT(host_vector(A.values), testing::Each(DoubleNear(0, 1e-15)));
}

TEST(PointData, IsTiedToItsRule) {
  auto data = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                        CellType::quadrilateral, {0, 1, 3, 4});
  data.cells.push_back({CellType::triangle, 1, {1, 2, 5, 1, 4, 5}, {2, 3}});
  const Space space(Mesh(data), {1});
  Assembler assembler(DefaultExec(), space);
  const PointData<double> x("x", space, 2, 4);
  EXPECT_EQ(x.values().size(), 4U + 2 * 3);
  EXPECT_NEAR(assembler.integrate(integral(OfField(), x)), 8, 1e-14);
  evaluate(assembler, x, Coordinate{0});
  EXPECT_NEAR(assembler.integrate(integral(OfField(), x)), 2, 1e-14);
  EXPECT_THAT(error_message([&] { assembler.integrate(integral(OfField(), x).with_degree(4)); }),
              mentions("'x'", "made for 4 points a quadrilateral", "form has 9 points"));
  EXPECT_THAT(error_message([&] { assembler.integrate(integral(OfField(), x).over("@boundary")); }),
              mentions("facets"));
  EXPECT_THAT(error_message([&] { probe(assembler, {}, OfField(), x); }), mentions("cell_means"));

  const PointData<double> finer("finer", space, 5);
  evaluate(assembler, finer, Coordinate{0});
  EXPECT_THAT(host_vector(cell_means(assembler, OfField(), finer)),
              Pointwise(DoubleNear(1e-14), {1 / 2.0, 5 / 3.0, 4 / 3.0}));
  EXPECT_THAT(host_vector(recover(assembler, OfField(), finer)),
              testing::IsSupersetOf({DoubleNear(1 / 2.0, 1e-14), DoubleNear(7 / 6.0, 1e-14),
                                     DoubleNear(11 / 12.0, 1e-14), DoubleNear(5 / 3.0, 1e-14)}));
}

TEST(Postprocessing, IsExactForAFieldInTheSpace) {
  for (const CellType type : {CellType::tetrahedron, CellType::hexahedron}) {
    const Space space(skewed_box(type, 2), {2, {3}});
    Assembler assembler(DefaultExec(), space);
    const Field<Vec3> u(space);
    EXPECT_NEAR(l2_error(assembler, u, Quadratic()), std::sqrt(49.0 / 45), 1e-6);
    EXPECT_NEAR(h1_error(assembler, u, QuadraticGradient()), std::sqrt(20.0 / 3), 1e-12);
    interpolate(u, Quadratic());
    EXPECT_LT(l2_error(assembler, u, Quadratic()) + h1_error(assembler, u, QuadraticGradient()),
              1e-13);
    const auto gradients = host_vector(recover(assembler, OfField(), u));
    const auto nodes = positions(space.node_coordinates());
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      ASSERT_LT(norm(gradients[n] - QuadraticGradient()({{nodes[n][0], nodes[n][1], nodes[n][2]}})),
                1e-13);
    }
    for (const Vec3& x : {Vec3{{0.3, 0.71, 0.52}}, Vec3{{1, 1, 1}}, Vec3{{1 + 1e-9, 0.2, 0}}}) {
      EXPECT_LT(norm(probe(assembler, x, u) - Quadratic()(x)), 1e-13);
    }
    EXPECT_THAT(error_message([&] {
                  probe(assembler, {{1 + 1e-7, 0.2, 0}}, u);
                }),
                mentions("in no cell"));
  }
}

TEST(Postprocessing, HasValuesWhereTheJacobianIsZero) {
  // A quadrilateral with a straight corner, and one with two corners at one place.
  for (const Position& corner : {Position{0.5, 0.5, 0}, Position{1, 0, 0}}) {
    const Space space(Mesh(mesh_data({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, corner},
                                     CellType::quadrilateral, {0, 1, 2, 3})),
                      {1});
    Assembler assembler(DefaultExec(), space);
    const Field<Scalar> u(space);
    interpolate(u, Coordinate{0});
    const Vec3 slope{{1, 0, 0}};
    // The Jacobian is inverted where its condition is 1e4, and rounding may grow by its square.
    for (const Vec3& recovered : host_vector(recover(assembler, OfField(), u)))
      EXPECT_LT(norm(recovered - slope), 1e-8);
    const Vec3 x{{corner[0], corner[1], 0}};
    EXPECT_NEAR(probe(assembler, x, u), x[0], 1e-12);
    EXPECT_LT(norm(probe(assembler, x, OfField(), u) - slope), 1e-8);
  }
}

TEST(Postprocessing, TakesTheMeanWhereCellsDisagree) {
  const Space space(two_squares({1, 4}), {1});
  Assembler assembler(DefaultExec(), space);
  std::vector<double> squares;
  for (const Position& x : positions(space.node_coordinates())) squares.push_back(x[0] * x[0]);
  const Field<Scalar> u(space, device_vector(squares));
  EXPECT_NEAR(probe(assembler, {{1, 0.3, 0}}, OfField(), u)[0], 2, 1e-14);
  const auto slopes = host_vector(recover(assembler, OfField(), u));
  for (std::size_t n = 0; n < squares.size(); ++n)
    EXPECT_NEAR(slopes[n][0], 1 + std::sqrt(squares[n]), 1e-14);
  EXPECT_THAT(error_message([&] { probe(assembler, {{1, 0.3, 0.1}}, u); }), mentions("in no cell"));
}

}  // namespace
}  // namespace tenon::test
