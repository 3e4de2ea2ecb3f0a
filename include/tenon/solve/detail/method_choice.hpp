// Which built-in solver runs, and when it gives way to another. Every choice follows from the
// matrix and from counts of iterations, never from a clock, so that each run makes the same ones.
#pragma once

#include <tenon/solve/detail/direct.hpp>
#include <tenon/solve/detail/iteration.hpp>
#include <tenon/solve/detail/multigrid.hpp>

namespace tenon::detail {

/// An Iteration that keeps its preconditioners. It makes each when it is first needed.
class MethodChoice {
 public:
  /// Throws an Error for options that do not fit the system. If the system is the transpose of
  /// that of `original`, the two share their factors.
  MethodChoice(const System& system, SolveOptions options, MethodChoice* original = nullptr);

  /// Call it first, and whenever the matrix has new values. `scaling` must last until the next
  /// call.
  void take_values(const Scaling& scaling);

  bool operator()(const Vector& b, const Vector& x, const Judge& judge, Effort& effort);

  /// As in a SolveResult.
  std::string name() const;
  /// Whether a smaller residual means a smaller error, in all of the solution's modes alike.
  bool has_multigrid() const { return stage_ == Stage::multigrid; }

 private:
  /// In the order in which they are tried, unless a system starts with a later one.
  enum class Stage { multigrid, simple, direct, searching_pivots };

  bool is_direct() const { return stage_ >= Stage::direct; }
  bool suits_multigrid() const;
  bool may_factor() const;
  void choose_first_stage();
  void enter(Stage stage);
  void notice_free_dofs();
  double shift() const;
  /// Whether the factors fit in the memory that is allowed. The first call orders the dofs.
  bool factors_fit();
  const DirectSolver& factors(bool searches_pivots, double shift);
  Precondition make_precondition();
  bool run(const Vector& b, const Vector& x, const Judge& judge, Effort& effort);
  /// After a breakdown, and after some iterations. Both return whether they have changed the
  /// method.
  bool recover(bool is_indefinite);
  bool switch_if_slow(int iterations, int most);
  std::string advice() const;

  const System& system_;
  SolveOptions options_;
  MethodChoice& owner_of_factors_;
  const Scaling* scaling_ = nullptr;
  std::optional<std::uint64_t> free_dofs_;

  Stage stage_ = Stage::multigrid;
  Method method_ = Method::automatic;
  /// Empty until the stage has its first task.
  Precondition precondition_;
  /// Counts the changes of method. A solve within a judge may make one under the solve outside.
  int changes_ = 0;
  int new_starts_ = 0;
  bool has_tried_simple_ = false;

  std::shared_ptr<Multigrid> multigrid_;
  /// Whether its aggregates were made for earlier values.
  bool has_old_aggregates_ = false;
  std::shared_ptr<DirectSolver> direct_;
  /// If its factors are of the present values: whether they have searched for pivots.
  std::optional<bool> factored_;
};

}  // namespace tenon::detail
