#pragma once

#include <map>
#include <tenon/solve/detail/system.hpp>

namespace tenon::detail {

using HostVector = std::vector<double>;

/// The connected pieces of a system's free dofs, and vectors that are handled on all at once. A
/// piece's number is its lowest dof on this rank.
class Pieces {
 public:
  Pieces(const System& system, const SharedDofs* shared);

  int of(int dof) const { return of_[dof]; }

  /// By piece, over all ranks.
  HostVector dots(const HostVector& x, const HostVector& y) const;

  /// Removes from `x` its parts along the orthonormal `basis`, and scales it to length 1. Where
  /// less than `tolerance` times the length of `scale` is left, it becomes 0. Returns each piece's
  /// scaling.
  HostVector orthonormalise(HostVector& x, const std::vector<HostVector>& basis,
                            const HostVector& scale, double tolerance) const;

 private:
  void join_ranks();

  std::vector<int> of_;
  const SharedDofs* shared_;
  /// The pieces that other ranks have too, by their lowest global number.
  std::map<double, int> common_;
};

}  // namespace tenon::detail
