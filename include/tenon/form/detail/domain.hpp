// What an integral runs over. An *item* is a cell or one of its facets.
#pragma once

#include <tenon/space/space.hpp>

namespace tenon::detail {

/// The items in one block of a space's cells.
struct Piece {
  int block = 0;
  Index size = 0;
  /// By item. Without cells, item i is cell i; without variants, each has variant 0.
  Array<int*> cells = {};
  /// Which of a Rule's sets of points the item takes: for a facet, its number in the cell.
  Array<int*> variants = {};
};

/// A kernel's view of a Piece's items from `first` on.
class Items {
 public:
  Items() = default;
  Items(const Piece& piece, Index first)
      : cells_(piece.cells), variants_(piece.variants), first_(first) {}

  KOKKOS_FORCEINLINE_FUNCTION int cell(Index item) const {
    return cells_.empty() ? static_cast<int>(first_ + item) : cells_(first_ + item);
  }
  KOKKOS_FORCEINLINE_FUNCTION int variant(Index item) const {
    return variants_.empty() ? 0 : variants_(first_ + item);
  }

 private:
  KernelView<const int> cells_;
  KernelView<const int> variants_;
  Index first_ = 0;
};

struct Domain {
  /// One for each block.
  std::vector<Piece> pieces;
  bool on_facets = false;
  std::optional<int> group = std::nullopt;
};

Domain all_cells(const Space& space);

/// A facet is seen from the one cell that it bounds or, inside the body, from the cell that the
/// file's normal points out of. Throws for a group of another dimension, or a facet of no cell.
Domain domain_of(const Space& space, const Group& group);

/// From the space's dofs to those of each item's cell.
ElementRestriction<> restriction_to(const Space& space, const Domain& domain);

/// For each block, by cell in the space's order: the number of its first group, or 0.
std::vector<Array<int*>> first_groups(const Space& space);

}  // namespace tenon::detail
