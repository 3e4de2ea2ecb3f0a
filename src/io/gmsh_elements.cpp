// Gmsh's element types and the order of their nodes.
#include <algorithm>
#include <map>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/io/detail/gmsh.hpp>

namespace tenon::detail {
namespace {

/// Gmsh lists the vertices, then the nodes of each edge, of each face and of the interior. Within
/// each of those the node nearest its first corner comes first, and so on.
struct GmshShape {
  CellType type;
  /// The element codes from order 1 on.
  std::vector<int> codes;
  /// That of the serendipity element, or 0.
  int serendipity_code;
  /// The corners of each entity, as Tenon numbers the vertices.
  std::vector<std::vector<int>> entities;
};

std::vector<GmshShape> gmsh_shapes() {
  // clang-format off
  return {
      {CellType::line, {1, 8, 26}, 0, {{0}, {1}, {0, 1}}},
      {CellType::triangle, {2, 9, 21}, 0, {{0}, {1}, {2}, {0, 1}, {1, 2}, {2, 0}, {0, 1, 2}}},
      {CellType::quadrilateral, {3, 10, 36}, 16,
       {{0}, {1}, {3}, {2}, {0, 1}, {1, 3}, {3, 2}, {2, 0}, {0, 1, 3, 2}}},
      {CellType::tetrahedron, {4, 11, 29}, 0,
       {{0}, {1}, {2}, {3}, {0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1},
        {0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}},
      {CellType::hexahedron, {5, 12, 92}, 17,
       {{0}, {1}, {3}, {2}, {4}, {5}, {7}, {6},
        {0, 1}, {0, 2}, {0, 4}, {1, 3}, {1, 5}, {3, 2}, {3, 7}, {2, 6}, {4, 5}, {4, 6}, {5, 7}, {7, 6},
        {0, 2, 3, 1}, {0, 1, 5, 4}, {0, 4, 6, 2}, {1, 3, 7, 5}, {3, 2, 6, 7}, {4, 5, 7, 6},
        {0, 1, 3, 2, 4, 5, 7, 6}}},
      {CellType::prism, {6, 13}, 18,
       {{0}, {1}, {2}, {3}, {4}, {5}, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5}, {3, 4}, {3, 5}, {4, 5},
        {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}},
      {CellType::pyramid, {7, 14}, 19,
       {{0}, {1}, {3}, {2}, {4}, {0, 1}, {0, 2}, {0, 4}, {1, 3}, {1, 4}, {3, 2}, {3, 4}, {2, 4}, {0, 2, 3, 1}}},
  };
  // clang-format on
}

/// Up to order 3, an entity holds no node, one node, or one near each corner.
std::vector<int> lattice_nodes(const GmshShape& shape, int order) {
  const auto nodes = lattice(shape.type, order);
  std::vector<int> result;
  for (const auto& corners : shape.entities) {
    for (const int nearest : corners) {
      for (int i = 0; i < static_cast<int>(nodes.size()); ++i) {
        const auto weights = vertex_weights(shape.type, order, nodes[i]);
        const auto weighs = [&](int v) { return weights[v] > 0; };
        const bool inside =
            std::all_of(corners.begin(), corners.end(), weighs) &&
            std::count(weights.begin(), weights.end(), 0) == max_vertices - std::ssize(corners);
        if (inside && weights[nearest] == *std::max_element(weights.begin(), weights.end()) &&
            std::find(result.begin(), result.end(), i) == result.end()) {
          result.push_back(i);
        }
      }
    }
  }
  return result;
}

}  // namespace

const NodeOrder* find_gmsh_element(std::int64_t code) {
  static const auto elements = [] {
    constexpr int point_code = 15;
    std::map<std::int64_t, NodeOrder> all{{point_code, {CellType::point, 1, {0}}}};
    for (const GmshShape& shape : gmsh_shapes()) {
      for (int order = 1; order <= std::ssize(shape.codes); ++order) {
        all.emplace(shape.codes[order - 1],
                    NodeOrder{shape.type, order, lattice_nodes(shape, order)});
      }
      if (shape.serendipity_code == 0) continue;
      all[shape.serendipity_code] = all[shape.codes[1]];
      all[shape.serendipity_code].lattice_nodes.resize(serendipity_nodes(shape.type));
    }
    return all;
  }();
  const auto found = elements.find(code);
  return found == elements.end() ? nullptr : &found->second;
}

std::string unsupported_gmsh_element(std::int64_t code) {
  static const std::map<std::int64_t, std::string_view> names{
      {90, "40-node prism"},       {118, "30-node pyramid"},      {20, "9-node triangle"},
      {23, "15-node triangle"},    {27, "5-node line"},           {28, "6-node line"},
      {30, "35-node tetrahedron"}, {37, "25-node quadrilateral"}, {39, "12-node quadrilateral"},
      {93, "125-node hexahedron"}, {99, "32-node hexahedron"},    {137, "16-node tetrahedron"}};
  const auto found = names.find(code);
  return concatenate("element type ", code,
                     found == names.end() ? "" : concatenate(", the ", found->second, ","));
}

}  // namespace tenon::detail
