// The sides of elements, as files name them: by vertices that go round, in VTK's numbering.
#pragma once

#include <span>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/element/detail/vtk_nodes.hpp>
#include <unordered_map>

namespace tenon::detail {

/// A facet of one kind of element.
struct CellSide {
  /// In its own lattice's order.
  NodeOrder order;
  /// Those nodes, in the element's lattice.
  std::vector<int> nodes;
};

/// `nodes` is how many the element has.
CellSide side_of(CellType type, int order, int nodes, const SubCell& facet);

/// The facet whose vertices are these `corners` of an element.
SubCell facet_through(CellType type, std::span<const int> corners);

/// The vertices of an edge or a face, ascending, after as many -1 as fill it.
using SideKey = std::array<int, 4>;

SideKey side_key(std::span<const int> vertices);

/// Two lists of one facet's vertices give the same number if they go round it the same way.
int way_round(std::span<const int> vertices);

struct HashOfSideKey {
  std::size_t operator()(const SideKey& key) const noexcept {
    std::size_t hash = 0;
    for (const int vertex : key) hash = hash * 1000003 + static_cast<unsigned>(vertex);
    return hash;
  }
};

template <class Value>
using SideMap = std::unordered_map<SideKey, Value, HashOfSideKey>;

/// Finds the cell that a facet belongs to.
class SideIndex {
 public:
  struct Use {
    int cell;
    int side;
  };

  /// The `vertices` go round with the normal outward. Returns the first use of that side.
  Use add(const Use& use, std::span<const int> vertices);

  /// Of two cells, it takes the one that the facet's normal points out of.
  std::optional<Use> find(std::span<const int> vertices) const;

 private:
  struct Uses {
    Use first;
    int way;
    /// One that goes round the other way.
    std::optional<Use> opposite = {};
  };

  SideMap<Uses> uses_;
};

}  // namespace tenon::detail
