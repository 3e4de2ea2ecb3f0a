// Extracts and scales the free dofs' matrix, has it ordered and factored, and applies the factors.
#include <tenon/solve/detail/direct.hpp>
#include <tenon/solve/detail/iteration.hpp>

#include "superlu.hpp"

namespace tenon::detail {
namespace {

/// The rows and columns of the `dofs`, numbered from 0. Each row starts with its diagonal entry,
/// whether or not the matrix stores one.
HostCsr free_part(const System& system, const std::vector<int>& dofs) {
  const Matrix& A = std::get<Matrix>(system.A);
  const auto row_map = to_host(system.exec, A.graph.row_map);
  const auto columns = to_host(system.exec, A.graph.entries);
  const auto values = to_host(system.exec, A.values);
  std::vector<int> numbers(A.numRows(), -1);
  for (int k = 0; k < std::ssize(dofs); ++k) numbers[dofs[k]] = k;
  HostCsr part;
  part.columns.reserve(columns.size());
  part.values.reserve(columns.size());
  std::vector<int> last_place(dofs.size(), -1);
  for (const int row : dofs) {
    const auto add = [&](int column, double value) {
      if (last_place[column] < part.offsets.back()) {
        last_place[column] = static_cast<int>(part.columns.size());
        part.columns.push_back(column);
        part.values.push_back(0);
      }
      part.values[last_place[column]] += value;
    };
    add(numbers[row], 0);
    for (auto k = row_map[row]; k < row_map[row + 1]; ++k) {
      if (numbers[columns[k]] >= 0) add(numbers[columns[k]], values[k]);
    }
    part.offsets.push_back(static_cast<int>(part.columns.size()));
  }
  return part;
}

/// By free dof: the power of 2 nearest below its factor. Scaling by those rounds nothing.
std::vector<double> exact_factors(const System& system, const Vector& factors,
                                  const std::vector<int>& dofs) {
  const std::vector<double> all = to_host(system.exec, factors);
  std::vector<double> own;
  own.reserve(dofs.size());
  for (const int dof : dofs)
    own.push_back(all[dof] > 0 ? std::ldexp(1.0, std::ilogb(all[dof])) : 1);
  return own;
}

}  // namespace

struct DirectSolver::Data {
  std::vector<int> dofs;
  EliminationOrder order;
  std::vector<double> row_factors;
  std::vector<double> column_factors;
  std::optional<LuFactors> factors;
};

DirectSolver::DirectSolver(const System& system, double most_bytes)
    : system_(system), data_(std::make_unique<Data>()) {
  const ProfilingRegion region("tenon::direct::order");
  const std::vector<double> free = to_host(system.exec, system.free);
  for (int dof = 0; dof < std::ssize(free); ++dof) {
    if (free[dof] != 0) data_->dofs.push_back(dof);
  }
  data_->order = dissect(free_part(system, data_->dofs), most_bytes / entry_bytes);
}

DirectSolver::~DirectSolver() = default;

double DirectSolver::bytes() const { return entry_bytes * data_->order.entries; }
double DirectSolver::flops() const { return data_->order.flops; }

void DirectSolver::take_values(const Scaling& scaling, double shift, bool searches_pivots) {
  const ProfilingRegion region("tenon::direct::factor");
  // In place of a 0, as in a saddle point, this lets the pivots stay on the diagonal. It costs half
  // the digits, which the refinement wins back in a step or two.
  constexpr double least_diagonal = 1e-8;
  constexpr double threshold = 1e-11;
  constexpr double searching_threshold = 0.1;
  // A singular matrix then gives a huge solution, which tells where it is singular.
  constexpr double last_bits = 1e-15;
  Data& data = *data_;
  data.factors.reset();
  data.row_factors = exact_factors(system_, scaling.rows, data.dofs);
  data.column_factors = exact_factors(system_, scaling.unknowns, data.dofs);
  HostCsr A = free_part(system_, data.dofs);
  for (int row = 0; row < A.size(); ++row) {
    for (int k = A.offsets[row]; k < A.offsets[row + 1]; ++k)
      A.values[k] = A.values[k] * data.row_factors[row] * data.column_factors[A.columns[k]];
    double& diagonal = A.values[A.offsets[row]];
    if (diagonal == 0) diagonal = searches_pivots ? -last_bits : -least_diagonal;
  }
  for (const double more : {shift, last_bits, 1e3 * last_bits}) {
    for (int row = 0; row < A.size(); ++row) A.values[A.offsets[row]] *= 1 + more;
    data.factors.emplace(A, data.order.places, searches_pivots ? searching_threshold : threshold);
    if (!data.factors->is_singular()) return;
  }
  data.factors.reset();
  throw Singular("solve: the matrix is singular: its factors have a pivot of 0");
}

void DirectSolver::apply(const Vector& r, const Vector& z, bool is_transposed) const {
  const Data& data = *data_;
  const std::vector<double>& before = is_transposed ? data.column_factors : data.row_factors;
  const std::vector<double>& after = is_transposed ? data.row_factors : data.column_factors;
  std::vector<double> all = to_host(system_.exec, r);
  std::vector<double> own(data.dofs.size());
  for (std::size_t k = 0; k < own.size(); ++k) own[k] = before[k] * all[data.dofs[k]];
  data.factors->solve(own, is_transposed);
  std::fill(all.begin(), all.end(), 0);
  for (std::size_t k = 0; k < own.size(); ++k) all[data.dofs[k]] = after[k] * own[k];
  copy_entries<DefaultMemory, Kokkos::HostSpace>(system_.exec, z.data(), all.data(), all.size());
}

}  // namespace tenon::detail
