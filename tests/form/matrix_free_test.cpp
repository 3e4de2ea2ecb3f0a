// A MatrixFree against the Matrix of the same form. On a CPU that compares the kernels on packs
// with those on points, too.
#include "support/error_message.hpp"
#include "support/meshes.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

/// It has every term, no symmetry, and another tensor at each point.
struct Lopsided {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    const Vec3 flow = p.x() + Vec3{1, 2, 3};
    return (2 + p.x()[0]) * dot(u.grad(), v.grad()) + dot(flow, u.grad()) * v.value() +
           u.value() * (p.cell_size() * v.value() - v.grad()[1]) + u.grad()[0] * v.grad()[1];
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point p) const {
    const Vec3 flow = p.x() + Vec3{1, 2, 3};
    return Elasticity{}(u, v, p) + dot(u.grad() * flow + cross(flow, u.value()), v.value()) +
           u.value()[1] * v.div();
  }
};

/// Diffusion, but for a small part that is not symmetric and one that varies.
struct NearlyPlain {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return (1 + 1e-9 * p.x()[0]) * dot(u.grad(), v.grad()) + 1e-9 * u.grad()[0] * v.grad()[1];
  }
};

struct Stiffening {
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return (1 + u.value() * u.value()) * dot(u.grad(), v.grad());
  }
};

struct Squared {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return u.value() * u.value() * v.value();
  }
};

namespace {

Vector random_vector(int size) {
  std::mt19937 random(5);
  std::vector<double> x(size);
  for (double& entry : x) entry = std::uniform_real_distribution<double>(-1, 1)(random);
  return device_vector(x);
}

/// The product and the diagonal, to the rounding of each row's terms.
void expect_agreement(const Matrix& matrix, const MatrixFree& matrix_free) {
  const Csr A = host_matrix(matrix);
  const Vector given = random_vector(matrix.numRows());
  const Vector product = random_vector(matrix.numRows());
  matrix_free.apply(DefaultExec(), given, product);
  const auto x = host_vector(given);
  const auto y = host_vector(product);
  const auto diagonal = host_vector(matrix_free.diagonal(DefaultExec()));
  double largest = 0;
  for (const double value : A.values) largest = std::max(largest, std::abs(value));
  ASSERT_GT(largest, 0);
  for (int row = 0; row < matrix.numRows(); ++row) {
    double sum = 0;
    double size = 1e-2 * largest;
    double own = 0;
    for (auto k = A.row_map[row]; k < A.row_map[row + 1]; ++k) {
      sum += A.values[k] * x[A.columns[k]];
      size += std::abs(A.values[k]);
      own += A.columns[k] == row ? A.values[k] : 0;
    }
    ASSERT_NEAR(y[row], sum, 1e-13 * size) << "in row " << row;
    ASSERT_NEAR(diagonal[row], own, 1e-13 * size) << "on the diagonal of row " << row;
  }
}

template <class AnyForm>
void expect_agreement(const Space& space, const AnyForm& form,
                      std::optional<int> degree = std::nullopt) {
  Assembler assembler(DefaultExec(), space, degree);
  const Matrix A = assembler.make_matrix();
  const MatrixFree B = assembler.make_matrix_free();
  assembler.assemble(A, form);
  assembler.assemble(B, form);
  expect_agreement(A, B);
}

template <class Check>
void for_each_cell_and_order(const Check& check) {
  for (const CellType type : cell_types) {
    for (int p = 1; p <= 4; ++p) {
      SCOPED_TRACE(detail::concatenate(name(type), ", order ", p));
      check(type, p);
    }
  }
}

TEST(MatrixFree, AgreesOnScalars) {
  for_each_cell_and_order([](CellType type, int p) {
    for (const Mesh& mesh :
         {make_box(type, 2), skewed_box(type, p < 3 ? 3 : 2), curved_box(type, 2)}) {
      const Space space(mesh, {p});
      expect_agreement(space, Diffusion{3});
      expect_agreement(space, Mass{2});
      expect_agreement(space, Lopsided{});
      expect_agreement(space, NearlyPlain{});
    }
  });
}

TEST(MatrixFree, AgreesOnVectors) {
  for_each_cell_and_order([](CellType type, int p) {
    const Mesh mesh = skewed_box(type, p < 3 ? 2 : 1);
    expect_agreement(Space(mesh, {p, {dimension(type)}}), Elasticity{});
    expect_agreement(Space(mesh, {p, {3, Ordering::blocked}}), Lopsided{});
    expect_agreement(Space(curved_box(type, 1), {p, {2}}), Lopsided{});
  });
}

TEST(MatrixFree, AgreesWithOtherRulesAndOnFacets) {
  for_each_cell_and_order([](CellType type, int p) {
    const Space space(skewed_box(type, 2), {p});
    for (const int degree : {0, 2 * p - 1, 2 * p + 3}) {
      expect_agreement(space, Diffusion{}, degree);
      expect_agreement(space, Lopsided{}, degree);
    }
    expect_agreement(space, integral(Diffusion{}).over("@boundary"));
    expect_agreement(space, 2.0 * integral(Diffusion{}) - integral(Lopsided{}).over("xmax"));
  });
}

TEST(MatrixFree, AgreesOnMixedAndCollapsedCellsAndOnLines) {
  auto mixed = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                         CellType::triangle, {1, 2, 5});
  mixed.cells.push_back({CellType::quadrilateral, 1, {0, 1, 3, 4, 1, 5, 4, 4}, {2, 3}});
  expect_agreement(Space(Mesh(mixed), {1}), Lopsided{});
  mixed.cells.back() = {CellType::quadrilateral, 1, {0, 1, 3, 4}, {2}};
  const auto lines = mesh_data({{0, 0, 0}, {1, 0, 0}, {3, 1, 0}}, CellType::line, {0, 1, 1, 2});
  for (int p = 1; p <= 4; ++p) {
    expect_agreement(Space(Mesh(mixed), {p}), Lopsided{});
    expect_agreement(Space(Mesh(lines), {p}), Lopsided{});
  }
}

TEST(MatrixFree, AddsOverwritesAndTakesAJacobian) {
  const Space space(skewed_box(CellType::hexahedron, 3), {2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const MatrixFree B = assembler.make_matrix_free();
  EXPECT_THAT(host_vector(B.diagonal(DefaultExec())), testing::Each(0));
  assembler.assemble(B, Diffusion{});
  const Field<Scalar> u(space, random_vector(space.num_dofs()));
  assembler.assemble_jacobian(A, Stiffening{}, u);
  assembler.assemble_jacobian(B, Stiffening{}, u);
  expect_agreement(A, B);
  assembler.assemble(A, Mass{9}, Update::add);
  assembler.assemble(B, Mass{9}, Update::add);
  expect_agreement(A, B);
}

TEST(MatrixFree, BuildsNoGraphAndAllocatesNothingToApply) {
  const Space space(skewed_box(CellType::tetrahedron, 3), {2});
  std::optional<MatrixFree> A;
  const ToolEvents set_up = record_events([&] {
    Assembler assembler(DefaultExec(), space);
    assembler.assemble(A.emplace(assembler.make_matrix_free()), Diffusion{});
  });
  EXPECT_THAT(set_up.allocations, testing::Contains("tenon::matrix_free::tensors"));
  EXPECT_THAT(set_up.allocations, testing::Each(testing::Not(testing::HasSubstr("plan"))));
  const Vector x = random_vector(space.num_dofs());
  const Vector y = random_vector(space.num_dofs());
  const ToolEvents events = record_events([&] { A->apply(DefaultExec(), x, y); });
  EXPECT_THAT(events.allocations, testing::IsEmpty());
  EXPECT_THAT(events.fences, testing::IsEmpty());
}

TEST(MatrixFree, SolvesAsTheMatrixDoes) {
  for (const CellType type : {CellType::tetrahedron, CellType::hexahedron}) {
    const Space space(skewed_box(type, 3), {2, {3}});
    Assembler assembler(DefaultExec(), space);
    const Matrix A = assembler.make_matrix();
    const MatrixFree B = assembler.make_matrix_free();
    assembler.assemble(A, Elasticity{});
    assembler.assemble(B, Elasticity{});
    const Vector b = random_vector(space.num_dofs());
    Dirichlet fixed(DefaultExec(), space);
    fixed.fix("xmin", 0.5, "x");
    const Vector u = assembler.make_vector();
    EXPECT_THAT(error_message([&] { solve(B, b, u, fixed); }),
                mentions("nothing holds it along y"));
    fixed.fix("xmin", 0.5);
    for (const auto kind : {Preconditioner::jacobi, Preconditioner::block_jacobi}) {
      const Vector by_matrix = assembler.make_vector();
      const Vector without = assembler.make_vector();
      EXPECT_NEAR(solve(B, b, without, fixed, {.preconditioner = kind}).iterations,
                  solve(A, b, by_matrix, fixed, {.preconditioner = kind}).iterations, 3);
      EXPECT_THAT(host_vector(without),
                  testing::Pointwise(testing::DoubleNear(1e-6), host_vector(by_matrix)));
    }
    EXPECT_THAT(error_message([&] {
                  solve(B, b, u, fixed, {.preconditioner = Preconditioner::gauss_seidel});
                }),
                mentions("Gauss-Seidel needs a matrix"));
  }
}

TEST(MatrixFree, RefusesBadArguments) {
  const Mesh mesh = make_box(CellType::triangle, 1);
  Assembler assembler(DefaultExec(), Space(mesh, {1}));
  Assembler other(DefaultExec(), Space(mesh, {2}));
  const MatrixFree A = assembler.make_matrix_free();
  const Vector x = assembler.make_vector();
  const Vector longer = other.make_vector();
  EXPECT_THAT(error_message([&] { other.assemble(A, Mass{}); }),
              mentions("not on the assembler's"));
  EXPECT_THAT(error_message([&] { assembler.assemble(A, Squared{}); }), mentions("linear"));
  EXPECT_THAT(error_message([&] { A.apply(DefaultExec(), x, x); }), mentions("both the output"));
  EXPECT_THAT(error_message([&] { A.apply(DefaultExec(), longer, x); }), mentions("9", "4"));
  EXPECT_THAT(error_message([&] { solve(A, longer, longer, Constraints(DefaultExec(), 9)); }),
              mentions("has 4 rows", "9 dofs"));
}

}  // namespace
}  // namespace tenon::test
