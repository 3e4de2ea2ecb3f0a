// Newton's method converges quadratically in any units, damps bad steps, and undoes a failed one.
#include "support/error_message.hpp"
#include "support/meshes.hpp"

namespace tenon::test {

/// k (1 + u²) ∇u·∇v, whose Jacobian is not symmetric.
struct Conductor {
  double k;

  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return k * (1 + u.value() * u.value()) * dot(u.grad(), v.grad());
  }
};

/// Whole Newton steps overshoot on both: on atan from afar, and on log into NaN.
struct Reaction {
  bool logarithm;

  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return (logarithm ? log(u.value()) : atan(u.value() - 1)) * v.value();
  }
};

/// J2 plasticity with a yield stress of 1, and no hardening. Its state is the plastic strain.
struct Plastic {
  Elasticity elastic{1000, 0.3};

  template <class T>
  KOKKOS_FUNCTION Mat3Of<T> flow(const Mat3Of<T>& gradient, const Mat3& old) const {
    const Mat3Of<T> trial = elastic.stress(gradient - old);
    const T excess = fmax(von_mises(trial) - 1, 0.0);
    return excess / (excess + 1) * 1.3 / 1000 * dev(trial);
  }
  KOKKOS_FUNCTION Dual operator()(Unknown<Vec3> u, Test<Vec3> v, Point /*p*/,
                                  const Mat3& old) const {
    return inner(elastic.stress(u.grad() - old - flow(u.grad(), old)), v.grad());
  }
  KOKKOS_FUNCTION Mat3 operator()(Point /*p*/, Known<Vec3> u, const Mat3& old) const {
    return old + flow(u.grad(), old);
  }
};

namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

struct Square {
  Space space{skewed_box(CellType::triangle, 4), {2}};
  Assembler assembler{DefaultExec(), space};
  Field<Scalar> u{space};
  Dirichlet fixed{DefaultExec(), space};

  /// `unit` scales every term.
  NewtonResult heat(double unit, const NewtonOptions& options = {}) {
    fixed.fix("xmin", 0.5);
    const auto form =
        integral(Conductor{unit}) + unit * (integral(Mass{}).over("xmax") - integral(Source{6}));
    return newton(assembler, form, u, fixed, options);
  }
};

TEST(Newton, ConvergesQuadratically) {
  const auto r = Square().heat(1, {.tolerance = 1e-13, .linear = {1e-13}}).residuals;
  int steps = 0;
  for (std::size_t k = 2; k < r.size(); ++k) {
    if (r[k - 1] > 1e-2 || r[k] < 1e-13) continue;
    EXPECT_GT(std::log(r[k] / r[k - 1]) / std::log(r[k - 1] / r[k - 2]), 1.8)
        << testing::PrintToString(r);
    ++steps;
  }
  EXPECT_GT(steps, 0) << testing::PrintToString(r);
  EXPECT_LT(r.back(), 1e-12);
}

TEST(Newton, NeedsNoIterationAtTheSolutionAndHasNoUnit) {
  Square pascals;
  const int iterations = pascals.heat(1e6).iterations;
  EXPECT_GT(iterations, 2);
  EXPECT_EQ(pascals.heat(1e6).iterations, 0);
  EXPECT_EQ(Square().heat(1).iterations, iterations);
  EXPECT_EQ(Square().heat(1e-12).iterations, iterations);
}

TEST(Newton, ItsLineSearchShortensBadSteps) {
  for (const bool logarithm : {false, true}) {
    Square problem;
    Kokkos::deep_copy(problem.u.values(), 10);
    newton(problem.assembler, Reaction{logarithm}, problem.u, problem.fixed);
    EXPECT_THAT(host_vector(problem.u.values()), Each(DoubleNear(1, 1e-7)));
  }
}

TEST(Newton, AFailureLeavesTheStart) {
  Square problem;
  EXPECT_THROW(problem.heat(1, {.max_iterations = 2}), NotConverged);
  EXPECT_THAT(error_message([&] {
                problem.heat(
                    1, {.linear = {.max_iterations = 1, .preconditioner = Preconditioner::jacobi}});
              }),
              mentions("Newton", "no convergence in 1"));
  EXPECT_THROW(newton(problem.assembler, Reaction{true}, problem.u, problem.fixed), NotConverged);
  EXPECT_THAT(host_vector(problem.u.values()), Each(0));
  EXPECT_GT(problem.heat(1).iterations, 2);
  EXPECT_THAT(error_message(
                  [&] { problem.assembler.assemble_residual(problem.u, Conductor{1}, problem.u); }),
              mentions("output and an input"));
}

struct Bar {
  Space space{make_box(CellType::hexahedron, 1), {1, {3}}};
  Assembler assembler{DefaultExec(), space};
  History<Mat3> plastic{"plastic strain", space, assembler.quadrature_degree()};
  Field<Vec3> u{space};
  Dirichlet rollers{DefaultExec(), space};

  /// Returns the stress, and sets the trial state.
  double stretch(double strain) {
    rollers.fix("xmin", 0.0, "x");
    rollers.fix("ymin", 0.0, "y");
    rollers.fix("zmin", 0.0, "z");
    rollers.fix("xmax", strain, "x");
    const NewtonResult result = newton(assembler, integral(Plastic(), plastic), u, rollers);
    evaluate(assembler, plastic, Plastic(), u, plastic);
    return rollers.reaction(result.residual, "xmax")[0];
  }
};

TEST(Plasticity, TheJacobianAtZeroIsTheElasticMatrix) {
  Bar bar;
  const Matrix J = bar.assembler.make_matrix();
  bar.assembler.assemble_jacobian(J, integral(Plastic(), bar.plastic), bar.u);
  EXPECT_THAT(host_vector(J.values),
              Pointwise(DoubleNear(1e-11), assembled(bar.space, Plastic().elastic).values));
}

TEST(Plasticity, ARejectedStepLeavesNoHistory) {
  Bar bar;
  EXPECT_NEAR(bar.stretch(0.003), 1, 1e-8);
  for (const Mat3& strain : host_vector(bar.plastic.trial().values()))
    EXPECT_NEAR(strain[0][0], 0.002, 1e-10);
  EXPECT_NEAR(bar.stretch(0.0005), 0.5, 1e-8);
  bar.plastic.commit();
  for (const Mat3& strain : host_vector(bar.plastic.values())) EXPECT_EQ(norm(strain), 0);

  bar.stretch(0.003);
  bar.plastic.commit();
  EXPECT_NEAR(bar.stretch(0.0015), -0.5, 1e-8);
}

}  // namespace
}  // namespace tenon::test
