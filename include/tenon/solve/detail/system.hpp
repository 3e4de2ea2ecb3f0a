// A matrix on its free dofs, and the vector operations that the solvers are made of.
#pragma once

#include <tenon/parallel/detail/row_lanes.hpp>
#include <tenon/parallel/ranks.hpp>
#include <tenon/solve/detail/ordered_sums.hpp>
#include <tenon/solve/solve.hpp>
#include <tenon/sparse/detail/matrix_rows.hpp>

namespace tenon::detail {

/// A system's dofs as copies of those of several ranks. All arrays are by local dof.
struct SharedDofs {
  using Values = std::vector<double>;

  Ranks ranks;
  Values numbers;
  /// 1 at one copy of each dof, and 0 at the others.
  Values counted;
  /// The least value of all copies.
  std::function<Values(const Values&)> lowest;
  /// From a product with this rank's matrix to that with the whole.
  std::function<Values(const Values&)> complete;
};

class FreeMotions;

/// All operations run on one instance, and give the same bits for any number of threads. With
/// shared dofs, every copy of a dof holds its whole value, and all ranks make each call together.
struct System {
  DefaultExec exec;
  Operator A;
  ConstraintsData origin;
  DofLayout layout;
  /// 1 at the free dofs and 0 at the fixed ones.
  Vector free;
  const SharedDofs* shared = nullptr;

  /// If set, products and residuals lose their net force along these.
  std::shared_ptr<const FreeMotions> motions;

  System(Operator matrix, const Constraints& constraints);

  /// Sets `free` again.
  void mark_free(const Constraints& constraints) const;
  /// That of the dofs, if they are all of one. Otherwise null.
  const Space* space() const {
    return origin.fields.size() == 1 && !origin.ties ? origin.fields[0].get() : nullptr;
  }
  /// The layout of the dofs together with those that linear constraints have removed.
  DofLayout with_tied() const { return origin.ties ? origin.with_tied : layout; }
  /// By dof: its number among those. It is empty if none are removed.
  Constraints::Dofs untied() const {
    return origin.ties ? origin.ties->free_dofs() : Constraints::Dofs();
  }

  Ranks ranks() const { return shared != nullptr ? shared->ranks : Ranks(); }
  /// Its entries are not set. It may be one that an earlier call gave, and nobody holds any more.
  Vector spare(const std::string& label) const;
  /// Zeros.
  Vector make(const std::string& label) const;
  Vector copy(const std::string& label, const Vector& x) const;
  /// Turns what this rank's rows have given into the sums over all ranks.
  void complete(const Vector& x) const;
  /// y = a A x + b y, on all rows of this rank's own matrix.
  void multiply(double a, const Vector& x, double b, const Vector& y) const;
  /// y = A x on the free rows, and 0 on the others.
  void apply(const Vector& x, const Vector& y) const;
  /// b − A x on the free rows, and 0 on the others.
  Vector residual(const Vector& b, const Vector& x) const;
  /// The same, with its net force along the `motions`.
  Vector whole_residual(const Vector& b, const Vector& x) const;
  /// y = a x + b y
  void combine(double a, const Vector& x, double b, const Vector& y) const;
  /// x + y
  Vector sum(const Vector& x, const Vector& y) const;
  /// y(i) = d(i) x(i). `y` may be `x`.
  void scale(const Vector& d, const Vector& x, const Vector& y) const;
  /// x(i) / d(i) on the free rows where x is not 0, and 0 on the others.
  Vector quotients(const Vector& x, const Vector& d) const;
  /// `x`, but 0 at all but one copy of each shared dof.
  Vector counted_once(const Vector& x) const;
  double dot(const Vector& x, const Vector& y) const;
  /// The greatest |x(i)|. A NaN counts as infinite.
  double largest(const Vector& x) const;
  double largest_quotient(const Vector& x, const Vector& d) const {
    return largest(quotients(x, d));
  }
  /// The 2-norm, of entries whose squares may be out of range.
  double norm(const Vector& x) const;
  /// |A| |x| on the free rows: the size of the terms whose rounding A x carries. A
  /// MatrixFree gives only the terms of its diagonal blocks.
  Vector magnitudes(const Vector& x) const;
  Vector diagonal() const;
  /// Of a MatrixFree, computed on first use after `forget_values`.
  const Array<double**>& diagonal_blocks() const;
  void forget_values() const { blocks_ = {}; }
  /// Numbers from −½ to ½ with no pattern, which depend only on the seed and the dof.
  Vector scrambled(int seed) const;

 private:
  /// Only for a MatrixFree.
  Vector product_;
  mutable Array<double**> blocks_;
  mutable std::vector<Vector> vectors_;
};

/// The vector of `entry(dof)`, which is a device function.
template <class Entry>
Vector tabulate(const System& system, const std::string& label, const Entry& entry) {
  Vector array = system.spare(label);
  const KernelView values = array;
  launch_for(
      "tenon::solve::" + label, range(system.exec, values.size()),
      KOKKOS_LAMBDA(Index i) { values(i) = entry(i); });
  fence(system.exec, "tenon::solve::tabulate");  // What `entry` reads may be freed next.
  return array;
}

/// The vector of each row's sum of `term(row, column, value)`, for a system that has a Matrix.
template <class Term>
Vector sum_rows(const System& system, const std::string& label, const Term& term) {
  Vector array = system.spare(label);
  const KernelView sums = array;
  const MatrixRows A(std::get<Matrix>(system.A));
  for_each_row(
      "tenon::solve::" + label, system.exec, sums.size(), A.values.size(),
      KOKKOS_LAMBDA(Index row, const RowLanes& lanes) {
        const Index first = A.row_map(row);
        const double sum = lanes.sum(static_cast<int>(A.row_map(row + 1) - first), [&](Index k) {
          return term(row, A.columns(first + k), A.values(first + k));
        });
        lanes.once([&] { sums(row) = sum; });
      });
  fence(system.exec, "tenon::solve::sum_rows");
  system.complete(array);
  return array;
}

/// A Nédélec field with no mass has its curl, and any gradient besides.
inline bool has_gauge(const System& system) {
  return system.space() != nullptr && system.space()->element().family == Family::nedelec;
}

/// Throws unless A is square, and it and the vectors have `size` rows.
void check_operator(const char* caller, int size, const Operator& A,
                    std::initializer_list<Vector> vectors);

/// Throws unless the arguments of a solve have one size and, where they know theirs, one space.
void check_arguments(const char* caller, const Operator& A, const DofValues& b, const DofValues& u,
                     const Constraints& constraints);

/// Gives the fixed dofs their values, or else 0.
void set_fixed(const Constraints& constraints, const Vector& u, bool to_zero = false);

/// 1 where |x| is above `part` of the bound, and else 0.
Vector where_above(const System& system, const KernelView<const double>& x, double part,
                   const KernelView<const double>& bound);

/// y = a A x + b y
void multiply(const DefaultExec& exec, double a, const Matrix& A, const Vector& x, double b,
              const Vector& y);

}  // namespace tenon::detail
