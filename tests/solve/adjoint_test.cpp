// Energies, systems of several fields, and gradients by the adjoint.
#include "posed.hpp"
#include "support/error_message.hpp"

namespace tenon::test {

struct RubberEnergy {
  KOKKOS_FUNCTION Dual2 operator()(Varied<Vec3> u, Point /*p*/) const {
    const Mat3Of<Dual2> F = identity() + u.grad();
    return (inner(F, F) - 3) / 2 - log(det(F)) + dot(u.value(), u.value()) * u.value()[0];
  }
};

struct RubberStress {
  KOKKOS_FUNCTION auto operator()(Unknown<Vec3> u, Point /*p*/) const {
    const Mat3Of<Dual> F = identity() + u.grad();
    return times_grad(F - transpose(inverse(F))) +
           times_value(2 * u.value()[0] * u.value() + dot(u.value(), u.value()) * Vec3{1, 0, 0});
  }
};

/// Two species, as one energy, as one residual, and as the flux of each.
struct Species {
  KOKKOS_FUNCTION Dual2 operator()(Varied<Scalar> a, Varied<Scalar> b, Point /*p*/,
                                   Dual2 rate) const {
    return (dot(a.grad(), a.grad()) + (1 + a.value() * a.value()) * dot(b.grad(), b.grad())) / 2 +
           rate * exp(a.value() - b.value());
  }
};

template <int Row>
struct OneSpecies {
  KOKKOS_FUNCTION auto operator()(Unknown<Scalar> a, Unknown<Scalar> b, Point /*p*/,
                                  Dual rate) const {
    const Dual turned = rate * exp(a.value() - b.value());
    return times_grad(Row == 0 ? a.grad() : (1 + a.value() * a.value()) * b.grad()) +
           times_value(Row == 0 ? a.value() * dot(b.grad(), b.grad()) + turned : -turned);
  }
};

/// It has no symmetry, and takes the gradient of its design too.
struct Carried {
  KOKKOS_FUNCTION Dual operator()(Unknown<Scalar> u, Test<Scalar> v, Point /*p*/, Unknown<Scalar> k,
                                  Dual cubic) const {
    return exp(k.value()) * dot(u.grad(), v.grad()) +
           (dot(k.grad(), u.grad()) + cubic * pow(u.value(), 3.0) - 5) * v.value();
  }
};

struct Misfit {
  KOKKOS_FUNCTION Dual2 operator()(Varied<Scalar> u, Point p, Varied<Scalar> k) const {
    return pow(u.value() - p.x()[1], 2.0) + 0.1 * k.value() * k.value();
  }
};

struct TakesItPlain {
  KOKKOS_FUNCTION auto operator()(Point /*p*/, Known<Scalar> k) const {
    return times_value(k.value());
  }
};

namespace {

void expect_same_values(const std::vector<double>& one, const std::vector<double>& other) {
  EXPECT_LT(Posed::farthest(one, other), 1e-12 * largest_magnitude(other));
}

void shake(const Vector& values, double size) {
  std::vector<double> all = random_values(values.size());
  for (double& value : all) value *= size;
  Kokkos::deep_copy(values, device_vector(all));
}

TEST(Energy, GivesTheResidualAndTheJacobianOfItsStress) {
  for (const CellType type : {CellType::triangle, CellType::tetrahedron, CellType::hexahedron}) {
    Assembler assembler(DefaultExec(), Space(skewed_box(type, 2), Lagrange{1, {dimension(type)}}));
    const Field<Vec3> u(assembler.space());
    shake(u, 0.05);
    const auto both = [&](const auto& form) {
      const Matrix J = assembler.make_matrix();
      const Vector r = assembler.make_vector();
      assembler.assemble_residual(r, form, u);
      assembler.assemble_jacobian(J, form, u);
      return std::pair(host_vector(r), host_matrix(J).values);
    };
    const auto [residual, jacobian] = both(RubberEnergy());
    expect_same_values(residual, both(RubberStress()).first);
    expect_same_values(jacobian, both(RubberStress()).second);
    // The slope of log J is finite in an inverted cell, though the energy is not.
    shake(u, 5);
    EXPECT_THAT(error_message([&] {
                  assembler.assemble_residual(assembler.make_vector(), RubberEnergy(), u);
                }),
                mentions("NaN"));
  }
}

/// The order at which the change of `objective(step)` leaves its slope.
double taylor_order(const std::function<double(double)>& objective, double slope) {
  const double at_zero = objective(0);
  return std::log2((objective(2e-3) - at_zero - 2e-3 * slope) /
                   (objective(1e-3) - at_zero - 1e-3 * slope));
}

TEST(SeveralFields, AnEnergyAndAResidualForEachAgree) {
  const Mesh mesh = skewed_box(CellType::triangle, 4);
  const Field<Scalar> a(Space(mesh, Lagrange{2}));
  const Field<Scalar> b(Space(mesh, Lagrange{1}));
  BlockAssembler system(DefaultExec(), {a.space(), b.space()});
  Dirichlet left(DefaultExec(), a.space());
  Dirichlet right(DefaultExec(), b.space());
  left.fix("xmin", 1.0);
  right.fix("xmax");
  const Constraints fixed = system.join({{0, left}, {1, right}});
  const Parameter rate(0.7);
  const auto energy = integral(Species(), rate) - integral(Source{1.0});
  const std::tuple each(integral(OneSpecies<0>(), rate) - integral(Source{1.0}),
                        integral(OneSpecies<1>(), rate));
  EXPECT_LE(newton(system, energy, std::tuple(a, b), fixed).iterations, 7);
  EXPECT_EQ(newton(system, each, std::tuple(a, b), fixed).iterations, 0);
  const Matrix J[] = {system.make_matrix(), system.make_matrix()};
  system.assemble_jacobian(J[0], energy, std::tuple(a, b));
  system.assemble_jacobian(J[1], each, std::tuple(a, b));
  expect_same_values(host_matrix(J[0]).values, host_matrix(J[1]).values);

  const auto at_solution = [&] {
    return adjoint(system, integral(Source{1.0}), each, std::tuple(a, b), fixed);
  };
  const double slope = at_solution().gradient(rate);
  const auto objective = [&](double step) {
    rate.set(0.7 + step);
    newton(system, each, std::tuple(a, b), fixed);
    return at_solution().value();
  };
  EXPECT_NEAR(taylor_order(objective, slope), 2, 0.01);

  const std::vector<double> before = host_vector(a.values());
  rate.set(50);
  EXPECT_THROW(newton(system, each, std::tuple(a, b), fixed, {.max_iterations = 1}), NotConverged);
  EXPECT_EQ(host_vector(a.values()), before);
  EXPECT_THAT(error_message([&] { newton(system, each, std::tuple(b, a), fixed); }),
              mentions("field 0", "space"));
}

TEST(Adjoint, TaylorRemaindersFallAtSecondOrder) {
  const Mesh mesh = skewed_box(CellType::quadrilateral, 5);
  Assembler assembler(DefaultExec(), Space(mesh, Lagrange{2}));
  const Field<Scalar> u(assembler.space());
  const Field<Scalar> k(Space(mesh, Lagrange{1}));
  Dirichlet fixed(DefaultExec(), u.space());
  fixed.fix("xmin", 0.5);
  const Parameter cubic(0);
  const auto form = integral(Carried(), k, cubic);
  const auto misfit = integral(Misfit(), k) + integral(Source{2.0}).over("xmax");
  const auto solved = [&] {
    newton(assembler, form, u, fixed);
    return adjoint(assembler, misfit, form, u, fixed);
  };
  const std::vector<double> direction = random_values(k.values().size());
  // The first problem is linear.
  for (const double strength : {0.0, 2.0}) {
    const auto objective = [&](double along_k, double along_cubic) {
      shake(k, 0.3 + along_k);
      cubic.set(strength + along_cubic);
      return solved().value();
    };
    objective(0, 0);
    const std::vector<double> by_k = host_vector(solved().gradient(k));
    const double by_cubic = solved().gradient(cubic);
    EXPECT_NEAR(taylor_order([&](double step) { return objective(step, 0); },
                             std::inner_product(by_k.begin(), by_k.end(), direction.begin(), 0.0)),
                2, 0.02);
    EXPECT_NEAR(taylor_order([&](double step) { return objective(0, step); }, by_cubic), 2, 0.02);
  }
  EXPECT_THAT(error_message([&] { solved().gradient(k.clone()); }), mentions("no term"));
  EXPECT_THAT(error_message([&] {
                adjoint(assembler, integral(TakesItPlain(), k), form, u, fixed).gradient(k);
              }),
              mentions("input 1", "Known"));
}

}  // namespace
}  // namespace tenon::test
