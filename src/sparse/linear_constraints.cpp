// Resolves chains of tied dofs into the prolongation P, and reduces loads and fixed dofs by it.
#include <map>
#include <numeric>
#include <tenon/sparse/detail/matrix_rows.hpp>
#include <tenon/sparse/linear_constraints.hpp>

namespace tenon {
namespace detail {
namespace {

/// By master, its weight.
using Sum = std::map<int, double>;
constexpr int the_number_one = -1;

std::map<int, Sum> checked_ties(int num_dofs, const std::vector<int>& dofs,
                                const std::vector<int>& masters,
                                const std::vector<double>& weights) {
  if (num_dofs < 0 || masters.size() != dofs.size() || weights.size() != dofs.size()) {
    fail("LinearConstraints: there are ", dofs.size(), " tied dofs, ", masters.size(),
         " masters and ", weights.size(), " weights for ", num_dofs,
         " dofs; each entry needs all three");
  }
  std::map<int, Sum> ties;
  for (std::size_t k = 0; k < dofs.size(); ++k) {
    if (dofs[k] < 0 || dofs[k] >= num_dofs || masters[k] < the_number_one ||
        masters[k] >= num_dofs || !std::isfinite(weights[k])) {
      fail("LinearConstraints: entry ", k, " ties dof ", dofs[k], " to ", masters[k],
           " with the weight ", weights[k], "; dofs are from 0 to ", num_dofs - 1,
           ", and a weight is finite");
    }
    ties[dofs[k]][masters[k]] += weights[k];
  }
  return ties;
}

/// The same sum, of free dofs. Its masters' own sums must be of free dofs already.
Sum substituted(const Sum& sum, const std::map<int, Sum>& ties) {
  Sum result;
  for (const auto& [master, weight] : sum) {
    const auto tie = ties.find(master);
    if (tie == ties.end()) {
      result[master] += weight;
      continue;
    }
    for (const auto& [free, factor] : tie->second) result[free] += weight * factor;
  }
  return result;
}

/// Replaces each master that is tied by its own masters. A chain may be too long to recurse on.
void resolve_chains(int num_dofs, std::map<int, Sum>& ties) {
  enum State : std::uint8_t { unseen, open, done };
  std::vector<State> states(num_dofs, unseen);
  std::vector<int> stack;
  stack.reserve(ties.size());
  for (const auto& tie : ties) stack.push_back(tie.first);
  while (!stack.empty()) {
    const int dof = stack.back();
    if (states[dof] != unseen) {
      if (std::exchange(states[dof], done) == open) ties[dof] = substituted(ties[dof], ties);
      stack.pop_back();
      continue;
    }
    states[dof] = open;
    for (const auto& [master, weight] : ties[dof]) {
      if (!ties.contains(master) || states[master] == done) continue;
      if (states[master] == open)
        fail("LinearConstraints: dof ", master, " depends on itself, through dof ", dof,
             "; leave one of the cycle free");
      stack.push_back(master);
    }
  }
}

struct HostRows {
  std::vector<std::int64_t> row_map{0};
  std::vector<int> columns;
  std::vector<double> values;

  HostRows transposed(int width) const {
    HostRows result{std::vector<std::int64_t>(width + 1), columns, values};
    for (const int column : columns) ++result.row_map[column + 1];
    std::partial_sum(result.row_map.begin(), result.row_map.end(), result.row_map.begin());
    std::vector<std::int64_t> next = result.row_map;
    for (int row = 0; row + 1 < std::ssize(row_map); ++row) {
      for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
        result.columns[next[columns[k]]] = row;
        result.values[next[columns[k]]++] = values[k];
      }
    }
    return result;
  }

  Matrix upload(const DefaultExec& exec, int width) const {
    const std::string label = "tenon::constraints::prolongation";
    return {label,
            static_cast<int>(row_map.size()) - 1,
            width,
            row_map.back(),
            to_device<double*>(exec, label, values, values.size()),
            to_device<std::int64_t*>(exec, label, row_map, row_map.size()),
            to_device<int*>(exec, label, columns, columns.size())};
  }
};

/// out = base + factor × M x, with a `base` of 0 if it is empty.
void add_product(const DefaultExec& exec, const KernelView<const double>& base, double factor,
                 const MatrixRows& M, const KernelView<const double>& x,
                 const KernelView<double>& out) {
  launch_for(
      "tenon::constraints::multiply", range(exec, out.size()), KOKKOS_LAMBDA(Index row) {
        double sum = 0;
        M.for_each(row, [&](int column, double value) { sum += value * x(column); });
        out(row) = (base.empty() ? 0 : base(row)) + factor * sum;
      });
  fence(exec, "tenon::constraints::multiply");
}

/// Throws unless the masters of each fixed dof are fixed too, and give it its value.
void check_fixed(const LinearConstraints& ties, const KernelView<const double>& constants,
                 const Constraints& fixed) {
  // Of the largest fixed value, since a function such as sin πx is 0 only to rounding.
  constexpr double rounding = 1e-12;
  const DefaultExec& exec = ties.exec();
  const KernelView is_fixed = fixed.is_fixed();
  const KernelView given = fixed.values();
  const KernelView free = ties.free_dofs();
  const MatrixRows P(ties.prolongation());
  const double allowed = rounding * greatest(
                                        "tenon::constraints::largest_value", exec, given.size(),
                                        KOKKOS_LAMBDA(Index dof) { return fabs(given(dof)); });
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::constraints::check_fixed", range(exec, is_fixed.size()), KOKKOS_LAMBDA(Index dof) {
        if (is_fixed(dof) == 0) return;
        double value = constants(dof);
        P.for_each(dof, [&](int column, double weight) {
          if (weight != 0 && is_fixed(free(column)) == 0) errors.report(2 * dof);
          value += weight * given(free(column));
        });
        if (fabs(value - given(dof)) > allowed) errors.report(2 * dof + 1);
      });
  const auto report = record.take(exec);
  if (!report) return;
  const Index dof = *report / 2;
  if (*report % 2 == 0)
    fail("LinearConstraints: dof ", dof,
         " is fixed, and also tied to a dof that is not; fix its masters");
  fail("LinearConstraints: dof ", dof, " is fixed to ", entry_on_host(exec, fixed.values(), dof),
       ", but its tie gives it another value; fix it to that one, or leave it free");
}

Constraints reduce_fixed(const LinearConstraints& ties, const Constraints& fixed) {
  const DefaultExec& exec = ties.exec();
  const KernelView is_fixed = fixed.is_fixed();
  const KernelView given = fixed.values();
  const KernelView free = ties.free_dofs();
  const auto dof_array = list_where(
      exec, free.size(), KOKKOS_LAMBDA(Index i) { return is_fixed(free(i)) != 0; });
  const Vector value_array = allocate<double*>(exec, "tenon::constraints::given", dof_array.size());
  const KernelView dofs = dof_array;
  const KernelView values = value_array;
  launch_for(
      "tenon::constraints::reduce_fixed", range(exec, dofs.size()),
      KOKKOS_LAMBDA(Index k) { values(k) = given(free(dofs(k))); });
  Constraints result(exec, ties.num_free());
  result.fix_dofs(dof_array, value_array);
  Access::data(result).is_part = fixed.is_part();
  return result;
}

}  // namespace
}  // namespace detail

LinearConstraints::LinearConstraints(const DefaultExec& exec, int num_dofs, const Dofs& dofs,
                                     const Dofs& masters, const Vector& weights)
    : exec_(exec) {
  using detail::to_host;
  auto ties = detail::checked_ties(num_dofs, to_host(exec, dofs), to_host(exec, masters),
                                   to_host(exec, weights));
  detail::resolve_chains(num_dofs, ties);
  std::vector<int> places(num_dofs);
  for (const auto& tie : ties) places[tie.first] = -1;
  std::vector<int> free;
  for (int dof = 0; dof < num_dofs; ++dof) {
    if (places[dof] < 0) continue;
    places[dof] = static_cast<int>(free.size());
    free.push_back(dof);
  }
  detail::HostRows rows;
  std::vector<double> constants(num_dofs);
  const auto add = [&](int master, double weight) {
    rows.columns.push_back(places[master]);
    rows.values.push_back(weight);
  };
  for (int dof = 0; dof < num_dofs; ++dof) {
    if (places[dof] >= 0) {
      add(dof, 1);
    } else {
      for (const auto& [master, weight] : ties[dof])
        master == detail::the_number_one ? void(constants[dof] = weight) : add(master, weight);
    }
    rows.row_map.push_back(std::ssize(rows.columns));
  }
  const int size = static_cast<int>(free.size());
  prolongation_ = rows.upload(exec, size);
  transpose_ = rows.transposed(size).upload(exec, num_dofs);
  constants_ =
      detail::to_device<double*>(exec, "tenon::constraints::constants", constants, num_dofs);
  free_dofs_ = detail::to_device<int*>(exec, "tenon::constraints::free_dofs", free, size);
}

void LinearConstraints::expand(const Vector& reduced, const Vector& u) const {
  detail::check_vectors("LinearConstraints::expand", num_free(), {reduced});
  detail::check_vectors("LinearConstraints::expand", num_dofs(), {u});
  if (reduced.data() < u.data() + u.size() && u.data() < reduced.data() + reduced.size())
    detail::fail("LinearConstraints::expand: the vector '", u.label(),
                 "' is both the output and the input");
  detail::add_product(exec_, constants_, 1, detail::MatrixRows(prolongation_), reduced, u);
}

Vector LinearConstraints::reduce(const Matrix& A, const Vector& b) const {
  detail::check_system("LinearConstraints::reduce", num_dofs(), A, {b});
  const Vector load = detail::allocate<double*>(exec_, "tenon::constraints::load", num_dofs());
  detail::add_product(exec_, b, -1, detail::MatrixRows(A), constants_, load);
  return reduce(load);
}

Vector LinearConstraints::reduce(const Vector& load) const {
  detail::check_vectors("LinearConstraints::reduce", num_dofs(), {load});
  Vector reduced = detail::allocate<double*>(exec_, "tenon::constraints::reduced", num_free());
  detail::add_product(exec_, {}, 1, detail::MatrixRows(transpose_), load, reduced);
  return reduced;
}

Constraints LinearConstraints::reduce(const Constraints& fixed) const {
  if (fixed.num_dofs() != num_dofs()) {
    detail::fail("LinearConstraints::reduce: the fixed dofs are among ", fixed.num_dofs(),
                 ", but there are ", num_dofs());
  }
  detail::check_fixed(*this, constants_, fixed);
  Constraints reduced = detail::reduce_fixed(*this, fixed);
  const detail::ConstraintsData& all = detail::data_of(fixed);
  detail::ConstraintsData& own = detail::Access::data(reduced);
  own.ties = std::make_shared<LinearConstraints>(*this);
  own.with_tied = all.dofs;
  if (!all.ties) own.fields = all.fields;
  return reduced;
}

}  // namespace tenon
