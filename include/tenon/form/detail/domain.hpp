// What an integral runs over. An *item* is a cell or one of its facets.
#pragma once

#include <span>
#include <tenon/space/space.hpp>

namespace tenon::detail {

/// A kernel's view of a Subdomain's items from `first` on.
struct Items {
  KernelView<const int> cells = {};
  KernelView<const int> variants = {};
  Index first = 0;

  TENON_INLINE int cell(Index k) const {
    return cells.empty() ? static_cast<int>(first + k) : cells(first + k);
  }
  TENON_INLINE int variant(Index k) const { return variants.empty() ? 0 : variants(first + k); }
};

/// The items in one block of a space's cells.
struct Subdomain {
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
  std::shared_ptr<const Subdomain> outside = {};

  Items items(Index first = 0) const { return {cells, variants, first}; }
  const Subdomain& side(int which) const { return which == 0 ? *this : *outside; }
};

struct Domain {
  /// For cells, one for each block.
  std::vector<Subdomain> subdomains;
  bool on_facets = false;
  std::optional<int> group = std::nullopt;

  bool is_all_cells() const { return !group && !on_facets; }
};

Domain all_cells(const Space& space);

/// A facet is seen from the one cell that it bounds or, inside the body, from the cell that the
/// file's normal points out of. Throws for a group of another dimension, or a facet of no cell.
/// `is_flat` says whether the mesh is 2D with a constant z.
Domain domain_of(const Space& space, const Group& group, bool is_flat);

/// Every facet between two cells, once, or only those of `among`, which are then seen as there.
/// Throws if one of those is on the boundary.
Domain interior_facets(const Space& space, const Domain* among = nullptr);

/// By cell of a block, in the space's order: the number of the first group that has it, or `none`.
Array<int*> first_group(const Space& space, int block, std::span<const Group> groups, int none);

}  // namespace tenon::detail
