// A matrix on its free dofs, and what the solvers do with it.
#pragma once

#include <tenon/parallel/detail/ranks.hpp>
#include <tenon/solve/solve.hpp>

namespace tenon::detail {

/// Kokkos Kernels' routines, on one instance. Every vector that a solver holds is 0 at the fixed
/// dofs.
struct System {
  DefaultExec exec;
  Operator A;
  DofLayout layout;
  /// 1 at the free dofs and 0 at the fixed ones.
  Vector free;
  /// If the dofs have places.
  const Dirichlet* on_space;
  /// Whether the dofs are one rank's share of more.
  bool is_part;

  System(Operator matrix, const Constraints& constraints, const Dirichlet* dirichlet);

  Vector make(const std::string& label) const;
  /// y = a A x + b y, on all rows.
  void multiply(double a, const Vector& x, double b, const Vector& y) const;
  /// y = A x on the free rows, and 0 on the others.
  void apply(const Vector& x, const Vector& y) const;
  /// y = a x + b y
  void combine(double a, const Vector& x, double b, const Vector& y) const;
  /// y(i) = d(i) x(i). `y` may be `x`.
  void scale(const Vector& d, const Vector& x, const Vector& y) const;
  double dot(const Vector& x, const Vector& y) const;
  double norm(const Vector& x) const { return std::sqrt(dot(x, x)); }
  /// |A| |x| on the free rows: the size of the terms whose rounding A x carries. A
  /// MatrixFree gives only the terms of its diagonal blocks.
  Vector magnitudes(const Vector& x) const;
  /// Of a MatrixFree, computed on first use.
  const Array<double**>& diagonal_blocks() const;

 private:
  /// Only for a MatrixFree.
  Vector product_;
  mutable Array<double**> blocks_;
};

/// Throws unless A is square, and it and the vectors have `size` rows.
void check_operator(const char* caller, int size, const Operator& A,
                    std::initializer_list<Vector> vectors);

/// z = M⁻¹ r
using Precondition = std::function<void(const Vector& r, const Vector& z)>;

/// Throws NotConverged for a diagonal entry or block that has no inverse.
Precondition make_preconditioner(const System& system, Preconditioner kind);

/// Whether a free row of a Matrix has 0 on its diagonal.
bool has_zero_diagonal(const System& system);

/// Jacobi's, with a positive diagonal. Where the matrix has 0 there, it is that of the Schur
/// complement.
Precondition saddle_preconditioner(const System& system);

/// What conjugate gradients throw for a matrix that is not positive definite.
class Indefinite : public NotConverged {
 public:
  using NotConverged::NotConverged;
};

/// These solve A x = b for an `x` that starts as 0, and a `b` of norm 1.
SolveResult conjugate_gradient(const System& system, const Precondition& precondition,
                               const Vector& b, const Vector& x, const SolveOptions& options);
SolveResult minres(const System& system, const Precondition& precondition, const Vector& b,
                   const Vector& x, const SolveOptions& options);
SolveResult gmres(const System& system, const Precondition& precondition, const Vector& b,
                  const Vector& x, const SolveOptions& options);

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

/// Throws NotConverged if a connected piece of the free dofs has a `load`, and a rigid motion that
/// A does not resist.
void require_support(const System& system, const Vector& load, const SharedDofs* shared = nullptr);

enum class Support { check, known };

/// Solves A u = b on the free dofs. `u` holds the values of the fixed ones, and is spoiled by a
/// throw.
SolveResult solve_free(const System& system, const Vector& b, const Vector& u,
                       const SolveOptions& options, Support support);

/// Gives the fixed dofs their values.
void set_fixed(const Constraints& constraints, const Vector& u);

}  // namespace tenon::detail
