// A mesh on the host, as readers and generators produce it.
#pragma once

#include <cstdint>
#include <string>
#include <tenon/element/cell_type.hpp>
#include <tenon/mesh/input_deck.hpp>
#include <vector>

namespace tenon::detail {

struct ElementList {
  CellType type = CellType::point;
  int order = 1;
  /// (element, node), in the order of `lattice(type, order)`. A serendipity element has only the
  /// first.
  std::vector<int> nodes;
  /// The source's own number for each element.
  std::vector<std::int64_t> numbers;
};

struct GroupData {
  std::string name;
  int number = 0;
  int dim = 0;
  /// For a group of cells: its members in each list of cells.
  std::vector<std::vector<int>> cells;
  /// For a group of lower dimension: its elements.
  std::vector<ElementList> elements;
  bool is_node_set = false;
  bool defers_to_facets = false;
};

/// Straight facets, and those that a periodic link maps them to, vertex by vertex.
struct SeamData {
  ElementList facets;
  ElementList images;
};

struct MeshData {
  /// What messages call this mesh.
  std::string source;
  /// (node, 3).
  std::vector<double> coordinates;
  std::vector<ElementList> cells;
  std::vector<GroupData> groups;
  std::vector<SeamData> links = {};
  /// Whether the links are in force from the start.
  bool is_periodic = false;
  std::optional<InputDeck> deck = {};
};

/// The unit interval, square or cube with n cells a side.
MeshData box_data(CellType type, int n);

}  // namespace tenon::detail
