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

TEST(Duals, HaveTheSlopesOfTheirValues) {
  using Function = Dual (*)(Dual);
  const std::vector<Function> functions{
      [](Dual x) { return (2 * x - x * x * 3) / (x + 1); },
      [](Dual x) { return 1 / x; },
      [](Dual x) { return sqrt(x); },
      [](Dual x) { return cbrt(-x); },
      [](Dual x) { return exp(x); },
      [](Dual x) { return log(x); },
      [](Dual x) { return pow(-x, 3); },
      [](Dual x) { return pow(x, x); },
      [](Dual x) { return sin(x); },
      [](Dual x) { return cos(x); },
      [](Dual x) { return tan(x); },
      [](Dual x) { return atan(x); },
      [](Dual x) { return tanh(x); },
      [](Dual x) { return abs(x - 1); },
      [](Dual x) { return fmin(x, 2 * x) + fmax(x, x * x); },
      [](Dual x) { return det(inverse(sample + x * identity())) * norm(x * sample); }};
  constexpr double x = 0.7;
  constexpr double h = 1e-6;
  for (std::size_t k = 0; k < functions.size(); ++k) {
    const double slope = (functions[k](x + h).value - functions[k](x - h).value) / (2 * h);
    EXPECT_NEAR(functions[k]({x, 2}).derivative, 2 * slope, 1e-8) << "function " << k;
  }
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
