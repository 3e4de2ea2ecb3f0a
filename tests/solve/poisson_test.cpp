// Poisson solutions match another code's energies, and converge at the optimal rate on each cell.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// u = sin(k·x + 0.3), its gradient, and the load -Δu.
struct Wave {
  Vec3 k;

  KOKKOS_FUNCTION double operator()(Vec3 x) const { return sin(dot(k, x) + 0.3); }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return dot(k, k) * (*this)(p.x()) * v.value();
  }
};
struct WaveGradient {
  Vec3 k;

  KOKKOS_FUNCTION Vec3 operator()(Vec3 x) const { return cos(dot(k, x) + 0.3) * k; }
};

namespace {

/// -Δu = 1, with u = 0 on the boundary.
struct Poisson {
  Assembler assembler;
  Matrix A = assembler.make_matrix();
  Vector b = assembler.make_vector();
  Field<Scalar> u{assembler.space()};
  Dirichlet boundary{DefaultExec(), assembler.space()};

  Poisson(const Mesh& mesh, int order) : assembler(DefaultExec(), Space(mesh, {order})) {
    boundary.fix("@boundary");
    assembler.assemble(A, Diffusion{});
    assembler.assemble(b, Source{1});
  }

  std::vector<double> solution() const {
    solve(A, b, u, boundary, {1e-13});
    return host_vector(u.values());
  }

  double energy() const {
    const auto values = solution();
    return std::inner_product(values.begin(), values.end(), host_vector(b).begin(), 0.0);
  }
};

TEST(Poisson, MeetsAnotherCodesEnergies) {
  const Mesh mesh = read_mesh(mesh_path("block_41_binary.msh"));
  EXPECT_NEAR(Poisson(mesh, 1).energy(), 0.0170942323799417, 1e-12);
  EXPECT_NEAR(Poisson(mesh, 2).energy(), 0.0310446221916496, 1e-12);
  EXPECT_NEAR(Poisson(mesh, 3).energy(), 0.0316552266650589, 1e-12);
}

/// In L², and in the H¹ seminorm.
std::array<double, 2> errors(const Mesh& mesh, int order) {
  const Wave wave{{{2, 1.5, mesh.dim() == 3 ? 1.0 : 0.0}}};
  Poisson problem(mesh, order);
  problem.assembler.assemble(problem.b, wave);
  problem.boundary.fix("@boundary", wave);
  problem.solution();
  return {l2_error(problem.assembler, problem.u, wave),
          h1_error(problem.assembler, problem.u, WaveGradient{wave.k})};
}

TEST(Poisson, ConvergesAtItsRateOnEveryCellStraightAndCurved) {
  for (const CellType type : cell_types) {
    for (const auto box : {make_box, curved_box}) {
      for (int p = 1; p <= 4; ++p) {
        SCOPED_TRACE(detail::concatenate(box == make_box ? "straight " : "curved ", name(type),
                                         ", order ", p));
        const int n = dimension(type) == 2 || p == 1 ? 4 : 2;
        const auto coarse = errors(box(type, n), p);
        const auto fine = errors(box(type, 2 * n), p);
        EXPECT_NEAR(std::log2(coarse[0] / fine[0]), p + 1, 0.25);
        EXPECT_NEAR(std::log2(coarse[1] / fine[1]), p, 0.25);
      }
    }
  }
}

TEST(StrayNode, ChangesNothingWhereverItStands) {
  const detail::MeshData clean = detail::box_data(CellType::triangle, 4);
  const Poisson expected(Mesh(clean), 2);
  for (const int place : {0, 12, 25}) {
    detail::MeshData data = clean;
    data.groups.clear();
    data.coordinates.insert(data.coordinates.begin() + Index{3} * place, {7, -3, 2});
    for (int& node : data.cells[0].nodes) node += node >= place ? 1 : 0;
    const Poisson problem(Mesh(data), 2);
    expect_same_matrix(host_matrix(problem.A), host_matrix(expected.A));
    EXPECT_THAT(problem.solution(),
                testing::Pointwise(testing::DoubleNear(1e-13), expected.solution()));
  }
}

}  // namespace
}  // namespace tenon::test
