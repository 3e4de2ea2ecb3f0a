// Mass, diffusion and elasticity matrices have the exact energies and the right rigid modes.
#include <numbers>

#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {
namespace {

/// uᵀ A u
double energy(const Csr& A, const std::vector<double>& u) {
  double sum = 0;
  for (std::size_t row = 0; row < u.size(); ++row) {
    for (auto k = A.row_map[row]; k < A.row_map[row + 1]; ++k)
      sum += u[row] * A.values[k] * u[A.columns[k]];
  }
  return sum;
}

/// The nodal values of `field(position, component)`.
template <class Field>
std::vector<double> nodal_values(const Space& space, const Field& field) {
  const auto x = positions(space.node_coordinates());
  const detail::DofLayout dofs = space.restriction().layout();
  std::vector<double> u(dofs.size());
  for (int dof = 0; dof < dofs.size(); ++dof)
    u[dof] = field(x[dofs.node(dof)], dofs.component(dof));
  return u;
}

/// The rank of a symmetric matrix with no negative eigenvalue, by pivoted elimination.
int rank_of(Dense A) {
  for (int rank = 0;; ++rank) {
    std::size_t p = 0;
    for (std::size_t i = 0; i < A.size(); ++i) p = A[i][i] > A[p][p] ? i : p;
    if (A[p][p] < 1e-10) return rank;
    const std::vector<double> pivot = A[p];
    for (std::size_t i = 0; i < A.size(); ++i) {
      for (std::size_t j = 0; j < A.size(); ++j) A[i][j] -= pivot[i] * pivot[j] / pivot[p];
    }
  }
}

TEST(Forms, IntegratePolynomialsOfTheirOrderExactly) {
  for (const CellType type : cell_types) {
    for (int p = 1; p <= 4; ++p) {
      SCOPED_TRACE(detail::concatenate(name(type), ", order ", p));
      const Space space(skewed_box(type, 2), {p});
      const auto u = nodal_values(space, [&](const Position& x, int) { return std::pow(x[1], p); });
      EXPECT_NEAR(energy(assembled(space, Mass{3}, 2 * p + 2), u), 3.0 / (2 * p + 1), 1e-12);
      EXPECT_NEAR(energy(assembled(space, Diffusion{5}, 2 * p + 2), u), 5.0 * p * p / (2 * p - 1),
                  1e-10);
    }
  }
}

TEST(HighConnectivity, TheHubOfAFanHasItsStiffness) {
  for (const int n : {17, 1025, 100'000}) {
    std::vector<Position> points{{0, 0, 0}};
    const double angle = 2 * std::numbers::pi / n;
    for (int i = 0; i < n; ++i) points.push_back({std::cos(i * angle), std::sin(i * angle), 0});
    const Space space(Mesh(mesh_data(points, CellType::triangle, fan(n).blocks[0].nodes)), {1});
    const Csr K = assembled(space, Diffusion{});
    const auto hub =
        nodal_values(space, [](const Position& x, int) { return distance(x, {}) < 0.5 ? 1 : 0; });
    EXPECT_EQ(space.restriction().max_connectivity(), n);
    EXPECT_EQ(std::ssize(K.values), 5 * n + 1);
    // Each of n slivers subtracts terms of size n to leave its share.
    EXPECT_NEAR(energy(K, hub), n * std::tan(std::numbers::pi / n), 1e-14 + 1e-16 * n * n);
  }
}

void expect_kronecker_product(const Dense& M, const Dense& actual, int count, Ordering ordering) {
  const int n = static_cast<int>(M.size());
  const auto split = [&](int dof) {
    return ordering == Ordering::interleaved ? std::pair(dof / count, dof % count)
                                             : std::pair(dof % n, dof / n);
  };
  ASSERT_EQ(std::ssize(actual), n * count);
  for (int row = 0; row < n * count; ++row) {
    for (int column = 0; column < n * count; ++column) {
      const auto [i, c] = split(row);
      const auto [j, d] = split(column);
      ASSERT_EQ(actual[row][column], c == d ? M[i][j] : 0);
    }
  }
}

TEST(Components, VectorMassIsAKroneckerProduct) {
  const Mesh mesh = skewed_box(CellType::triangle, 2);
  const Dense M = assembled(Space(mesh, {2}), Mass{}).dense();
  for (const int count : {2, 3}) {
    for (const Ordering ordering : {Ordering::interleaved, Ordering::blocked}) {
      expect_kronecker_product(M, assembled(Space(mesh, {2, {count, ordering}}), Mass{}).dense(),
                               count, ordering);
    }
  }
}

TEST(Components, ElasticityHasItsRigidModesAndItsEnergy) {
  // Young's modulus 2.5 and Poisson's ratio 0.25 make both of Lamé's constants 1.
  const Elasticity material{2.5, 0.25};
  const auto rotation = [](const Position& x, int c) { return c == 0 ? x[1] : c == 1 ? -x[0] : 1; };
  const auto stretch_and_shear = [](const Position& x, int c) {
    return c == 0 ? x[0] + 2 * x[1] : c == 1 ? 3 * x[1] : 0;
  };
  for (const CellType type : cell_types) {
    for (const Ordering ordering : {Ordering::interleaved, Ordering::blocked}) {
      const int dim = dimension(type);
      const Space space(skewed_box(type, 2), {dim == 2 ? 2 : 1, {dim, ordering}});
      const Csr K = assembled(space, material);
      EXPECT_EQ(space.num_dofs() - rank_of(K.dense()), dim == 2 ? 3 : 6);
      EXPECT_NEAR(energy(K, nodal_values(space, rotation)), 0, 1e-12);
      EXPECT_NEAR(energy(K, nodal_values(space, stretch_and_shear)), 16 + 2 * (1 + 9 + 2), 1e-11);
    }
  }
}

TEST(MixedCells, AQuadAndTwoTrianglesOneOfThemClockwise) {
  auto data = mesh_data({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {1, 1, 0}, {2, 1, 0}},
                        CellType::triangle, {1, 2, 5, 1, 4, 5});
  data.cells.push_back({CellType::quadrilateral, 1, {0, 1, 3, 4}, {3}});
  const Csr M = assembled(Space(Mesh(data), {1}), Mass{});
  EXPECT_EQ(M.values.size(), 26U);
  EXPECT_NEAR(energy(M, std::vector(6, 1.0)), 2, 1e-14);
}

TEST(Assembler, AddsFormsAndSources) {
  const Space space(skewed_box(CellType::quadrilateral, 3), {2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Diffusion{});
  assembler.assemble(A, Mass{6}, Update::add);
  const auto u = nodal_values(space, [](const Position& x, int) { return x[0]; });
  EXPECT_NEAR(energy(host_matrix(A), u), 1 + 2, 1e-13);

  const Vector b = assembler.make_vector();
  assembler.assemble(b, Source{2.0});
  assembler.assemble(b, integral(Source{4}).over("ymin"), Update::add);
  EXPECT_NEAR(std::inner_product(u.begin(), u.end(), host_vector(b).begin(), 0.0), 1 + 2, 1e-13);
}

TEST(Assembler, CoversAMeshOfSeveralBatches) {
  // With 4,096 points a cell, the workspace holds only some of these 343 cells.
  const Space space(skewed_box(CellType::hexahedron, 7), {1});
  const auto u = nodal_values(space, [](const Position& x, int) { return x[0] + 2 * x[2]; });
  EXPECT_NEAR(energy(assembled(space, Diffusion{}, 30), u), 5, 1e-11);
}

TEST(Assembler, RefusesBadMaterialsAndLeavesTheMatrix) {
  Assembler assembler(DefaultExec(), Space(make_box(CellType::triangle, 1), {1}));
  const Matrix A = assembler.make_matrix();
  assembler.assemble(A, Mass{});
  const auto before = host_vector(A.values);
  const auto refusal = [&](const auto& form) {
    return error_message([&] { assembler.assemble(A, form); });
  };
  EXPECT_THAT(refusal(std::nan("") * integral(Diffusion{})), mentions("factor", "finite"));
  EXPECT_THAT(refusal(Elasticity{1, 0.5}), mentions("Poisson's ratio is 0.5"));
  EXPECT_THAT(refusal(Elasticity{}), mentions("2D", "has 1"));
  EXPECT_EQ(host_vector(A.values), before);
}

}  // namespace
}  // namespace tenon::test
