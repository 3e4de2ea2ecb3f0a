// Where Newton's method ends, and how it gets there: penalties, offsets, rounding and slender
// bodies.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

struct Penalty {
  double factor;

  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return factor * (u.value() - 300) * v.value();
  }
};

struct Warming {
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/,
                                  Known<Scalar> old) const {
    return ((u.value() - old.value()) / 0.01 - 1) * v.value();
  }
};

/// (u − offset)⁴ = 1
struct FourthPower {
  double offset = 0;

  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return (pow(u.value() - offset, 4.0) - 1) * v.value();
  }
};

/// A spring with dry friction: whole steps jump to and fro across the solution.
struct Friction {
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return (u.value() + 10 * tanh(20 * u.value()) - 5) * v.value();
  }
};

/// −Δu + u³ = f, whose Jacobian at 0 does not resist a shift.
struct CubicSink {
  KOKKOS_FUNCTION auto operator()(Unknown<Scalar> u, Point p) const {
    const double x = 3.141592653589793 * p.x()[0];
    return times_grad(u.grad()) +
           times_value(pow(u.value(), 3.0) - 0.01 * (cos(x) + 4 * cos(2 * x)));
  }
};

struct NeoHookean {
  double mu;
  double lambda;

  static NeoHookean of(double young, double nu) {
    return {young / (2 * (1 + nu)), young * nu / ((1 + nu) * (1 - 2 * nu))};
  }

  KOKKOS_FUNCTION Dual operator()(Unknown<Vec3> u, Test<Vec3> v, Point /*p*/) const {
    const Mat3Of<Dual> F = identity() + u.grad();
    return inner(mu * F + (lambda * log(det(F)) - mu) * transpose(inverse(F)), v.grad());
  }
};

namespace {

struct ScalarProblem {
  Space space;
  Assembler assembler{DefaultExec(), space};
  Field<Scalar> u{space};
  Dirichlet none{DefaultExec(), space};

  ScalarProblem(int n, double start) : space(make_box(CellType::quadrilateral, n), Lagrange{1}) {
    Kokkos::deep_copy(u.values(), start);
  }
  double at_end() { return probe(assembler, {1, 0.5, 0}, u); }
};

TEST(NewtonEnds, APenaltyHidesNoOtherRow) {
  for (const double factor : {1e6, 1e9, 1e12, 1e14}) {
    ScalarProblem own(8, 300);
    const auto form =
        integral(Diffusion{}) - integral(Source{1.0}) + integral(Penalty{factor}).over("xmin");
    newton(own.assembler, form, own.u, own.none);
    EXPECT_NEAR(own.at_end(), 300.5 + 1 / factor, 1e-9) << factor;
    EXPECT_EQ(newton(own.assembler, form, own.u, own.none).iterations, 0);
  }
}

TEST(NewtonEnds, ATransientMovesAtAnyOffset) {
  for (const auto& [start, steps] : {std::pair(2e7, 1000), std::pair(2e11, 10)}) {
    ScalarProblem own(1, start);
    for (int step = 0; step < steps; ++step)
      newton(own.assembler, integral(Warming(), own.u.clone()), own.u, own.none);
    EXPECT_NEAR(own.at_end() - start, 0.01 * steps, 1e-15 * start * steps);
  }
}

TEST(NewtonEnds, AFarStartLoosensNothing) {
  for (const auto& [start, offset] : {std::pair(1e4, 0.0), std::pair(1e9 + 100, 1e9)}) {
    ScalarProblem own(2, start);
    newton(own.assembler, FourthPower{offset}, own.u, own.none, {.max_iterations = 60});
    EXPECT_NEAR(own.at_end() - offset, 1, 1e-12 + 1e-15 * offset);
  }
}

TEST(NewtonEnds, AKinkIsNotTakenForRounding) {
  ScalarProblem own(2, 1);
  newton(own.assembler, Friction(), own.u, own.none);
  EXPECT_NEAR(own.at_end() + 10 * std::tanh(20 * own.at_end()), 5, 1e-12);
}

struct Body {
  Assembler assembler;
  Field<Vec3> u{assembler.space()};
  Dirichlet fixed{DefaultExec(), assembler.space()};

  Body(const Mesh& mesh, int order)
      : assembler(DefaultExec(), Space(mesh, Lagrange{order, {mesh.dim()}})) {}

  NewtonResult pull(const NeoHookean& material, const Vec3& traction,
                    const NewtonOptions& options = {}) {
    return newton(assembler, integral(material) - integral(Source{traction}).over("xmax"), u, fixed,
                  options);
  }
  void put_on_rollers() {
    for (const char* axis : {"x", "y", "z"}) fixed.fix(axis + std::string("min"), 0.0, axis);
  }
};

TEST(NewtonEnds, AResidualThatRoundsMoreThanItsJacobianShows) {
  const NeoHookean steel = NeoHookean::of(210e9, 0.3);
  Body body(skewed_box(CellType::hexahedron, 3), 1);
  body.put_on_rollers();
  const auto stretch = [&] { return probe(body.assembler, {1, 0.5, 0.5}, body.u)[0]; };
  EXPECT_EQ(body.pull(steel, {}).iterations, 0);
  for (const double stress : {1.0, 1e3, 1.0}) {
    body.pull(steel, {stress, 0, 0});
    EXPECT_NEAR(stretch() * 210e9 / stress, 1, 2e-4 / stress + 1e-7);
    EXPECT_EQ(body.pull(steel, {stress, 0, 0}).iterations, 0);
  }
  // These strains are 60 to 400 times the rounding of 1 + grad u.
  int refused = 0;
  for (const double stress : {3e-3, 5e-3, 1e-2, 2e-2}) {
    body.pull(steel, {1, 0, 0});
    try {
      body.pull(steel, {stress, 0, 0});
      EXPECT_NEAR(stretch() * 210e9 / stress, 1, 1e-3) << stress;
    } catch (const NotConverged& failure) {
      EXPECT_THAT(failure.what(), mentions("rounding in the residual"));
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  body.pull(steel, {1e10, 0, 0});
  body.pull(steel, {});
  EXPECT_NEAR(stretch(), 0, 1e-14);
  body.pull(steel, {});
  EXPECT_NEAR(stretch(), 0, 1e-14);
}

TEST(NewtonEnds, ABodyComesBackToRestAndAnswersALoadBelowItsRounding) {
  for (const CellType type : {CellType::triangle, CellType::quadrilateral}) {
    for (const double load : {0.1, 0.03, 1e-3, 1e-18}) {
      Body body(make_box(type, 4), 1);
      body.fixed.fix("xmin");
      body.pull({1, 1.5}, {0, load, 0});
      EXPECT_NEAR(probe(body.assembler, {1, 0.5, 0}, body.u)[1] / load, 2.2, 0.4);
      body.pull({1, 1.5}, {});
      EXPECT_LT(largest_magnitude(host_vector(body.u.values())), 1e-15);
    }
  }
}

TEST(NewtonEnds, AStripIsPulledThoughItIsTooSlenderToBeBent) {
  Body body(mapped_box(CellType::quadrilateral, 2,
                       [](Position x) {
                         return Position{1000 * x[0], x[1], 0};
                       }),
            2);
  body.fixed.fix("xmin");
  body.pull({0.5, 0}, {1e-6, 0, 0});
  EXPECT_NEAR(probe(body.assembler, {1000, 0.5, 0}, body.u)[0], 1e-3, 1e-8);
}

TEST(NewtonEnds, AFreeBodyIsStretchedAndStaysWhereItIs) {
  // With λ = 0, the stretch s has μ (s − 1/s) = the traction.
  for (const int n : {2, 24}) {
    Body body(make_box(CellType::quadrilateral, n), 2);
    newton(body.assembler,
           integral(NeoHookean{1, 0}) - integral(Source{Vec3{1.5, 0, 0}}).over("xmax") +
               integral(Source{Vec3{1.5, 0, 0}}).over("xmin"),
           body.u, body.fixed);
    const Vec3 corner = probe(body.assembler, {1, 1, 0}, body.u);
    EXPECT_NEAR(corner[0] - probe(body.assembler, {0, 1, 0}, body.u)[0], 1, 1e-8);
    EXPECT_NEAR(corner[0], 0.5, 1e-2);
    EXPECT_THAT(error_message([&] {
                  Body(body.u.space().mesh(), 2).pull({1, 0}, {1, 0, 0});
                }),
                mentions("does not balance"));
  }
}

TEST(NewtonEnds, AFreeBodyThatIsLetGoHasNoStrain) {
  for (const int n : {2, 24}) {
    Body body(make_box(CellType::quadrilateral, n), 2);
    std::vector<double> start;
    for (const Position& x : positions(body.u.space().node_coordinates()))
      start.insert(start.end(), {0.2 * x[0] + 0.1 * x[1], 0.1 * x[0] * x[0]});
    Kokkos::deep_copy(body.u.values(), device_vector(start));
    EXPECT_NE(body.pull({1, 1}, {}).solver, "none");
    const Vec3 change =
        probe(body.assembler, {1, 1, 0}, body.u) - probe(body.assembler, {}, body.u);
    EXPECT_NEAR(norm(Vec3{1, 1, 0} + change), std::sqrt(2), 1e-9);
  }
}

TEST(NewtonEnds, AShiftThatOnlyTheStartLeavesFreeIsFound) {
  const auto corner = [](double start) {
    const Space space(make_box(CellType::quadrilateral, 16), Lagrange{1});
    Assembler assembler(DefaultExec(), space);
    const Field<Scalar> u(space);
    Kokkos::deep_copy(u.values(), start);
    newton(assembler, CubicSink(), u, Dirichlet(DefaultExec(), space));
    return probe(assembler, {}, u);
  };
  EXPECT_NEAR(corner(0) / corner(1e-3), 1, 1e-6);
}

TEST(NewtonEnds, EarlyStepsAreSolvedRoughlyToTheSameEnd) {
  Body body(make_box(CellType::quadrilateral, 24), 2);
  body.fixed.fix("xmin");
  const NewtonResult result = body.pull({1, 1}, {0, 0.1, 0});
  EXPECT_EQ(result.solver, "cg+multigrid");
  EXPECT_LT(result.linear_iterations, 12 * result.iterations);
  const std::vector<double> rough = host_vector(body.u.values());
  Kokkos::deep_copy(body.u.values(), 0);
  EXPECT_EQ(
      body.pull({1, 1}, {0, 0.1, 0}, {.linear = {.preconditioner = Preconditioner::jacobi}}).solver,
      "cg+jacobi");
  EXPECT_THAT(rough, testing::Pointwise(testing::DoubleNear(1e-9), host_vector(body.u.values())));
}

Body cantilever(int n) {
  Body body(mapped_box(CellType::hexahedron, n,
                       [](Position x) {
                         return Position{10 * x[0], x[1], x[2]};
                       }),
            2);
  body.fixed.fix("xmin");
  return body;
}

TEST(LineSearch, TheDefaultBendsACantileverInOneStep) {
  Body body = cantilever(5);
  std::vector<double> seen;
  const NewtonResult result = body.pull({0.5, 0}, {0, 0, 1.0 / 1200},
                                        {.progress = [&](int, double r) { seen.push_back(r); }});
  EXPECT_NEAR(probe(body.assembler, {10, 0.5, 0.5}, body.u)[2], 3.0235, 1e-4);
  EXPECT_LE(result.iterations, 8);
  EXPECT_GT(result.residuals[1], 10 * result.residuals[0]);
  EXPECT_EQ(seen[2], result.residuals[3]);
}

TEST(LineSearch, TheOthersDoWhatTheySay) {
  EXPECT_LE(cantilever(2)
                .pull({0.5, 0}, {0, 0, 1.0 / 1200}, {.line_search = LineSearch::none})
                .iterations,
            8);
  EXPECT_THROW(cantilever(2).pull({0.5, 0}, {0, 0, 1.0 / 1200},
                                  {.max_iterations = 8, .line_search = LineSearch::backtracking}),
               NotConverged);
}

TEST(LineSearch, CooksMembraneNearlyIncompressible) {
  const auto tip = [](int steps) {
    Body body(mapped_box(CellType::quadrilateral, 4,
                         [](Position x) {
                           return Position{48 * x[0], 44 * x[0] + x[1] * (44 - 28 * x[0]), 0};
                         }),
              2);
    body.fixed.fix("xmin");
    for (int step = 1; step <= steps; ++step)
      body.pull(NeoHookean::of(240, 0.499), {0, 6.25 * step / steps, 0});
    return probe(body.assembler, {48, 60, 0}, body.u)[1];
  };
  EXPECT_NEAR(tip(1), tip(8), 1e-8);
}

TEST(LineSearch, SurvivesAStepThatInvertsACell) {
  // The first whole step squeezes the cube by 3 times its length. Then s − 1/s = −6.
  Body body(make_box(CellType::hexahedron, 1), 1);
  body.put_on_rollers();
  body.fixed.fix("ymax", 0.0, "y");
  body.fixed.fix("zmax", 0.0, "z");
  EXPECT_THAT(error_message([&] {
                body.pull({1, 0}, {-6, 0, 0}, {.line_search = LineSearch::none});
              }),
              mentions("not finite"));
  body.pull({1, 0}, {-6, 0, 0});
  EXPECT_NEAR(1 + probe(body.assembler, {1, 1, 1}, body.u)[0], std::sqrt(10) - 3, 1e-10);
}

}  // namespace
}  // namespace tenon::test
