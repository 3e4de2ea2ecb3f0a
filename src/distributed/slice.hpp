// Some of a mesh's cells, with the nodes and the members of groups that go with them. A slice knows
// only global numbers, so that slices can be cut, sent and joined.
#pragma once

#include <optional>
#include <span>
#include <tenon/mesh/detail/part.hpp>

#include "messages.hpp"

namespace tenon::detail {

/// Rows of one length.
struct Table {
  enum Role {
    nodes,     ///< number, the lowest number that seams join it to, and the bits of x, y and z
    cells,     ///< the file's number, the nodes, the place in the whole mesh, and the owner
    members,   ///< the place of one of a group's cells
    elements,  ///< the file's number, and the nodes of one of a group's elements
    spanned,   ///< the same for `Group::spanned`
    seam,      ///< the file's number, a facet's nodes and its image's
  };

  Role role = nodes;
  int group = 0;
  CellType type = CellType::point;
  int order = 0;
  /// The nodes of an element.
  int width = 0;

  static constexpr int node_length = 5;
  int listed_nodes() const { return role == seam ? 2 * width : width; }
  int length() const {
    return role == nodes ? node_length : 1 + listed_nodes() + (role == cells ? 2 : 0);
  }

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer.
  auto operator<=>(const Table&) const = default;
};

using Row = std::span<const std::int64_t>;

inline std::int64_t place_of_cell(Row row) { return row[row.size() - 2]; }
inline int owner_of_cell(Row row) { return static_cast<int>(row.back()); }

struct MeshSlice {
  /// Nodes ascend by number.
  std::map<Table, Words> tables;

  std::vector<Row> rows(const Table& table) const;
  /// With their tables, and counted through all of them.
  std::vector<std::pair<Table, Row>> cells() const;
};

/// Finds a slice's nodes, and the cells around them.
class SliceIndex {
 public:
  explicit SliceIndex(const MeshSlice& slice);

  const std::vector<Row>& nodes() const { return nodes_; }
  /// The place among those of the node with this number.
  int node(std::int64_t number) const;
  /// The cells that have an element's vertices, which start at `row[first]`.
  std::vector<int> holders(const Table& table, Row row, int first = 1) const;

 private:
  Incidence find_incidence(const MeshSlice& slice) const;

  std::vector<Row> nodes_;
  Incidence incidence_;
};

/// A slice for each rank, where `ranks[cell]` lists those that a cell goes to. An element that lies
/// on no cell goes to `loose_rank`, or nowhere.
Messages cut(const MeshSlice& slice, const std::vector<std::vector<int>>& ranks,
             std::optional<int> loose_rank);

/// Adds a slice from `cut`. What both have counts once. Throws an Error if they put one node in two
/// places.
void merge(MeshSlice& slice, const Words& message);

}  // namespace tenon::detail
