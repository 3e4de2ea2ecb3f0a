// On every cell, quadrature is exact to its degree and the Lagrange basis reproduces polynomials.
#include <cmath>
#include <numeric>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/quadrature.hpp>

#include "support/error_message.hpp"

namespace tenon::detail {
namespace {

using Powers = std::array<int, 3>;

double monomial(const Powers& powers, const Position& x) {
  return std::pow(x[0], powers[0]) * std::pow(x[1], powers[1]) * std::pow(x[2], powers[2]);
}

double exact_integral(CellType type, const Powers& powers) {
  const auto [a, b, c] = powers;
  if (type == CellType::prism) return exact_integral(CellType::triangle, {a, b, 0}) / (c + 1);
  if (type == CellType::pyramid)
    return exact_integral(CellType::triangle, {a + b + 1, c, 0}) * (a + b + 2) /
           ((a + 1) * (b + 1));
  if (is_cube(type)) return 1.0 / ((a + 1) * (b + 1) * (c + 1));
  return std::tgamma(a + 1) * std::tgamma(b + 1) * std::tgamma(c + 1) /
         std::tgamma(a + b + c + dimension(type) + 1);
}

/// The monomials of total degree up to `degree` on a simplex, and of that degree in each direction
/// on a square or cube.
std::vector<Powers> monomials(CellType type, int degree) {
  std::vector<Powers> all;
  const auto most = [&](int axis) { return axis < dimension(type) ? degree : 0; };
  for (int a = 0; a <= most(0); ++a) {
    for (int b = 0; b <= most(1); ++b) {
      for (int c = 0; c <= most(2); ++c) {
        if (is_cube(type) || a + b + (type == CellType::prism ? 0 : c) <= degree)
          all.push_back({a, b, c});
      }
    }
  }
  return all;
}

class Cell : public testing::TestWithParam<CellType> {};

INSTANTIATE_TEST_SUITE_P(Each, Cell,
                         testing::Values(CellType::line, CellType::triangle,
                                         CellType::quadrilateral, CellType::tetrahedron,
                                         CellType::hexahedron, CellType::prism, CellType::pyramid),
                         [](const auto& cell) { return std::string(name(cell.param)); });

TEST_P(Cell, QuadratureIsExactToItsDegree) {
  for (const int degree : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 14, max_quadrature_degree}) {
    const Quadrature rule = make_quadrature(GetParam(), degree);
    EXPECT_THAT(rule.weights, testing::Each(testing::Gt(0)));
    const auto all = monomials(GetParam(), degree);
    for (std::size_t m = 0; m < all.size(); m += degree < 10 ? 1 : 1 + all.size() / 100) {
      const Powers& powers = all[all.size() - 1 - m];
      double sum = 0;
      for (std::size_t q = 0; q < rule.points.size(); ++q)
        sum += rule.weights[q] * monomial(powers, rule.points[q]);
      ASSERT_NEAR(sum / exact_integral(GetParam(), powers), 1, 1e-12)
          << "degree " << degree << ", powers " << testing::PrintToString(powers);
    }
  }
}

TEST_P(Cell, QuadratureRefusesADegreeOutOfRange) {
  EXPECT_THAT(test::error_message([] { make_quadrature(GetParam(), 31); }),
              test::mentions("31", "30"));
  EXPECT_THAT(test::error_message([] { make_quadrature(GetParam(), -1); }), test::mentions("-1"));
}

/// The value, or the derivative along axis `term` - 1.
double exact_term(Powers powers, int term, const Position& x) {
  if (term == 0) return monomial(powers, x);
  const int power = powers[term - 1]--;
  return power == 0 ? 0 : power * monomial(powers, x);
}

TEST_P(Cell, BasisReproducesItsPolynomialsAndTheirDerivatives) {
  const Position x{0.21, dimension(GetParam()) > 1 ? 0.37 : 0,
                   dimension(GetParam()) > 2 ? 0.13 : 0};
  for (int order = 1; order <= (GetParam() == CellType::pyramid ? 2 : 4); ++order) {
    const auto nodes = lattice_positions(GetParam(), order);
    const auto table = tabulate_lagrange(GetParam(), order, {x});
    const int rational = GetParam() == CellType::pyramid ? order * order : 0;
    ASSERT_EQ(nodes.size(), monomials(GetParam(), order).size() + rational);
    for (const Powers& powers : monomials(GetParam(), order)) {
      for (int term = 0; term < basis_terms; ++term) {
        double sum = 0;
        for (std::size_t i = 0; i < nodes.size(); ++i)
          sum += table[term * nodes.size() + i] * monomial(powers, nodes[i]);
        ASSERT_NEAR(sum, exact_term(powers, term, x), 1e-13)
            << "order " << order << ", term " << term;
      }
    }
  }
}

}  // namespace
}  // namespace tenon::detail
