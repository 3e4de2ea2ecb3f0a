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
  /// Which of a Rule's sets of points the item takes: for a facet, its number among those of
  /// its type in the cell. On the outside each facet has one for each of its orderings.
  Array<int*> variants = {};
  /// The items' type, if they are facets.
  std::optional<CellType> facet = std::nullopt;
  bool is_outside = false;
  /// For interior facets: the same ones, as the cells beyond them see them.
  std::shared_ptr<const Piece> outside = {};

  const Piece& side(int which) const { return which == 0 ? *this : *outside; }
};

/// A kernel's view of a Piece's items from `first` on.
class Items {
 public:
  Items() = default;
  Items(const Piece& piece, Index first)
      : cells_(piece.cells), variants_(piece.variants), first_(first) {}

  TENON_INLINE int cell(Index item) const {
    return cells_.empty() ? static_cast<int>(first_ + item) : cells_(first_ + item);
  }
  TENON_INLINE int variant(Index item) const {
    return variants_.empty() ? 0 : variants_(first_ + item);
  }

 private:
  KernelView<const int> cells_;
  KernelView<const int> variants_;
  Index first_ = 0;
};

struct Domain {
  /// For cells, one for each block.
  std::vector<Piece> pieces;
  bool on_facets = false;
  std::optional<int> group = std::nullopt;

  bool is_all_cells() const { return !group && !on_facets; }
};

Domain all_cells(const Space& space);

/// A facet is seen from the one cell that it bounds or, inside the body, from the cell that the
/// file's normal points out of. Throws for a group of another dimension, or a facet of no cell.
Domain domain_of(const Space& space, const Group& group);

/// Every facet between two cells, once, or only those of `among`, which are then seen as there.
/// Throws if one of those is on the boundary.
Domain interior_facets(const Space& space, const Domain* among = nullptr);

/// By cell of one block, in the space's order: the number of its first group, or 0.
Array<int*> first_groups(const Space& space, int block);

}  // namespace tenon::detail
