// Lists a reference cell's nodes by vertex, edge, face and interior, with their vertex weights.
#include <algorithm>
#include <bit>
#include <tenon/element/detail/lattice.hpp>
#include <utility>

namespace tenon::detail {
namespace {

/// A bit for each vertex of the edge, face or cell in whose interior the point lies.
unsigned support(CellType type, int order, const LatticePoint& point) {
  const auto weights = vertex_weights(type, order, point);
  unsigned bits = 0;
  for (int v = 0; v < max_vertices; ++v) bits |= weights[v] != 0 ? 1U << v : 0;
  return bits;
}

bool holds(CellType type, int order, const LatticePoint& point) {
  const auto [x, y, z] = point;
  if (type == CellType::prism) return x + y <= order;
  if (type == CellType::pyramid) return std::max(x, y) + z <= order;
  return is_cube(type) || x + y + z <= order;
}

}  // namespace

std::array<int, max_vertices> vertex_weights(CellType type, int order, const LatticePoint& point) {
  std::array<int, max_vertices> weights{};
  if (is_simplex(type)) {
    weights[0] = (order - point[0] - point[1] - point[2]) * order * order;
    for (int k = 0; k < 3; ++k) weights[1 + k] = point[k] * order * order;
    return weights;
  }
  const auto [x, y, z] = point;
  if (type == CellType::prism) {
    const std::array across{order - x - y, x, y};
    for (int v = 0; v < 6; ++v) weights[v] = across[v % 3] * (v < 3 ? order - z : z) * order;
    return weights;
  }
  if (type == CellType::pyramid) {
    // The division rounds only inside the cell, where any positive weights will do.
    const int square = order * order;
    const int far = z < order ? square * x * y / (order - z) : 0;
    return {square * (order - x - y - z) + far, square * x - far, square * y - far, far,
            square * z};
  }
  for (int v = 0; v < max_vertices; ++v) {
    weights[v] = 1;
    for (int k = 0; k < 3; ++k) weights[v] *= ((v >> k) & 1) != 0 ? point[k] : order - point[k];
  }
  return weights;
}

std::vector<LatticePoint> lattice(CellType type, int order) {
  const auto last = [&](int axis) { return axis < dimension(type) ? order : 0; };
  std::vector<LatticePoint> nodes;
  for (int z = 0; z <= last(2); ++z) {
    for (int y = 0; y <= last(1); ++y) {
      for (int x = 0; x <= last(0); ++x) {
        if (holds(type, order, {x, y, z})) nodes.push_back({x, y, z});
      }
    }
  }
  const auto entity = [&](const LatticePoint& point) {
    const unsigned bits = support(type, order, point);
    return std::pair(std::popcount(bits), bits);
  };
  std::stable_sort(nodes.begin(), nodes.end(),
                   [&](const auto& a, const auto& b) { return entity(a) < entity(b); });
  return nodes;
}

std::vector<Position> lattice_positions(CellType type, int order) {
  if (order == 0) return {centre_of(type)};
  std::vector<Position> positions;
  const double steps = order;
  for (const auto& [x, y, z] : lattice(type, order)) {
    positions.push_back({x / steps, y / steps, z / steps});
  }
  return positions;
}

int lattice_index(const std::vector<LatticePoint>& nodes, const LatticePoint& point) {
  return static_cast<int>(std::find(nodes.begin(), nodes.end(), point) - nodes.begin());
}

Position centre_of(CellType type) {
  Position centre{};
  for (const LatticePoint& vertex : lattice(type, 1)) {
    for (int k = 0; k < 3; ++k) centre[k] += 1.0 * vertex[k] / num_vertices(type);
  }
  return centre;
}

int serendipity_nodes(CellType type) {
  const auto nodes = lattice(type, 2);
  return static_cast<int>(std::count_if(nodes.begin(), nodes.end(), [&](const LatticePoint& node) {
    return std::popcount(support(type, 2, node)) <= 2;
  }));
}

}  // namespace tenon::detail
