// The rigid motions that a matrix does not resist, and how a system is solved in spite of them.
//
// A piece that has one is *loose*. Its load must have no net force along the motion, and its
// solution is chosen to have no part along it.
#pragma once

#include <tenon/solve/detail/pieces.hpp>
#include <tenon/solve/detail/rigid_motions.hpp>
#include <tenon/solve/detail/scaling.hpp>

namespace tenon::detail {

class FreeMotions {
 public:
  /// Looks for them in the span of the rigid motions, or of a `near_null_space` that is not empty,
  /// and then in that of the `others`.
  FreeMotions(const System& system, const Scaling& scaling, const Pieces& pieces,
              const std::vector<Vector>& near_null_space, const std::vector<Motion>& others);

  bool empty() const { return motions_.empty(); }
  /// Over all pieces of this rank.
  int count() const;

  /// Takes the loose pieces on which `loaded` is all 0 out of `system.free`, so that they stay as
  /// they are. If `refuse` is set, such a piece throws NotConverged. Returns whether any loose
  /// piece is left.
  bool set_aside_unloaded(const Vector& loaded, bool refuse) const;

  /// Throws NotConverged unless the net force of the residual `r` is a negligible part of the
  /// `load`, or only rounding in its `terms`.
  void require_balance(const Vector& r, const Vector& load, const Vector& terms) const;

  /// Removes the net force from `r`. Each row gives up a share as large as its diagonal, since that
  /// is where rounding makes such a force.
  void balance(const Vector& r) const;
  /// The transpose: removes the motions from an iterate.
  void hold(const Vector& x) const;
  /// Removes them so that the mean of `x` over each body is 0, and its mean turn too.
  void centre(const Vector& x) const;

 private:
  struct Free {
    /// It is 0 on the pieces that do not have it.
    Vector motion;
    /// The weights times that. They make the motions orthonormal.
    Vector force;
    std::string freedom;
  };

  void search(const std::vector<Motion>& candidates);
  /// By piece: above 0 if `motion`, which stands for `candidate`, pulls on a fixed dof.
  ByPiece pulls_on_supports(const Vector& motion, const Motion& candidate) const;
  /// Adds the part of `motion` that is new to `basis`.
  void extend(std::vector<Free>& basis, const Vector& weights, const Vector& motion,
              const std::string& freedom) const;
  void remove(const std::vector<Free>& basis, const Vector& x) const;
  [[noreturn]] void fail_loose(int piece, const std::string& trouble) const;

  const System& system_;
  Pieces pieces_;
  Vector weights_;
  Vector multipliers_;
  std::vector<Free> motions_;
};

}  // namespace tenon::detail
