// Small tensors obey their algebra, and dual numbers give the slopes that finite differences do.
#include <gtest/gtest.h>

#include <tenon/algebra/tensor.hpp>

namespace tenon::test {
namespace {

const Mat3 sample{{{{2, 1, 0}}, {{-1, 3, 4}}, {{5, 0, 1}}}};

TEST(Tensors, HaveTheUsualAlgebra) {
  const Vec3 a{{1, 2, 3}};
  const Vec3 b{{-1, 0, 2}};
  EXPECT_EQ(dot(a, b), 5);
  EXPECT_EQ(norm(cross(a, b) - Vec3{{4, -5, 2}}), 0);
  EXPECT_EQ(norm(sample * a - Vec3{{4, 17, 8}}), 0);
  EXPECT_EQ(outer(a, b)[2][0], -3);
  EXPECT_EQ((sample * outer(a, b))[1][2], 34);
  EXPECT_EQ(transpose(sample)[0][2], 5);
  EXPECT_EQ(det(sample), 27);
  EXPECT_EQ(inner(sample, sample), 57);
  EXPECT_EQ(norm(dev(sample) + 2 * identity() - sample), 0);
  EXPECT_EQ(sym(sample)[1][2], 2);
  EXPECT_EQ(norm(sym(sample) + skew(sample) - sample), 0);
  EXPECT_LT(norm(inverse(sample) * sample - identity()), 1e-15);
}

template <class T>
std::vector<T (*)(T)> functions() {
  return {[](T x) { return (2 * x - x * x * 3) / (x + 1); },
          [](T x) { return 1 / x + x / 3; },
          [](T x) { return sqrt(x * x + x); },
          [](T x) { return cbrt(-x); },
          [](T x) { return exp(x); },
          [](T x) { return log(x); },
          [](T x) { return pow(-x, 3); },
          [](T x) { return pow(x, x); },
          [](T x) { return pow(2.0, x); },
          [](T x) { return sin(x); },
          [](T x) { return cos(x); },
          [](T x) { return tan(x); },
          [](T x) { return asin(x); },
          [](T x) { return acos(x); },
          [](T x) { return atan(x); },
          [](T x) { return atan2(-x, x * x - 1); },
          [](T x) { return sinh(x); },
          [](T x) { return cosh(x); },
          [](T x) { return tanh(x); },
          [](T x) { return erf(x); },
          [](T x) { return abs(x * x - 1); },
          [](T x) { return fmin(x, 2 * x) + fmax(x, x * x); },
          [](T x) { return det(inverse(sample + x * identity())) * norm(x * sample); }};
}

TEST(Duals, HaveTheSlopesOfTheirValues) {
  constexpr double x = 0.7;
  constexpr double h = 1e-6;
  for (std::size_t k = 0; k < functions<Dual>().size(); ++k) {
    SCOPED_TRACE(k);
    const auto function = functions<Dual>()[k];
    const Dual change = function({x + h, 1}) - function({x - h, 1});
    EXPECT_NEAR(function({x, 2}).derivative, change.value / h, 1e-8);
    const Dual2 twice = functions<Dual2>()[k]({{x, 2}, 3, true});
    EXPECT_NEAR(twice.value.value, function(x).value, 1e-14);
    EXPECT_NEAR(twice.value.derivative, change.value / h, 1e-8);
    EXPECT_NEAR(twice.slope.value, 1.5 * change.value / h, 1e-8);
    EXPECT_NEAR(twice.slope.derivative, 3 * change.derivative / h, 1e-7);
  }
}

TEST(Duals, TheSecondSlopeOfASquareAtZeroStays) {
  const Dual2 x({0, 1}, 1, true);
  EXPECT_EQ(pow(x, 2).slope.derivative, 2);
  EXPECT_EQ(pow(abs(x), 2).slope.derivative, 2);
  EXPECT_DOUBLE_EQ(pow(norm(x * sample), 2).slope.derivative, 2 * inner(sample, sample));
  EXPECT_EQ(norm(Dual2(0, 1, true) * sample).slope.value, 0);
  EXPECT_EQ(pow(norm(x * sample), 3).slope.derivative, 0);
}

TEST(Duals, AbsServesDoublesToo) {
  EXPECT_EQ(abs(-0.5), 0.5);
  EXPECT_EQ(abs(Dual(0, 1)).derivative, 0);
}

TEST(Duals, ANormAtZeroHasNoNaN) {
  EXPECT_EQ(norm(Dual(0, 1) * sample).derivative, 0);
  EXPECT_EQ(pow(Dual(0, 1), 2).derivative, 0);
  EXPECT_EQ(pow(Dual(0, 1), 0).derivative, 0);
}

}  // namespace
}  // namespace tenon::test
