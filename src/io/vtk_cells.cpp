// Translates between VTK's cell type codes and Tenon's cell types and orders, in both directions.
#include <algorithm>
#include <map>
#include <numeric>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/vtk_cells.hpp>

namespace tenon::detail {

std::uint8_t vtk_type(CellType type, int order) {
  constexpr std::array<std::uint8_t, 8> linear{1, 3, 5, 9, 10, 12, 13, 14};
  constexpr std::array<std::uint8_t, 8> curved{1, 68, 69, 70, 71, 72, 73, 27};
  return (order == 1 ? linear : curved).at(static_cast<std::size_t>(type));
}

std::optional<NodeOrder> find_vtk_cell(std::int64_t code, std::int64_t count, bool old) {
  using enum CellType;
  constexpr int pixel = 8;
  constexpr int voxel = 11;
  constexpr int lagrange_hexahedron = 72;
  // A Lagrange cell has any number of nodes.
  static const std::map<std::int64_t, std::pair<CellType, int>> known{
      {1, {point, 1}},
      {3, {line, 2}},
      {5, {triangle, 3}},
      {pixel, {quadrilateral, 4}},
      {9, {quadrilateral, 4}},
      {10, {tetrahedron, 4}},
      {voxel, {hexahedron, 8}},
      {12, {hexahedron, 8}},
      {13, {prism, 6}},
      {14, {pyramid, 5}},
      {21, {line, 3}},
      {22, {triangle, 6}},
      {23, {quadrilateral, 8}},
      {24, {tetrahedron, 10}},
      {25, {hexahedron, 20}},
      {26, {prism, 15}},
      {27, {pyramid, 13}},
      {28, {quadrilateral, 9}},
      {29, {hexahedron, 27}},
      {32, {prism, 18}},
      {68, {line, 0}},
      {69, {triangle, 0}},
      {70, {quadrilateral, 0}},
      {71, {tetrahedron, 0}},
      {lagrange_hexahedron, {hexahedron, 0}},
      {73, {prism, 0}}};
  const auto found = known.find(code);
  if (found == known.end() || (found->second.second != 0 && found->second.second != count))
    return std::nullopt;
  auto order = vtk_order(found->second.first, count);
  // A Lagrange cell with a serendipity cell's count has different orders along its axes.
  if (!order ||
      (found->second.second == 0 && count != std::ssize(vtk_nodes(order->type, order->order))))
    return std::nullopt;
  std::vector<int>& nodes = order->lattice_nodes;
  if (code == pixel || code == voxel) std::iota(nodes.begin(), nodes.end(), 0);
  if (code == lagrange_hexahedron && old) {
    const std::ptrdiff_t each = order->order - 1;
    const auto edge = nodes.begin() + 8 + 10 * each;
    std::swap_ranges(edge, edge + each, edge + each);
  }
  return order;
}

std::string describe_vtk_cell(std::int64_t code) {
  static const std::map<std::int64_t, std::string_view> names{
      {2, "poly-vertex"},         {4, "poly-line"},
      {6, "triangle strip"},      {7, "polygon"},
      {15, "pentagonal prism"},   {16, "hexagonal prism"},
      {34, "7-node triangle"},    {37, "19-node pyramid"},
      {42, "polyhedron"},         {75, "Bézier line"},
      {76, "Bézier triangle"},    {77, "Bézier quadrilateral"},
      {78, "Bézier tetrahedron"}, {79, "Bézier hexahedron"},
      {80, "Bézier wedge"}};
  const auto found = names.find(code);
  return concatenate("type ", code,
                     found == names.end() ? "" : concatenate(", the ", found->second, ","));
}

}  // namespace tenon::detail
