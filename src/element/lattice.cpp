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

LatticePoint operator+(const LatticePoint& a, const LatticePoint& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

}  // namespace

std::array<int, max_vertices> vertex_weights(CellType type, int order, const LatticePoint& point) {
  std::array<int, max_vertices> weights{};
  if (is_simplex(type)) {
    weights[0] = (order - point[0] - point[1] - point[2]) * order * order;
    for (int k = 0; k < 3; ++k) weights[1 + k] = point[k] * order * order;
    return weights;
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
        if (!is_simplex(type) || x + y + z <= order) nodes.push_back({x, y, z});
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

std::vector<SubCell> facets(CellType type) {
  const auto vertices = lattice(type, 1);
  const int dim = dimension(type);
  std::vector<SubCell> result;
  if (is_simplex(type)) {
    constexpr std::array simplices{CellType::point, CellType::line, CellType::triangle};
    for (int opposite = 0; dim > 0 && opposite <= dim; ++opposite) {
      result.push_back({simplices.at(dim - 1), vertices});
      result.back().vertices.erase(result.back().vertices.begin() + opposite);
    }
    return result;
  }
  for (int side = 0; side < 2 * dim; ++side) {
    result.push_back({dim == 3 ? CellType::quadrilateral : CellType::line, vertices});
    std::erase_if(result.back().vertices, [&](const auto& v) { return v[side / 2] != side % 2; });
  }
  return result;
}

std::vector<SubCell> children(CellType type) {
  const auto vertices = lattice(type, 1);
  std::vector<SubCell> result;
  for (const auto& corner : vertices) {
    result.push_back({type, {}});
    for (const auto& vertex : vertices) result.back().vertices.push_back(corner + vertex);
  }
  const auto mid = [&](int a, int b) { return vertices[a] + vertices[b]; };
  if (type == CellType::triangle) result.push_back({type, {mid(1, 2), mid(0, 2), mid(0, 1)}});
  if (type == CellType::tetrahedron) {
    // Bey's vertex order: however often it is repeated, only three shapes arise.
    result.push_back({type, {mid(0, 1), mid(0, 2), mid(0, 3), mid(1, 3)}});
    result.push_back({type, {mid(0, 1), mid(0, 2), mid(1, 2), mid(1, 3)}});
    result.push_back({type, {mid(0, 2), mid(0, 3), mid(1, 3), mid(2, 3)}});
    result.push_back({type, {mid(0, 2), mid(1, 2), mid(1, 3), mid(2, 3)}});
  }
  return result;
}

std::vector<int> nodes_in_cell(CellType type, const SubCell& part, int vertex_order, int order) {
  const auto cell_nodes = lattice(type, order * vertex_order);
  std::vector<int> indices;
  for (const auto& node : lattice(part.type, order)) {
    const auto weights = vertex_weights(part.type, order, node);
    LatticePoint point{};
    for (int k = 0; k < 3; ++k) {
      for (int v = 0; v < num_vertices(part.type); ++v)
        point[k] += weights[v] * part.vertices[v][k];
      point[k] /= order * order;
    }
    indices.push_back(lattice_index(cell_nodes, point));
  }
  return indices;
}

}  // namespace tenon::detail
