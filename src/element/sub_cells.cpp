// Reference-cell topology: the vertices, nodes and normals of facets, and how refinement splits.
#include <algorithm>
#include <tenon/element/detail/sub_cells.hpp>

namespace tenon::detail {
namespace {

LatticePoint operator+(const LatticePoint& a, const LatticePoint& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

std::vector<std::vector<int>> facet_vertices(CellType type) {
  switch (type) {
    case CellType::line:
      return {{1}, {0}};
    case CellType::triangle:
      return {{1, 2}, {0, 2}, {0, 1}};
    case CellType::quadrilateral:
      return {{0, 2}, {1, 3}, {0, 1}, {2, 3}};
    case CellType::tetrahedron:
      return {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    case CellType::hexahedron:
      return {{0, 2, 4, 6}, {1, 3, 5, 7}, {0, 1, 4, 5}, {2, 3, 6, 7}, {0, 1, 2, 3}, {4, 5, 6, 7}};
    case CellType::prism:
      return {{0, 1, 2}, {3, 4, 5}, {0, 1, 3, 4}, {0, 2, 3, 5}, {1, 2, 4, 5}};
    case CellType::pyramid:
      return {{0, 1, 4}, {0, 2, 4}, {1, 3, 4}, {2, 3, 4}, {0, 1, 2, 3}};
    default:
      return {};
  }
}

/// The facets of a cell whose vertices are `cell`'s.
std::vector<SubCell> facets_of(const SubCell& cell) {
  constexpr std::array by_size{CellType::point, CellType::line, CellType::triangle,
                               CellType::quadrilateral};
  std::vector<SubCell> result;
  for (const auto& vertices : facet_vertices(cell.type)) {
    result.push_back({by_size.at(vertices.size() - 1), {}});
    for (const int v : vertices) result.back().vertices.push_back(cell.vertices[v]);
  }
  return result;
}

}  // namespace

std::vector<SubCell> facets(CellType type) { return facets_of({type, lattice(type, 1)}); }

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
  if (type == CellType::prism) {
    for (const int z : {0, 1}) {
      result.push_back(
          {type, {{1, 1, z}, {0, 1, z}, {1, 0, z}, {1, 1, z + 1}, {0, 1, z + 1}, {1, 0, z + 1}}});
    }
  }
  if (type == CellType::pyramid) {
    result.push_back({type, {mid(0, 4), mid(2, 4), mid(1, 4), mid(3, 4), mid(0, 3)}});
    for (const auto& [a, b] : {std::pair(0, 1), std::pair(1, 3), std::pair(3, 2), std::pair(2, 0)})
      result.push_back({CellType::tetrahedron, {mid(a, b), mid(0, 3), mid(a, 4), mid(b, 4)}});
  }
  return result;
}

std::vector<SubCell> entities(CellType type, int dim) {
  if (dim == dimension(type)) return {{type, lattice(type, 1)}};
  std::vector<SubCell> result;
  for (const SubCell& parent : entities(type, dim + 1)) {
    for (const SubCell& own : facets_of(parent)) {
      if (std::none_of(result.begin(), result.end(), [&](const SubCell& earlier) {
            return vertex_bits(type, earlier) == vertex_bits(type, own);
          })) {
        result.push_back(own);
      }
    }
  }
  return result;
}

std::vector<SubCell> orderings(const SubCell& entity) {
  std::vector<SubCell> result;
  std::vector<LatticePoint> v = entity.vertices;
  do {
    if (!is_cube(entity.type) || v[0] + v[3] == v[1] + v[2]) result.push_back({entity.type, v});
    std::next_permutation(v.begin(), v.end());
  } while (v != entity.vertices);
  return result;
}

std::vector<std::vector<SubCell>> by_type(const std::vector<SubCell>& parts) {
  std::vector<std::vector<SubCell>> runs;
  for (const SubCell& part : parts) {
    if (runs.empty() || runs.back().front().type != part.type) runs.emplace_back();
    runs.back().push_back(part);
  }
  return runs;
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

std::vector<int> facet_nodes(CellType type, const SubCell& facet, int order, int cell_nodes) {
  std::vector<int> nodes = nodes_in_cell(type, facet, 1, order);
  std::erase_if(nodes, [&](int node) { return node >= cell_nodes; });
  return nodes;
}

unsigned vertex_bits(CellType type, const SubCell& entity) {
  const auto vertices = lattice(type, 1);
  unsigned bits = 0;
  for (const LatticePoint& vertex : entity.vertices) bits |= 1U << lattice_index(vertices, vertex);
  return bits;
}

Position axis_of(const SubCell& entity, int axis) {
  LatticePoint end{};
  end[axis] = 1;
  const LatticePoint& to = entity.vertices[lattice_index(lattice(entity.type, 1), end)];
  Position along{};
  for (int k = 0; k < 3; ++k) along[k] = to[k] - entity.vertices[0][k];
  return along;
}

Position in_cell(const SubCell& entity, const Position& point) {
  Position result{};
  for (int k = 0; k < 3; ++k) result[k] = entity.vertices[0][k];
  for (int a = 0; a < dimension(entity.type); ++a) {
    const Position along = axis_of(entity, a);
    for (int k = 0; k < 3; ++k) result[k] += point[a] * along[k];
  }
  return result;
}

Position outward_normal(CellType type, const SubCell& facet) {
  const int dim = dimension(facet.type);
  const Position first = dim > 0 ? axis_of(facet, 0) : Position{0, 1, 0};
  const Position second = dim > 1 ? axis_of(facet, 1) : Position{0, 0, 1};
  const Position centre = centre_of(type);
  Position normal{};
  double outward = 0;
  for (int k = 0; k < 3; ++k) {
    normal[k] = first[(k + 1) % 3] * second[(k + 2) % 3] - first[(k + 2) % 3] * second[(k + 1) % 3];
    outward += normal[k] * (facet.vertices[0][k] - centre[k]);
  }
  for (double& part : normal) part = outward > 0 ? part : 0 - part;
  return normal;
}

}  // namespace tenon::detail
