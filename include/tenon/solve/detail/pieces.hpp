// The parts of a system that no entry of its matrix joins.
#pragma once

#include <map>
#include <tenon/solve/detail/system.hpp>

namespace tenon::detail {

/// A number for each piece.
using ByPiece = std::vector<double>;

/// The connected pieces of a system's free dofs, and vectors that are handled on all at once. The
/// pieces on this rank are numbered from 0, in the order of their lowest dofs.
class Pieces {
 public:
  explicit Pieces(const System& system);

  int size() const { return static_cast<int>(lowest_.size()); }
  /// Ascending.
  std::vector<int> dofs(int piece) const;

  /// By dof: the greatest entry of `x` in its piece, over all ranks. A fixed dof keeps its own.
  Vector greatest(const Vector& x) const;

  /// Over all ranks, and summed in a fixed order.
  ByPiece dots(const Vector& x, const Vector& y) const;

  /// By dof: `x` times its piece's factor, and 0 at the fixed dofs.
  Vector times(const ByPiece& factors, const Vector& x) const;

 private:
  /// Gives the pieces that other ranks join the lowest dof of any of them.
  std::map<double, int> join_ranks(const Array<int*>& lowest) const;
  void split_into_runs();

  const System& system_;
  const SharedDofs* shared_;
  /// By dof: its piece, or -1. By piece: its lowest dof.
  Array<int*> of_;
  Array<int*> lowest_;
  /// The free dofs, piece by piece. A *run* is a short range of them within one piece.
  Array<int*> members_;
  Array<int*> run_starts_;
  std::vector<int> piece_of_run_;
  /// Workspace, with an entry for each run.
  Vector sums_;
  /// The pieces that other ranks have too, by their lowest global number.
  std::map<double, int> common_;
};

}  // namespace tenon::detail
