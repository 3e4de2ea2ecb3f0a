// Davidson's method. It keeps a basis that is orthonormal in M, and takes the best eigenpairs
// within that. Each iteration solves roughly for their residuals, and adds the results to the
// basis.
#include <tenon/solve/detail/linear_solver.hpp>
#include <tenon/solve/eigenpairs.hpp>

#include "dense_eigenpairs.hpp"

namespace tenon::detail {
namespace {

Vector product_with(const System& system, const Vector& x) {
  Vector y = system.make("product");
  system.apply(x, y);
  return y;
}

/// Sets S, which has the graph of K, to K + `shift` times a diagonal.
void set_shifted(const DefaultExec& exec, const Matrix& K, double shift,
                 const KernelView<const double>& diagonal, const Matrix& S) {
  Kokkos::deep_copy(exec, S.values, K.values);
  const MatrixRows rows(S);
  launch_for(
      "tenon::eigen::shift", range(exec, diagonal.size()), KOKKOS_LAMBDA(Index row) {
        double added = shift * diagonal(row);
        rows.for_each(row, [&](int column, double& value) {
          if (column != row) return;
          value += added;
          added = 0;
        });
      });
}

class Davidson {
 public:
  Davidson(const Matrix& K, const Matrix& M, int count, const Constraints& constraints,
           const EigenOptions& options)
      : constraints_(constraints),
        options_(options),
        K_(K, constraints),
        M_(M, constraints),
        count_(count) {
    const Scaling stiffness(K_);
    const Scaling mass(M_);
    if (!stiffness.is_symmetric || !mass.is_symmetric)
      fail("eigenpairs: ", mass.is_symmetric ? "K" : "M", " is not symmetric");
    if (stiffness.has_multipliers)
      fail("eigenpairs: the diagonal of K must be positive, so it cannot be a saddle point");
    const Vector masses = M_.quotients(M_.diagonal(), M_.free);
    if (K_.largest(masses) == 0 || K_.dot(masses, mass.multipliers) < 0)
      fail("eigenpairs: the diagonal of M must be positive");
    const auto free = static_cast<int>(K_.dot(K_.free, K_.free));
    if (count < 1 || count > free)
      fail("eigenpairs: the count is ", count,
           "; it must be from 1 to the number of free dofs, which is ", free);
    block_ = std::min(count + std::max(3, count / 4), free);
    rigid_ = FreeMotions(K_, stiffness, Pieces(K_), options.linear.near_null_space, {}).count();
    // The rows' ratios are about the greatest eigenvalue.
    shift_by(1e-8 * free / K_.dot(K_.quotients(masses, stiffness.diagonal), K_.free));
  }

  Eigenpairs run() {
    for (int k = 0; k < block_; ++k) {
      const Vector random = K_.quotients(K_.scrambled(10 + k), K_.free);
      if (!extend(rough_solve(product_with(M_, random)))) extend(random);
    }
    if (std::ssize(basis_) < count_)
      fail("eigenpairs: M has the rank ", basis_.size(), ", so there are not ", count_,
           " eigenpairs");
    block_ = static_cast<int>(basis_.size());
    for (int iteration = 1; iteration <= options_.max_iterations; ++iteration) {
      take_best();
      // A shift that is large beside the eigenvalues would slow the iteration.
      if (block_ > rigid_ && values_[block_ - 1] > 0 && shift_ > values_[block_ - 1] / 10)
        shift_by(values_[block_ - 1] / 1000);
      if (!improve()) return result(iteration);
    }
    throw NotConverged(
        concatenate("eigenpairs: no convergence in ", options_.max_iterations, " iterations"));
  }

 private:
  void shift_by(double shift) {
    shift_ = shift;
    solver_.reset();
    const Matrix& K = std::get<Matrix>(K_.A);
    Matrix S = K;
    S.values = allocate<double*>(K_.exec, "tenon::eigen::shifted", K.nnz());
    set_shifted(K_.exec, K, shift, M_.diagonal(), S);
    solver_.emplace(S, constraints_, options_.linear);
    solver_->take_values();
  }

  Vector rough_solve(const Vector& r) {
    constexpr double reduction = 0.03;
    // Solves that take longer count together, so that they lead to the direct solver.
    constexpr int quick = 15;
    const auto size_of = [&](const Vector& rest) {
      const Vector scaled = K_.spare("scaled");
      K_.scale(solver_->scaling().rows, rest, scaled);
      return K_.norm(scaled);
    };
    Vector x = K_.make("correction");
    const double goal = reduction * size_of(r);
    if (goal == 0) return x;
    Effort effort{.most = options_.linear.max_iterations, .iterations = slow_iterations_};
    solver_->refinement().approach(
        r, x, [&](const Vector& /*x*/, const Vector& rest) { return goal / size_of(rest); },
        effort);
    slow_iterations_ = effort.iterations - slow_iterations_ < quick
                           ? 0
                           : std::min(effort.iterations, effort.most / 4);
    return x;
  }

  /// Adds what is new in `x` to the basis. Returns false if that is only rounding.
  bool extend(const Vector& x) {
    constexpr double least_left = 1e-10;
    const double largest = K_.largest(x);
    if (largest == 0) return false;
    K_.combine(0, x, 1 / largest, x);
    Vector weighted = product_with(M_, x);
    const double first = std::sqrt(K_.dot(x, weighted));
    double length = first;
    // A pass that takes much away leaves rounding along the basis, so another one follows.
    for (double before = HUGE_VAL; length < before / 2 && length > least_left * first;) {
      for (const Vector& other : basis_) K_.combine(-K_.dot(other, weighted), other, 1, x);
      weighted = product_with(M_, x);
      before = std::exchange(length, std::sqrt(K_.dot(x, weighted)));
    }
    if (!(length > least_left * first)) return false;
    K_.combine(0, x, 1 / length, x);
    add_to_basis(x);
    return true;
  }

  void add_to_basis(const Vector& x) {
    basis_.push_back(x);
    const Vector force = product_with(K_, x);
    std::vector<double>& row = projected_.emplace_back();
    for (const Vector& other : basis_) row.push_back(K_.dot(other, force));
  }

  /// Finds the best pairs within the basis. A basis that has grown large shrinks to the better
  /// half.
  void take_best() {
    DenseEigenpairs pairs;
    if constexpr (has_eigensolver) pairs = dense_eigenpairs(projected_);
    const bool shrinks = std::ssize(basis_) > Index{4} * block_;
    values_ = pairs.values;
    vectors_.clear();
    for (int k = 0; k < (shrinks ? 2 : 1) * block_; ++k) {
      const Vector& x = vectors_.emplace_back(K_.make("eigenvector"));
      for (std::size_t j = 0; j < basis_.size(); ++j)
        K_.combine(pairs.vectors[k][j], basis_[j], 1, x);
    }
    if (!shrinks) return;
    basis_.clear();
    projected_.clear();
    for (const Vector& x : vectors_) add_to_basis(x);
  }

  /// The most that the rounding of K's entries can change the eigenvalue of `x` by.
  double rounding_of(const Vector& x) const {
    return unit_rounding * K_.dot(absolute(K_, x), K_.magnitudes(x));
  }

  /// Extends the basis for each pair that is not yet accurate. Returns false once none is left.
  bool improve() {
    // The pairs beyond the count only have to show that no lower one is missing.
    constexpr double for_spare_pairs = 1e-3;
    errors_.resize(block_, HUGE_VAL);
    bool has_grown = false;
    bool has_skipped = false;
    for (int k = 0; k < block_; ++k) {
      const Vector& x = vectors_[k];
      const double rounding = rounding_of(x);
      const double size = std::max(
          k < rigid_ ? std::max(values_[block_ - 1], shift_) : std::abs(values_[k]), rounding);
      const double goal = std::max(k < count_ ? options_.tolerance : for_spare_pairs,
                                   std::pow(4 * rounding / size, 2));
      if (errors_[k] <= goal) {
        has_skipped = true;
        continue;
      }
      const Vector r = product_with(K_, x);
      K_.combine(-values_[k], product_with(M_, x), 1, r);
      const Vector correction = rough_solve(r);
      errors_[k] = std::abs(K_.dot(r, correction)) / size;
      if (errors_[k] > goal) has_grown |= extend(correction);
    }
    // The pairs may have changed places since those were judged, so all are judged again at the
    // end.
    if (!has_grown) errors_.clear();
    return has_grown || has_skipped;
  }

  Eigenpairs result(int iterations) const {
    // Of an eigenvalue. Errors of rounding mostly cancel, so the true one is far less.
    constexpr double most_rounding = 1e-2;
    Eigenpairs pairs{{}, {vectors_.begin(), vectors_.begin() + count_}, iterations};
    for (int k = 0; k < count_; ++k) {
      const double rounding = rounding_of(vectors_[k]);
      if (values_[k] < -rounding / most_rounding)
        fail("eigenpairs: K has the eigenvalue ", values_[k],
             ", and may have no negative one; add a multiple of M to it");
      const bool is_lost = !(rounding <= most_rounding * values_[k]);
      // A free motion that has no mass is no eigenvector, so the value must agree.
      const bool is_rigid =
          k < rigid_ && (is_lost || values_[k] <= 10 * options_.tolerance *
                                                      std::max(values_[block_ - 1], shift_));
      if (is_lost && !is_rigid) {
        const std::string hinge = K_.space() != nullptr ? describe_hinge(*K_.space()) : "";
        throw NotConverged(concatenate(
            "eigenpairs: eigenvalue ", k + 1, " is lost in the rounding of K; ",
            hinge.empty() ? "a part may move with no strain, or be very slender or weakly held"
                          : hinge));
      }
      pairs.values.push_back(is_rigid ? 0 : values_[k]);
    }
    return pairs;
  }

  const Constraints& constraints_;
  const EigenOptions& options_;
  System K_;
  System M_;
  int count_;
  /// The pairs that it works on, and the motions that K does not resist.
  int block_ = 0;
  int rigid_ = 0;
  double shift_ = 0;
  std::optional<LinearSolver> solver_;
  int slow_iterations_ = 0;
  std::vector<Vector> basis_;
  /// The lower triangle of K in that basis.
  std::vector<std::vector<double>> projected_;
  /// By pair. An error is relative, and as last judged.
  std::vector<double> values_;
  std::vector<Vector> vectors_;
  std::vector<double> errors_;
};

void check_pencil(const Matrix& K, const Matrix& M, const Constraints& constraints) {
  if (!has_eigensolver)
    fail("eigenpairs: this build has no eigensolver; configure Tenon with TENON_WITH_EIGEN");
  if (constraints.is_part())
    fail("eigenpairs: the mesh is distributed, and Tenon's own solvers run on one rank");
  const Vector any("tenon::eigen::any", constraints.num_dofs());
  for (const Matrix& A : {K, M}) {
    check_arguments("eigenpairs", A, any, any, constraints);
    if (!std::isfinite(System(A, constraints).largest(A.values)))
      fail("eigenpairs: a matrix has an entry that is not finite");
  }
}

}  // namespace
}  // namespace tenon::detail

namespace tenon {

Eigenpairs lowest_eigenpairs(const Matrix& K, const Matrix& M, int count,
                             const Constraints& constraints, const EigenOptions& options) {
  const detail::ProfilingRegion region("tenon::lowest_eigenpairs");
  detail::check_pencil(K, M, constraints);
  return detail::Davidson(K, M, count, constraints, options).run();
}

Eigenpairs lowest_eigenpairs(const Matrix& K, const Matrix& M, int count,
                             const Constraints& constraints, const LinearConstraints& ties,
                             const EigenOptions& options) {
  detail::check_pencil(K, M, constraints);
  detail::check_system("eigenpairs", ties.num_dofs(), K, {});
  const ReductionPlan plan(ties, K);
  const Matrix reduced[] = {plan.make_matrix(), plan.make_matrix()};
  plan.fill(K, reduced[0]);
  plan.fill(M, reduced[1]);
  Eigenpairs pairs =
      lowest_eigenpairs(reduced[0], reduced[1], count, ties.reduce(constraints), options);
  for (Vector& x : pairs.vectors) {
    const Vector whole("tenon::eigenvector", ties.num_dofs());
    detail::multiply(ties.exec(), 1, ties.prolongation(), x, 0, whole);
    detail::fence(ties.exec(), "tenon::eigen::expand");
    x = whole;
  }
  return pairs;
}

}  // namespace tenon
