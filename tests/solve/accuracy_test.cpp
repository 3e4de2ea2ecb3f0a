// What "converged" means: linear solves in any units, against a dense solve in higher precision.
#include <random>

#include "support/curl_curl.hpp"
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// 1, but `contrast` for x below 0.2 and from 0.4 to 0.6. The second layer touches no support.
struct Layers {
  double contrast;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    const double x = p.x()[0];
    return (x < 0.2 || (x > 0.4 && x < 0.6) ? contrast : 1) * dot(u.grad(), v.grad());
  }
};

/// The coupling of velocity and pressure, both ways.
struct Continuity {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> p, Test<Vec3> v, Point /*at*/) const {
    return -p.value() * v.div();
  }
  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Scalar> q, Point /*at*/) const {
    return -u.div() * q.value();
  }
};

struct CurlOf {
  KOKKOS_FUNCTION double operator()(Point /*p*/, Known<Vec3> u) const { return u.curl()[2]; }
};

namespace {

/// A system whose unknowns are of order 1 in the `units`.
struct DenseSystem {
  Dense A;
  std::vector<double> b;
  std::vector<double> start;
  std::vector<double> units;
};

/// With at least 11 bits more than a double.
using Precise = long double;

/// By elimination with pivots, in the system's own units.
std::vector<Precise> precise_solution(const DenseSystem& system) {
  const std::size_t n = system.b.size();
  std::vector<std::vector<Precise>> rows;
  for (std::size_t i = 0; i < n; ++i) {
    auto& row = rows.emplace_back(system.A[i].begin(), system.A[i].end());
    Precise most = 0;
    for (std::size_t j = 0; j < n; ++j) most = std::max(most, std::abs(row[j] *= system.units[j]));
    row.push_back(system.b[i]);
    for (Precise& entry : row) entry /= most;
  }
  for (std::size_t k = 0; k < n; ++k) {
    std::swap(rows[k],
              *std::max_element(rows.begin() + k, rows.end(), [&](const auto& a, const auto& b) {
                return std::abs(a[k]) < std::abs(b[k]);
              }));
    for (std::size_t i = 0; i < n; ++i) {
      const Precise factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (std::size_t j = k; j <= n && factor != 0; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  std::vector<Precise> x;
  for (std::size_t i = 0; i < n; ++i) x.push_back(rows[i][n] / rows[i][i]);
  return x;
}

Matrix sparse_copy(const Dense& A) {
  std::vector<std::int64_t> row_map{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (const auto& row : A) {
    for (int j = 0; j < std::ssize(row); ++j) {
      if (row[j] == 0) continue;
      columns.push_back(j);
      values.push_back(row[j]);
    }
    row_map.push_back(std::ssize(columns));
  }
  const int n = static_cast<int>(A.size());
  return {"A",
          n,
          n,
          row_map.back(),
          device_vector(values),
          device_vector(row_map),
          device_vector(columns)};
}

class RandomSystems {
 public:
  explicit RandomSystems(unsigned seed) : random_(seed) {}

  /// A ring of springs with a few more across it, whose stiffnesses span `contrast` decades. Every
  /// fifth node, or only the first, is held by a spring of 1. With `drift` it is not symmetric.
  DenseSystem springs(int n, double contrast, bool drift, bool is_held_once) {
    DenseSystem system{Dense(n, std::vector<double>(n)), {}, {}, std::vector<double>(n, 1)};
    for (int k = 0; k < n + n / 2; ++k) {
      const int i = k % n;
      const int j = (i + (k < n ? 1 : 1 + static_cast<int>(random_() % (n - 1)))) % n;
      const double stiffness = between(1, 2) * (random_() % 2 == 0 ? std::pow(10, contrast) : 1);
      const double lean = drift ? between(-0.5, 0.5) : 0;
      system.A[i][i] += stiffness * (1 + lean);
      system.A[i][j] -= stiffness * (1 + lean);
      system.A[j][j] += stiffness * (1 - lean);
      system.A[j][i] -= stiffness * (1 - lean);
    }
    for (int i = 0; i < (is_held_once ? 1 : n); i += 5) system.A[i][i] += 1;
    return system;
  }

  /// Symmetric and full, with eigenvalues from 1 down by `decades`.
  DenseSystem graded(int n, double decades) {
    DenseSystem system{Dense(n, std::vector<double>(n)), {}, {}, std::vector<double>(n, 1)};
    for (int k = 0; k < n; ++k) {
      std::vector<double> v(n);
      for (double& entry : v) entry = between(-1, 1);
      const double weight = std::pow(10, k < 2 ? -decades / (1 + k) : 0);
      for (int e = 0; e < n * n; ++e) system.A[e / n][e % n] += weight * (v[e / n] * v[e % n]);
    }
    return system;
  }

  /// Sets b for a solution of `offset` and something of order 1. The start is the offset, or 0.
  void load(DenseSystem& system, double offset, bool starts_near) {
    std::vector<double> x(system.A.size());
    for (double& entry : x) entry = offset + between(-1, 1);
    for (const auto& row : system.A)
      system.b.push_back(
          static_cast<double>(std::inner_product(row.begin(), row.end(), x.begin(), Precise{0})));
    system.start.assign(x.size(), starts_near ? offset : 0);
  }

  /// Gives the rows and the unknowns units of up to `decades` either way, and the whole a factor.
  /// With `alike` each row has its unknown's, which keeps a symmetry.
  void scale(DenseSystem& system, double row_decades, double unknown_decades, bool alike) {
    const double matrix = power(100);
    const double solution = power(100);
    std::vector<double> rows;
    std::vector<double> columns;
    for (std::size_t i = 0; i < system.b.size(); ++i) {
      columns.push_back(power(unknown_decades));
      rows.push_back(alike ? columns.back() : power(row_decades));
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t j = 0; j < rows.size(); ++j)
        system.A[i][j] *= matrix * (rows[i] * columns[j]);
      system.b[i] *= matrix * solution * rows[i];
      system.units[i] = solution / columns[i];
      system.start[i] *= system.units[i];
    }
  }

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(random_(), -32);
  }
  double power(double decades) { return std::pow(10, between(-decades, decades)); }

 private:
  std::mt19937 random_;
};

/// A solver, by itself or under Newton's method.
struct Way {
  std::string name;
  SolveOptions options;
  bool is_newton = false;
};

std::vector<Way> all_ways() {
  std::vector<Way> ways{{"automatic", {}},
                        {"Jacobi", {.preconditioner = Preconditioner::jacobi}},
                        {"multigrid", {.preconditioner = Preconditioner::multigrid}}};
  if (has_direct_solver) ways.push_back({"direct", {.method = Method::direct}});
  for (std::size_t k = 0, count = ways.size(); k < count; ++k)
    ways.push_back({"Newton, " + ways[k].name, ways[k].options, true});
  return ways;
}

/// The greatest error in the system's units. Throws NotConverged.
double error_of(const DenseSystem& system, const std::vector<Precise>& exact, const Way& way) {
  const Matrix A = sparse_copy(system.A);
  const Vector b = device_vector(system.b);
  const Vector u = device_vector(system.start);
  const Constraints none(DefaultExec(), A.numRows());
  if (!way.is_newton) {
    solve(A, b, u, none, way.options);
  } else {
    const auto set_residual = [&](const Vector& r) {
      Kokkos::deep_copy(r, residual(DefaultExec(), A, u, b));
    };
    newton({set_residual, [](const Matrix&) {}}, A, u, none, {.linear = way.options});
  }
  const std::vector<double> found = host_vector(u);
  double error = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto own = static_cast<double>(std::abs(found[i] / system.units[i] - exact[i]));
    error = own <= error ? error : own;
  }
  return error;
}

/// Seeds 0 to 3 leave the units alone or change both sides alike, the rows, the unknowns, or both.
void scale_by_seed(RandomSystems& random, DenseSystem& system, unsigned seed) {
  const double decades = random.between(0, 15);
  random.scale(system, seed % 4 == 2 ? 0 : decades, seed % 4 == 1 ? 0 : decades, seed % 4 == 0);
}

constexpr unsigned seeds = 48;

TEST(Accuracy, AWellConditionedSystemIsRightInAnyUnitsAndAtAnyOffset) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomSystems random(seed);
    // The last few are large enough for multigrid to have levels.
    const int least = seed + 4 < seeds ? 10 : 310;
    DenseSystem system =
        random.springs(least + static_cast<int>(random.between(0, seed % 8 < 4 ? 30 : 140)), 0,
                       seed % 3 == 0, false);
    // A penalty is a row in other units, whose unknown keeps its own.
    for (std::size_t i = 0; i < system.A.size() && seed % 11 < 5; i += 7)
      system.A[i][i] *= std::pow(10, random.between(6, 16));
    const double offset = seed % 5 == 0 ? 0 : std::pow(10, random.between(0, 12));
    const bool starts_near = seed % 7 < 4;
    random.load(system, offset, starts_near);
    scale_by_seed(random, system, seed);
    // In other units for each unknown, an offset is only visible from a start that has it too.
    const double allowed = 1e-8 + (starts_near ? 1e-13 : 1e-9) * offset;
    const std::vector<Precise> exact = precise_solution(system);
    for (const Way& way : all_ways()) {
      EXPECT_NO_THROW(EXPECT_LE(error_of(system, exact, way), allowed)
                      << "seed " << seed << ", " << way.name)
          << "seed " << seed << ", " << way.name;
    }
  }
}

TEST(Accuracy, AnyOtherSystemIsRightOrRefused) {
  int solved = 0;
  int refused = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    RandomSystems random(seed);
    // Two are large enough for multigrid to have levels. They are symmetric, since GMRES is slow to
    // give up.
    const int n =
        (seed + 4 < seeds || seed % 3 != 2 ? 8 : 310) + static_cast<int>(random.between(0, 30));
    const double decades = random.between(4, 17);
    DenseSystem system =
        seed % 3 == 0 ? random.graded(n, decades) : random.springs(n, decades, seed % 3 == 1, true);
    const double offset = seed % 5 < 3 ? 0 : std::pow(10, random.between(0, 4));
    random.load(system, offset, seed % 7 < 4);
    scale_by_seed(random, system, seed);
    const std::vector<Precise> exact = precise_solution(system);
    for (Way way : all_ways()) {
      // A hopeless system would otherwise spend all that the default allows.
      way.options.max_iterations = 1000;
      try {
        const double rounding = 1e-10 * std::pow(10, decades);
        EXPECT_LE(error_of(system, exact, way) / (1 + offset), std::min(rounding, 2e-3))
            << "seed " << seed << ", " << way.name << ", decades " << decades;
        ++solved;
      } catch (const NotConverged&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(solved, refused / 2);
  EXPECT_GT(refused, 0);
}

struct LayeredBar {
  Space space{make_box(CellType::quadrilateral, 20), {1}};
  Assembler assembler{DefaultExec(), space};
  Field<Scalar> u{space};

  /// Returns the value in the loose layer, less the offset.
  template <class AnyOperator>
  double solved(const AnyOperator& A, double contrast, double offset,
                const SolveOptions& options = {}) {
    assembler.assemble(A, Layers{contrast});
    Dirichlet ends(DefaultExec(), space);
    ends.fix("xmin", offset + 1);
    ends.fix("xmax", offset);
    Kokkos::deep_copy(u.values(), offset);
    solve(A, assembler.make_vector(), u, ends, options);
    return probe(assembler, {0.5, 0.5, 0}, u) - offset;
  }
};

TEST(Accuracy, AStiffLayerThatOnlySoftOnesHold) {
  LayeredBar bar;
  const Matrix A = bar.assembler.make_matrix();
  for (const Method method : {Method::conjugate_gradient, Method::minres, Method::gmres}) {
    for (const auto kind : {Preconditioner::jacobi, Preconditioner::multigrid})
      EXPECT_NEAR(bar.solved(A, 1e9, 0, {.method = method, .preconditioner = kind, .restart = 500}),
                  2.0 / 3, 1e-4);
  }
  EXPECT_NEAR(bar.solved(A, 1e9, 0, {.tolerance = 1e-3}), 2.0 / 3, 1e-3);
  EXPECT_NEAR(bar.solved(A, 1e9, 0, {.preconditioner = Preconditioner::gauss_seidel}), 2.0 / 3,
              1e-4);
  EXPECT_NEAR(bar.solved(bar.assembler.make_matrix_free(), 1e9, 0), 2.0 / 3, 1e-4);
  EXPECT_NEAR(bar.solved(A, 1e6, 300), 2.0 / 3, 1e-4);
  EXPECT_NEAR(bar.solved(A, 1e12, 0), 2.0 / 3, 1e-8);
  for (const double contrast : {1e15, 1e16, 1e24}) {
    for (const double offset : {0, 300})
      EXPECT_THAT(error_message([&] { bar.solved(A, contrast, offset); }),
                  mentions("rounding", "contrast"))
          << contrast;
  }
}

TEST(Accuracy, AStartAtTheSolutionTakesNoIteration) {
  const Space space(skewed_box(CellType::triangle, 6), {2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Diffusion{});
  assembler.assemble(b, Source{1.0});
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("xmin", 300.0);
  const Field<Scalar> u(space);
  SolveOptions options{.tolerance = 1e-2, .preconditioner = Preconditioner::jacobi};
  const int rough = solve(A, b, u.clone(), fixed, options).iterations;
  options.tolerance = 1e-10;
  EXPECT_LT(rough, solve(A, b, u, fixed, options).iterations);
  EXPECT_EQ(solve(A, b, u, fixed).iterations, 0);
  EXPECT_NEAR(probe(assembler, {1, 0.3, 0}, u), 300.5, 1e-10);

  // The load may be the start too, and a solution of 0 is reached from anywhere.
  solve(A, b, b, fixed);
  EXPECT_THAT(host_vector(b),
              testing::Pointwise(testing::DoubleNear(1e-10), host_vector(u.values())));
  fixed.fix("xmin", 0.0);
  solve(A, assembler.make_vector(), u, fixed);
  EXPECT_THAT(host_vector(u.values()), testing::Each(0));
}

TEST(Accuracy, AHydrostaticPressureHidesNoVelocity) {
  const Mesh mesh = make_box(CellType::triangle, 6);
  const Space velocities(mesh, Lagrange{2, {2}});
  BlockAssembler system(DefaultExec(), {velocities, Space(mesh, Lagrange{1})});
  const Matrix A = system.make_matrix();
  system.block(0, 0).assemble(A, Diffusion{1e-3});
  system.block(0, 1).assemble(A, Continuity());
  system.block(1, 0).assemble(A, Continuity());
  // Water in a closed cavity, so the pressure floats.
  const auto speed = [&](double lid, double weight) {
    Dirichlet walls(DefaultExec(), velocities);
    walls.fix("ymax", Vec3{lid, 0, 0});
    for (const char* wall : {"xmin", "xmax", "ymin"}) walls.fix(wall);
    const Vector b = system.make_vector();
    const Vector x = system.make_vector();
    system.block(0, 0).assemble(system.part(b, 0), Source{Vec3{0, -weight, 0}});
    solve(A, b, x, system.join({{0, walls}}));
    return probe(system.block(0, 0), {0.5, 0.5, 0}, Field<Vec3>(velocities, system.part(x, 0)))[0];
  };
  EXPECT_NEAR(speed(1e-5, 9810) / speed(1e-5, 0), 1, 1e-4);
  EXPECT_NEAR(speed(0, 9810), 0, 1e-9);
}

TEST(Accuracy, ALidDrivenCavityHasAPressureOfMeanZero) {
  const Mesh mesh = skewed_box(CellType::quadrilateral, 24);
  const Space velocities(mesh, Lagrange{2, {2}});
  const Space pressures(mesh, Lagrange{1});
  BlockAssembler system(DefaultExec(), {velocities, pressures});
  const Matrix A = system.make_matrix();
  system.block(0, 0).assemble(A, Diffusion{});
  system.block(0, 1).assemble(A, Continuity());
  system.block(1, 0).assemble(A, Continuity());
  const Vector volumes = system.block(1, 1).make_vector();
  system.block(1, 1).assemble(volumes, Source{1.0});
  Dirichlet walls(DefaultExec(), velocities);
  walls.fix("ymax", Vec3{1, 0, 0});
  for (const char* wall : {"xmin", "xmax", "ymin"}) walls.fix(wall);
  // The second is stabilised, as elements of equal order would have to be.
  for (const double stabilised : {0.0, -1e-6}) {
    system.block(1, 1).assemble(A, Diffusion{stabilised});
    const Vector x = system.make_vector();
    solve(A, system.make_vector(), x, system.join({{0, walls}}));
    // The Stokes flow's, as finer meshes give it.
    EXPECT_NEAR(
        probe(system.block(0, 0), {0.5, 0.5, 0}, Field<Vec3>(velocities, system.part(x, 0)))[0],
        -0.2052, 2e-3);
    const std::vector<double> pressure = host_vector(system.part(x, 1));
    EXPECT_NEAR(
        std::inner_product(pressure.begin(), pressure.end(), host_vector(volumes).begin(), 0.0), 0,
        1e-10);
    EXPECT_GT(largest_magnitude(pressure), 10);
  }
  // An outflow that is a little off, as an interpolated one is, counts as balanced.
  walls.fix("xmin", Vec3{1, 0, 0});
  walls.fix("xmax", Vec3{1 + 1e-7, 0, 0});
  solve(A, system.make_vector(), system.make_vector(), system.join({{0, walls}}));
  walls.fix("xmax");
  EXPECT_THAT(error_message([&] {
                solve(A, system.make_vector(), system.make_vector(), system.join({{0, walls}}));
              }),
              mentions("does not balance", "closed cavity"));
}

TEST(Accuracy, ACurlIsFoundWithNoGaugeButAWeakOneIsRefused) {
  const Space space(make_box(CellType::triangle, 8), Nedelec{2});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, CurlCurl());
  assembler.assemble(b, Source{Vec3{0, 1, 0}});
  Dirichlet wall(DefaultExec(), space);
  wall.fix("@boundary");
  const Field<Vec3> u(space);
  solve(A, b, u, wall);
  EXPECT_NEAR(probe(assembler, {0.1, 0.3, 0}, CurlOf(), u), 0.4, 1e-8);
  EXPECT_THAT(
      error_message([&] { solve(A, device_vector(random_values(b.size())), u.clone(), wall); }),
      mentions("singular"));
  assembler.assemble(A, Mass{1e-9}, Update::add);
  EXPECT_THAT(error_message([&] { solve(A, b, u, wall); }), mentions("singular to rounding"));
}

TEST(Accuracy, ASolutionMayUnderflow) {
  const Space space(make_box(CellType::quadrilateral, 4), {1});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Diffusion{});
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("xmin");
  const Field<Scalar> u(space);
  for (const double source : {1e-300, 1e-308, 1e-312, 1e-318}) {
    assembler.assemble(b, Source{source});
    solve(A, b, u, fixed);
    EXPECT_NEAR(largest_magnitude(host_vector(u.values())), source / 2, 1e-9 * source + 1e-318);
  }
}

TEST(Accuracy, EachComponentHasItsOwnSize) {
  const Space space(make_box(CellType::quadrilateral, 8), {2, {2}});
  Assembler assembler(DefaultExec(), space);
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  assembler.assemble(A, Diffusion{});
  assembler.assemble(b, Source{Vec3{1e150, 1e-170, 0}});
  Dirichlet fixed(DefaultExec(), space);
  fixed.fix("xmin");
  const Field<Vec3> u(space);
  solve(A, b, u, fixed);
  EXPECT_NEAR(probe(assembler, {1, 0.3, 0}, u)[0] / 1e150, 0.5, 1e-10);
  EXPECT_NEAR(probe(assembler, {1, 0.3, 0}, u)[1] / 1e-170, 0.5, 1e-10);
}

}  // namespace
}  // namespace tenon::test
