// The ways to write an integrand: as a flux, as a sum, and with arguments that only some cells
// read.
#include "support/error_message.hpp"
#include "support/meshes.hpp"
#include "support/tool_events.hpp"

namespace tenon::test {

/// Each kind of form, for each type, as a flux. None has a symmetry.
struct GivesFlux {
  template <class T>
  KOKKOS_FUNCTION auto operator()(const Trial<Vec3Of<T>>& u, const Point& p) const {
    if constexpr (std::is_same_v<T, Dual>) {
      const Mat3Of<Dual> F = identity() + u.grad();
      return times_grad(log(det(F)) * inverse(F)) - times_value(cross(p.x(), F * u.value()));
    } else {
      return times_grad(outer(u.value(), p.x()) + 2 * u.grad()) + times_value(u.curl());
    }
  }
  KOKKOS_FUNCTION auto operator()(Unknown<Scalar> u, Point p) const {
    return times_value(exp(u.value())) + times_grad(u.value() * u.grad() + p.x()) - times_value(2);
  }
};

struct GivesLoad {
  KOKKOS_FUNCTION auto operator()(Point p) const {
    return -times_grad(p.x()) + times_value(p.x()[1]);
  }
};

/// The number that a flux stands for.
template <class F, class V, class... Function>
struct GivesNumber {
  KOKKOS_FUNCTION auto operator()(Function... u, Test<V> v, Point p) const {
    const auto flux = F()(u..., p);
    return inner(flux.of_value, v.value()) + inner(flux.of_grad, v.grad());
  }
};

struct BilinearFlux {
  KOKKOS_FUNCTION auto operator()(Trial<Vec3> u, Point p) const { return GivesFlux()(u, p); }
};

/// Diffusion, and a term that is small, or that starts far from 0.
struct NearlyLinear {
  enum Kind { none, quartic, above, below, small_root, in_test } kind;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/,
                                    Known<Scalar> known) const {
    const double x = u.value();
    const double terms[] = {0,
                            1e-8 * x * x * x * x,
                            x > 100 ? x : 0,
                            x < -1e6 ? x : 0,
                            1e-8 * cbrt(x),
                            v.value() > 100 ? x : 0};
    return (known.value() > 100 ? 1e9 : 1e9 * exp(known.value())) * dot(u.grad(), v.grad()) +
           terms[kind] * v.value();
  }
};

struct QuarticFlux {
  KOKKOS_FUNCTION auto operator()(Trial<Scalar> u, Point /*p*/) const {
    return times_grad(u.grad()) + times_value(1e-8 * pow(u.value(), 4));
  }
};

/// Diffusion, and a term that would be 0 if a gradient's rows, or their signs, were alike.
struct NearlyLinearVector {
  int kind;

  KOKKOS_FUNCTION double operator()(Trial<Vec3> u, Test<Vec3> v, Point /*p*/) const {
    const double terms[] = {det(u.grad()), dot(u.value(), u.curl()),
                            fmin(u.value()[0] * u.value()[1], 0.0),
                            (u.grad() * u.value() - u.div() * u.value())[0]};
    return inner(u.grad(), v.grad()) + terms[kind] * v.div();
  }
};

struct MassInFloats {
  float density;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/) const {
    return density * static_cast<float>(u.value()) * static_cast<float>(v.value());
  }
};

/// In one cell it returns `early`, before it has read a function.
struct ReturnsEarly {
  double early;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    return p.cell() == 5 ? early : dot(u.grad(), v.grad());
  }
  KOKKOS_FUNCTION double operator()(Test<Scalar> v, Point p) const {
    return p.cell() == 5 ? early : v.value();
  }
};

/// Diffusion and, only in one cell, mass or a density that varies. With `reads_all`, it reads what
/// those need in every cell.
struct LateReader {
  int cell;
  bool varies;
  bool reads_all = false;

  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point p) const {
    const double diffusion = dot(u.grad(), v.grad());
    if (p.cell() != cell && !reads_all) return diffusion;
    const double share = p.cell() == cell ? 100 : 0;
    return diffusion + share * (varies ? p.x()[0] : 1) * u.value() * v.value();
  }
};

struct Scaled {
  KOKKOS_FUNCTION double operator()(Trial<Scalar> u, Test<Scalar> v, Point /*p*/, Known<Scalar> k,
                                    const double& datum) const {
    return (k.value() + datum) * u.grad()[0] * v.value();
  }
};

namespace {

template <class V>
Field<V> small_field(const Space& space) {
  std::vector<double> values = random_values(space.num_dofs());
  for (double& value : values) value *= 1e-4;
  return {space, device_vector(values)};
}

void expect_alike(const std::vector<double>& actual, const std::vector<double>& expected) {
  ASSERT_GT(largest_magnitude(expected), 0);
  EXPECT_THAT(actual, testing::Pointwise(testing::DoubleNear(1e-12 * largest_magnitude(expected)),
                                         expected));
}

template <class V, class FluxForm, class NumberForm>
void expect_one_residual(const Space& space, const FluxForm& flux, const NumberForm& number) {
  Assembler assembler(DefaultExec(), space);
  const Field<V> u = small_field<V>(space);
  const auto results = [&](const auto& form) {
    const Matrix J = assembler.make_matrix();
    const Vector r = assembler.make_vector();
    assembler.assemble_jacobian(J, form, u);
    assembler.assemble_residual(r, form, u);
    return std::pair(host_vector(J.values), host_vector(r));
  };
  const auto [J, r] = results(flux);
  const auto [expected_J, expected_r] = results(number);
  expect_alike(J, expected_J);
  expect_alike(r, expected_r);
}

TEST(Flux, GivesWhatItsNumberDoes) {
  for (const CellType type : {CellType::triangle, CellType::tetrahedron, CellType::hexahedron}) {
    const Mesh mesh = skewed_box(type, 2);
    for (const int p : {1, 2}) {
      SCOPED_TRACE(detail::concatenate(name(type), ", order ", p));
      expect_one_residual<Scalar>(Space(mesh, {p}),
                                  integral(GivesFlux()) - integral(GivesLoad()).over("xmax"),
                                  integral(GivesNumber<GivesFlux, Scalar, Unknown<Scalar>>()) -
                                      integral(GivesNumber<GivesLoad, Scalar>()).over("xmax"));
      const auto fluxes = integral(GivesFlux()) + 2 * integral(BilinearFlux());
      const auto numbers = integral(GivesNumber<GivesFlux, Vec3, Unknown<Vec3>>()) +
                           2 * integral(GivesNumber<GivesFlux, Vec3, Trial<Vec3>>());
      expect_one_residual<Vec3>(Space(mesh, {p, {3}}), fluxes, numbers);
      expect_one_residual<Vec3>(Space(mesh, Nedelec{p}), fluxes, numbers);
    }
  }
}

TEST(Linearity, ASmallTermOrADistantThresholdIsRefusedButAKnownMayEnterInAnyWay) {
  for (const CellType type : {CellType::tetrahedron, CellType::quadrilateral}) {
    const Space space(skewed_box(type, 2), {1});
    Assembler assembler(DefaultExec(), space);
    const Matrix A = assembler.make_matrix();
    const Field<Scalar> k = small_field<Scalar>(space);
    assembler.assemble(A, integral(NearlyLinear{NearlyLinear::none}, k));
    for (int kind = NearlyLinear::quartic; kind <= NearlyLinear::in_test; ++kind) {
      const auto form = 1e-3 * integral(NearlyLinear{static_cast<NearlyLinear::Kind>(kind)}, k);
      const auto refusal = mentions("element 1,", "not linear");
      EXPECT_THAT(error_message([&] { assembler.assemble(A, form); }), refusal) << kind;
      EXPECT_THAT(error_message([&] { assembler.assemble(A, form.over("xmin")); }),
                  mentions("not linear"))
          << kind;
      EXPECT_THAT(
          error_message([&] { assembler.assemble_residual(assembler.make_vector(), form, k); }),
          refusal)
          << kind;
    }
    EXPECT_THAT(error_message([&] { assembler.assemble(A, QuarticFlux()); }),
                mentions("not linear"));
  }
}

TEST(Linearity, TheSampleIsNotSpecialAndFitsAFloat) {
  const Mesh mesh = make_box(CellType::tetrahedron, 1);
  for (int kind = 0; kind < 4; ++kind) {
    EXPECT_THAT(error_message([&] {
                  assembled(Space(mesh, {1, {3}}), NearlyLinearVector{kind});
                }),
                mentions("not linear"))
        << kind;
  }
  for (const float density : {1e-22F, 1e22F}) {
    const auto values = assembled(Space(mesh, {1}), MassInFloats{density}).values;
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / density, 1, 1e-6);
  }
}

TEST(Reads, ANumberThatIsReturnedBeforeAnyIsReadStillCounts) {
  for (const CellType type : cell_types) {
    for (const int p : {1, 2}) {
      Assembler assembler(DefaultExec(), Space(make_box(type, 3), {p}));
      const auto expect_refused = [&](const auto& output) {
        assembler.assemble(output, ReturnsEarly{0});
        for (const double early : {std::nan(""), HUGE_VAL, 1.0}) {
          EXPECT_THAT(error_message([&] { assembler.assemble(output, ReturnsEarly{early}); }),
                      mentions("element 6,", early == 1 ? "not linear" : "NaN or infinite"));
        }
      };
      expect_refused(assembler.make_matrix());
      expect_refused(assembler.make_matrix_free());
      expect_refused(assembler.make_vector());
    }
  }
}

TEST(Reads, WhatOnlyOneCellReadsIsNotLost) {
  for (const CellType type : cell_types) {
    for (const int p : {1, 2}) {
      const Space space(skewed_box(type, 3), {p});
      Assembler assembler(DefaultExec(), space);
      const Matrix A = assembler.make_matrix();
      for (int k = 0; k < 4; ++k) {
        const LateReader form{k / 2 == 0 ? 4 : static_cast<int>(space.mesh().num_cells()) - 1,
                              k % 2 == 1};
        std::vector<double> expected =
            assembled(space, LateReader{form.cell, form.varies, true}).values;
        assembler.assemble(A, form);
        expect_alike(host_vector(A.values), expected);
        assembler.assemble(A, form, Update::add);
        for (double& value : expected) value *= 2;
        expect_alike(host_vector(A.values), expected);
      }
    }
  }
}

TEST(Sums, TermsOverTheSameCellsShareOneKernelAndOneFill) {
  const Space space(skewed_box(CellType::hexahedron, 2), {2});
  Assembler assembler(DefaultExec(), space);
  const Field<Scalar> k = small_field<Scalar>(space);
  const PointData<double> data("data", assembler, 3);
  const auto scaled = integral(Scaled(), k, data);
  const auto plain = integral(LateReader{-1, true, true});
  const Matrix A = assembler.make_matrix();
  const auto fills = [&](const auto& form) {
    const auto kernels = record_events([&] { assembler.assemble(A, form); }).kernels;
    return std::count(kernels.begin(), kernels.end(), "tenon::fill");
  };
  const auto one = fills(plain);
  ASSERT_GT(one, 0);
  assembler.assemble(A, -0.5 * scaled, Update::add);
  assembler.assemble(A, plain.over("xmax"), Update::add);
  const auto expected = host_vector(A.values);
  // The term on facets must not read the point data, which has no values there.
  assembler.assemble(A, plain - 0.5 * scaled + plain.over("xmax"));
  expect_alike(host_vector(A.values), expected);
  EXPECT_EQ(fills(plain - 0.5 * scaled + plain), one);
  EXPECT_EQ(fills(plain - 0.5 * scaled + plain.with_degree(2)), 2 * one);
}

}  // namespace
}  // namespace tenon::test
