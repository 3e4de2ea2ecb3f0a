#include <tenon/element/detail/quadrature.hpp>
#include <tenon/element/detail/reference_integrals.hpp>

namespace tenon::detail {

std::vector<double> reference_integrals(CellType type, int order, int degree) {
  constexpr std::size_t terms = basis_terms;
  const Quadrature rule = make_quadrature(type, degree);
  const auto table = tabulate_lagrange(type, order, rule.points);
  const std::size_t nodes = table.size() / rule.points.size() / terms;
  std::vector<double> all;
  for (std::size_t pair = 0; pair < nodes * nodes; ++pair) {
    for (std::size_t k = 0; k < terms * terms; ++k) {
      double& sum = all.emplace_back(0);
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        sum += rule.weights[q] * table[(q * terms + k / terms) * nodes + pair / nodes] *
               table[(q * terms + k % terms) * nodes + pair % nodes];
      }
    }
  }
  return all;
}

}  // namespace tenon::detail
