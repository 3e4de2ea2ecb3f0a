// Forms between two spaces, and several fields in one matrix.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// It has no symmetry, and uses every term. With two fields it gives the same as a number.
struct CrossTerms {
  template <class U, class V>
  KOKKOS_FUNCTION static double of(const U& vector, const V& scalar, const Point& p) {
    return (1 + p.x()[0]) *
           (vector.div() * scalar.value() + dot(vector.value() + vector.curl(), scalar.grad()) +
            vector.grad()[0][1] * scalar.grad()[0] + vector.value()[1] * scalar.value());
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Scalar> v, Point p) const {
    return of(u, v, p);
  }
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Vec3> v, Point p) const {
    return of(v, u, p);
  }
  KOKKOS_FUNCTION double operator()(Point p, Known<Vec3> u, Known<Scalar> v) const {
    return of(u, v, p);
  }
};

struct SquaredSpeed {
  KOKKOS_FUNCTION Dual operator()(Unknown<Vec3> u, Test<Scalar> q, Point /*p*/) const {
    return dot(u.value(), u.value()) * q.value();
  }
};

namespace {

double inner_product(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Csr between(const Space& trial, const Space& test) {
  Assembler assembler(DefaultExec(), trial, test, 4);
  const Matrix B = assembler.make_matrix();
  assembler.assemble(B, integral(CrossTerms()) + integral(CrossTerms()).over("@boundary"));
  return host_matrix(B);
}

TEST(TwoSpaces, AMatrixGivesTheFormOfTwoFields) {
  for (const Mesh& mesh : {mixed_square(2), curved_box(CellType::tetrahedron, 1),
                           skewed_box(CellType::hexahedron, 2)}) {
    const std::vector<std::pair<Element, Element>> pairs{
        {Lagrange{2, {mesh.dim(), Ordering::blocked}}, Lagrange{1}},
        {Discontinuous{0, {3}}, Lagrange{2}},
        {Nedelec{2}, Lagrange{2}},
        {RaviartThomas{1}, Discontinuous{0}}};
    for (const auto& [vector_element, scalar_element] : pairs) {
      const Space vectors(mesh, vector_element);
      const Space scalars(mesh, scalar_element);
      const auto u = random_values(vectors.num_dofs());
      const auto q = random_values(scalars.num_dofs());
      const auto form = integral(CrossTerms(), Field<Vec3>(vectors, device_vector(u)),
                                 Field<Scalar>(scalars, device_vector(q)));
      const double expected =
          Assembler(DefaultExec(), scalars, 4).integrate(form + form.over("@boundary"));
      EXPECT_NEAR(inner_product(q, times(between(vectors, scalars), u)) / expected, 1, 1e-11);
      EXPECT_NEAR(inner_product(u, times(between(scalars, vectors), q)) / expected, 1, 1e-11);
    }
  }
}

TEST(TwoSpaces, AResidualMayHaveAnotherKindOfTestFunction) {
  const Mesh mesh = skewed_box(CellType::triangle, 2);
  const Space edges(mesh, Nedelec{2});
  const Field<Vec3> u(edges, device_vector(random_values(edges.num_dofs())));
  Assembler assembler(DefaultExec(), edges, Space(mesh, {1}));
  const Matrix J = assembler.make_matrix();
  const Vector r = assembler.make_vector();
  assembler.assemble_jacobian(J, SquaredSpeed(), u);
  assembler.assemble_residual(r, 2.0 * integral(SquaredSpeed()), u);
  EXPECT_GT(largest_magnitude(host_vector(r)), 0.1);
  EXPECT_THAT(times(host_matrix(J), host_vector(u.values())),
              testing::Pointwise(testing::DoubleNear(1e-11), host_vector(r)));
}

TEST(BlockSystems, HoldEachBlocksOwnMatrixAndOverwriteOnlyOne) {
  const Mesh mesh = mixed_square(2);
  const std::vector spaces{Space(mesh, Lagrange{2, {2}}), Space(mesh, Lagrange{1})};
  const int first = spaces[0].num_dofs();
  BlockAssembler system(DefaultExec(), spaces, 4);
  const Dense top = assembled(spaces[0], Elasticity{}, 4).dense();
  const Dense bottom = between(spaces[0], spaces[1]).dense();
  for (const Coupling coupling : {Coupling::cells, Coupling::facets}) {
    const Matrix A = system.make_matrix(coupling);
    Kokkos::deep_copy(A.values, 7);
    system.block(0, 0).assemble(A, Elasticity{});
    system.block(1, 0).assemble(A, CrossTerms());
    system.block(1, 0).assemble(A, integral(CrossTerms()).over("@boundary"), Update::add);
    const Csr actual = host_matrix(A);
    ASSERT_EQ(actual.num_columns, first + 9);
    for (int row = 0; row < actual.num_columns; ++row) {
      for (auto k = actual.row_map[row]; k < actual.row_map[row + 1]; ++k) {
        const int column = actual.columns[k];
        ASSERT_NEAR(actual.values[k],
                    column >= first ? 7
                    : row < first   ? top[row][column]
                                    : bottom[row - first][column],
                    1e-13);
      }
    }
  }
  Dirichlet corner(DefaultExec(), spaces[1]);
  corner.fix_dofs(device_vector(std::vector{2}), 5);
  std::vector<double> expected(first + 9);
  expected[first + 2] = 5;
  EXPECT_EQ(host_vector(system.join({{1, corner}}).values()), expected);
}

TEST(BlockSystems, ASaddlePointIsSolvedByMinresAndByGmres) {
  const Mesh mesh = skewed_box(CellType::quadrilateral, 2);
  BlockAssembler system(DefaultExec(),
                        {Space(mesh, RaviartThomas{2}), Space(mesh, Discontinuous{0})});
  const Matrix A = system.make_matrix();
  system.block(0, 0).assemble(A, Mass{});
  system.block(0, 1).assemble(A, CrossTerms());
  system.block(1, 0).assemble(A, CrossTerms());
  const auto expected = random_values(A.numRows());
  for (const Method method : {Method::automatic, Method::minres, Method::gmres}) {
    const Vector x = system.make_vector();
    solve(A, device_vector(times(host_matrix(A), expected)), x, system.join({}),
          {1e-13, 1000, method});
    EXPECT_THAT(host_vector(x), testing::Pointwise(testing::DoubleNear(1e-9), expected));
  }
}

TEST(BlockSystems, MistakesAreNamed) {
  const Mesh mesh = make_box(CellType::triangle, 1);
  const Space scalars(mesh, {1});
  BlockAssembler system(DefaultExec(), {Space(mesh, Lagrange{2, {2}}), scalars});
  EXPECT_THAT(error_message([&] { system.block(0, 2); }), mentions("no field 2"));
  EXPECT_THAT(
      error_message([&] { system.block(0, 1).assemble(system.make_matrix(), Mass{}); }),
      mentions("two Scalar or two Vec3", "trial space has 1 component", "test space has 2"));
  Assembler& mixed = system.block(0, 1);
  EXPECT_THAT(error_message([&] {
                mixed.assemble_residual(mixed.make_vector(), Mass{}, Field<Scalar>(scalars));
              }),
              mentions("a Test of its unknown's type", "test space has 2"));
  EXPECT_THAT(error_message([&] {
                system.join({{0, Dirichlet(DefaultExec(), scalars)}});
              }),
              mentions("18 dofs", "for 4"));
  EXPECT_THAT(error_message([&] {
                Assembler(DefaultExec(), scalars, Space(make_box(CellType::triangle, 1), {1}));
              }),
              mentions("different meshes"));
}

}  // namespace
}  // namespace tenon::test
