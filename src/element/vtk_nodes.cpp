// Builds the permutation from VTK's node order to Tenon's, for each cell type and order.
#include <algorithm>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/element/detail/vtk_nodes.hpp>

namespace tenon::detail {
namespace {

using Points = std::vector<LatticePoint>;

/// `from`, moved by `steps` of the `order` steps that lead to `to`.
LatticePoint towards(const LatticePoint& from, const LatticePoint& to, int steps, int order) {
  LatticePoint point{};
  for (int k = 0; k < 3; ++k) point[k] = from[k] + (to[k] - from[k]) / order * steps;
  return point;
}

void add_edge(Points& out, const LatticePoint& from, const LatticePoint& to, int order) {
  for (int step = 1; step < order; ++step) out.push_back(towards(from, to, step, order));
}

/// The corners of the simplex that lies one step inside another.
Points inset(const Points& corners, int order) {
  Points inner = corners;
  for (std::size_t v = 0; v < corners.size(); ++v) {
    for (const LatticePoint& other : corners) {
      for (int k = 0; k < 3; ++k) inner[v][k] += (other[k] - corners[v][k]) / order;
    }
  }
  return inner;
}

/// Corners, edges, faces, and then the inside as a smaller simplex.
void add_simplex(Points& out, const Points& corners, int order) {
  constexpr int edges[6][2] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  constexpr int faces[4][3] = {{0, 1, 3}, {2, 3, 1}, {0, 3, 2}, {0, 2, 1}};
  const int count = static_cast<int>(corners.size());
  if (order < 0) return;
  out.insert(out.end(), corners.begin(), order == 0 ? corners.begin() + 1 : corners.end());
  if (order == 0) return;
  for (int e = 0; e < count * (count - 1) / 2; ++e)
    add_edge(out, corners[edges[e][0]], corners[edges[e][1]], order);
  for (int f = 0; f < (count == 4 ? 4 : 0); ++f) {
    add_simplex(out,
                inset({corners[faces[f][0]], corners[faces[f][1]], corners[faces[f][2]]}, order),
                order - 3);
  }
  if (count > 2) add_simplex(out, inset(corners, order), order - count);
}

/// Each part gives, for x, y and z, whether it is at the low end, the high end, or between.
Points cube_points(int dim, int order) {
  const std::vector<std::string_view> square{"000", "100", "110", "010", "-00",
                                             "1-0", "-10", "0-0", "--0"};
  const std::vector<std::string_view> cube{"000", "100", "110", "010", "001", "101", "111",
                                           "011", "-00", "1-0", "-10", "0-0", "-01", "1-1",
                                           "-11", "0-1", "00-", "10-", "11-", "01-", "0--",
                                           "1--", "-0-", "-1-", "--0", "--1", "---"};
  Points out;
  for (const std::string_view part : dim == 2 ? square : cube) {
    const auto first = [&](int k) { return part[k] == '-' ? 1 : part[k] == '1' ? order : 0; };
    const auto last = [&](int k) { return part[k] == '-' ? order - 1 : first(k); };
    for (int z = first(2); z <= last(2); ++z) {
      for (int y = first(1); y <= last(1); ++y) {
        for (int x = first(0); x <= last(0); ++x) out.push_back({x, y, z});
      }
    }
  }
  return out;
}

/// The corners, and then the edges between them.
Points wireframe(const Points& corners, const std::vector<std::pair<int, int>>& edges, int order) {
  Points out = corners;
  for (const auto& [from, to] : edges) add_edge(out, corners[from], corners[to], order);
  return out;
}

Points prism_points(const Points& v, int order) {
  Points out =
      wireframe(v, {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5}}, order);
  const auto add_triangle = [&](int z) {
    for (int y = 1; y < order; ++y) {
      for (int x = 1; x + y < order; ++x) out.push_back({x, y, z});
    }
  };
  add_triangle(0);
  add_triangle(order);
  for (const auto& [from, to] : {std::pair(0, 1), std::pair(1, 2), std::pair(2, 0)}) {
    for (int z = 1; z < order; ++z)
      add_edge(out, {v[from][0], v[from][1], z}, {v[to][0], v[to][1], z}, order);
  }
  for (int z = 1; z < order; ++z) add_triangle(z);
  return out;
}

Points pyramid_points(const Points& v, int order) {
  Points out = wireframe({v[0], v[1], v[3], v[2], v[4]},
                         {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 4}, {1, 4}, {2, 4}, {3, 4}}, order);
  if (order == 2) out.push_back({1, 1, 0});
  return out;
}

}  // namespace

std::vector<int> vtk_nodes(CellType type, int order) {
  const Points own = lattice(type, order);
  const Points corners(own.begin(), own.begin() + num_vertices(type));
  Points points;
  if (is_simplex(type)) {
    add_simplex(points, corners, order);
  } else if (is_cube(type)) {
    points = cube_points(dimension(type), order);
  } else {
    points = (type == CellType::prism ? prism_points : pyramid_points)(corners, order);
  }
  std::vector<int> nodes;
  for (const LatticePoint& point : points) nodes.push_back(lattice_index(own, point));
  return nodes;
}

const std::vector<int>& vtk_corners(CellType type) {
  static const auto all = [] {
    std::array<std::vector<int>, cell_facts.size()> corners;
    for (std::size_t k = 0; k < corners.size(); ++k)
      corners[k] = vtk_nodes(static_cast<CellType>(k), 1);
    return corners;
  }();
  return all[static_cast<std::size_t>(type)];
}

std::optional<NodeOrder> vtk_order(CellType type, std::int64_t count) {
  for (int order = 1; order <= (type == CellType::pyramid ? max_pyramid_order : max_order);
       ++order) {
    std::vector<int> nodes = vtk_nodes(type, order);
    if (order == 2 && count == serendipity_nodes(type)) nodes.resize(count);
    if (std::ssize(nodes) == count) return NodeOrder{type, order, nodes};
  }
  return std::nullopt;
}

}  // namespace tenon::detail
