// Equilibrates a matrix by its diagonal or by Osborne's balancing, and tests it for symmetry.
#include <tenon/solve/detail/scaling.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {
namespace {

/// Other units must lower the imbalance by this factor.
constexpr double worth_changing = 4;

/// x(i)^exponent at the free dofs where x is not 0.
Vector powers(const System& system, const KernelView<const double>& x, double exponent) {
  const KernelView free = system.free;
  return tabulate(
      system, "scaling",
      KOKKOS_LAMBDA(Index i) { return free(i) != 0 && x(i) != 0 ? pow(fabs(x(i)), exponent) : 0; });
}

bool has_zero(const System& system, const KernelView<const double>& diagonal) {
  const KernelView free = system.free;
  return system.largest(tabulate(
             system, "find_zero_diagonal",
             KOKKOS_LAMBDA(Index i) { return diagonal(i) == 0 ? free(i) : 0; })) > 0;
}

Vector not_positive(const System& system, const KernelView<const double>& diagonal) {
  const KernelView free = system.free;
  return tabulate(
      system, "multipliers", KOKKOS_LAMBDA(Index i) { return diagonal(i) > 0 ? 0 : free(i); });
}

/// For each row with 0 on its diagonal, what eliminating its neighbours would put there.
Vector schur_diagonal(const System& system, const KernelView<const double>& diagonal) {
  const MatrixRows A(std::get<Matrix>(system.A));
  const KernelView free = system.free;
  Vector sums = tabulate(
      system, "schur_diagonal", KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        double if_symmetric = 0;
        if (free(row) == 0 || diagonal(row) != 0) return sum;
        A.for_each(row, [&](int column, double value) {
          if (value == 0 || diagonal(column) == 0) return;
          sum += fabs(value / diagonal(column) * A.entry(column, row));
          if_symmetric += value / diagonal(column) * value;
        });
        return sum > 0 ? sum : if_symmetric;
      });
  system.complete(sums);
  return sums;
}

/// Whether yᵀAx is xᵀAy to rounding, for two vectors with no pattern. In the `units` of the
/// unknowns all rows weigh alike, so a penalty hides no others.
bool is_symmetric_in(const System& system, const Vector& units) {
  constexpr double rounding = 1e-13;
  const Vector x = system.scrambled(1);
  const Vector y = system.scrambled(2);
  const double length = system.norm(x);
  for (const Vector& each : {x, y}) system.scale(units, each, each);
  const Vector product = system.make("product");
  system.apply(x, product);
  const double one_way = system.dot(y, product);
  system.apply(y, product);
  const double other_way = system.dot(x, product);
  system.scale(units, product, product);
  return std::abs(one_way - other_way) <= rounding * length * system.norm(product);
}

/// The greatest sum of a row's magnitudes, over its diagonal entry, with the unknowns in `units`.
double imbalance(const System& system, const Vector& diagonal, const Vector& units) {
  const Vector own = system.make("own_terms");
  system.scale(diagonal, units, own);
  return system.largest_quotient(system.magnitudes(units), own);
}

/// Osborne's balancing, on the host: each unknown in turn takes the unit that makes its row and its
/// column sum alike. Both sums have the diagonal's 1, so entries that are small already do not
/// count.
Vector balanced(const System& system, const Vector& diagonal_array, const Vector& start) {
  constexpr int most_sweeps = 200;
  constexpr double close_enough = 0.01;
  const Matrix& A = std::get<Matrix>(system.A);
  const auto row_map = to_host(system.exec, A.graph.row_map);
  const auto columns = to_host(system.exec, A.graph.entries);
  const auto values = to_host(system.exec, A.values);
  const auto diagonal = to_host(system.exec, diagonal_array);
  std::vector<double> units = to_host(system.exec, start);
  std::vector<std::vector<std::pair<int, double>>> by_row(units.size());
  auto by_column = by_row;
  for (int row = 0; row < std::ssize(units); ++row) {
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
      if (columns[k] == row || units[row] == 0 || units[columns[k]] == 0) continue;
      by_row[row].emplace_back(columns[k], std::abs(values[k]) / diagonal[row]);
      by_column[columns[k]].emplace_back(row, by_row[row].back().second);
    }
  }
  double change = HUGE_VAL;
  for (int sweep = 0; sweep < most_sweeps && change > close_enough; ++sweep) {
    change = 0;
    for (std::size_t i = 0; i < units.size(); ++i) {
      double across = 1;
      double down = 1;
      for (const auto& [j, entry] : by_row[i]) across += entry * (units[j] / units[i]);
      for (const auto& [j, entry] : by_column[i]) down += entry * (units[i] / units[j]);
      const double factor = std::sqrt(across / down);
      units[i] *= factor;
      change = std::max(change, std::abs(std::log(factor)));
    }
  }
  return to_device<double*>(system.exec, "tenon::solve::scaling", units, units.size());
}

/// The diagonal's sizes may come from the rows, from both sides or from the unknowns. It takes the
/// first of those that fits, and balances the matrix only if none does.
Vector units_of_unsymmetric(const System& system, const Vector& diagonal) {
  constexpr double tolerable = 30;
  Vector best;
  double least = HUGE_VAL;
  for (const double exponent : {0.0, -0.5, -1.0}) {
    const Vector units = powers(system, diagonal, exponent);
    const double own = imbalance(system, diagonal, units);
    if (exponent != 0 && own * worth_changing >= least) continue;
    best = units;
    least = own;
  }
  const bool has_all_entries = system.shared == nullptr && std::holds_alternative<Matrix>(system.A);
  return least > tolerable && has_all_entries ? balanced(system, diagonal, best) : best;
}

}  // namespace

Scaling::Scaling(const System& system) : diagonal(system.diagonal()) {
  multipliers = not_positive(system, diagonal);
  has_multipliers = system.largest(multipliers) > 0;
  diagonal = powers(system, diagonal, 1);
  has_zero_diagonal = std::holds_alternative<Matrix>(system.A) && has_zero(system, diagonal);
  if (has_zero_diagonal) diagonal = system.sum(diagonal, schur_diagonal(system, diagonal));
  unknowns = powers(system, diagonal, -0.5);
  is_symmetric = is_symmetric_in(system, unknowns);
  if (!is_symmetric) {
    const double by_diagonal = imbalance(system, diagonal, unknowns);
    unknowns = units_of_unsymmetric(system, diagonal);
    needs_balancing = by_diagonal > worth_changing * imbalance(system, diagonal, unknowns);
  }
  const Vector product = system.make("own_terms");
  system.scale(diagonal, unknowns, product);
  rows = powers(system, product, -1);
}

}  // namespace tenon::detail
