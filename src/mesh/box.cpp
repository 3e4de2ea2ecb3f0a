// Generates a structured mesh of the unit interval, square or cube, with a group for each side.
#include <algorithm>
#include <limits>
#include <numeric>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/mesh/detail/mesh_data.hpp>

namespace tenon::detail {
namespace {

using Corners = std::vector<LatticePoint>;

/// The cells of one square or cube. Simplices follow the paths along its edges from the lowest
/// corner to the highest, so neighbouring cubes match.
std::vector<Corners> cells_of_cube(CellType type) {
  if (is_cube(type)) return {lattice(type, 1)};
  if (type == CellType::prism) {
    std::vector<Corners> prisms = cells_of_cube(CellType::triangle);
    for (Corners& prism : prisms) {
      for (int v = 0; v < 3; ++v) prism.push_back({prism[v][0], prism[v][1], 1});
    }
    return prisms;
  }
  std::vector<int> axes(dimension(type));
  std::iota(axes.begin(), axes.end(), 0);
  std::vector<Corners> cells;
  do {
    Corners path{{0, 0, 0}};
    for (const int axis : axes) {
      path.push_back(path.back());
      path.back()[axis] = 1;
    }
    cells.push_back(path);
  } while (std::next_permutation(axes.begin(), axes.end()));
  return cells;
}

/// The facets of those cells that lie on one side of the cube.
std::pair<CellType, std::vector<Corners>> facets_on_side(CellType type, int side) {
  std::pair<CellType, std::vector<Corners>> result;
  for (Corners cell : cells_of_cube(type)) {
    std::erase_if(cell, [&](const auto& corner) { return corner[side / 2] != side % 2; });
    for (const auto& alike : by_type(facets(type))) {
      if (cell.size() != alike.front().vertices.size()) continue;
      result.first = alike.front().type;
      result.second.push_back(cell);
    }
  }
  return result;
}

/// Calls `visit` for each point of [begin, end), x fastest.
template <class Visit>
void for_each_point(const LatticePoint& begin, const LatticePoint& end, const Visit& visit) {
  for (int z = begin[2]; z < end[2]; ++z) {
    for (int y = begin[1]; y < end[1]; ++y) {
      for (int x = begin[0]; x < end[0]; ++x) visit(x, y, z);
    }
  }
}

/// One copy of `pattern` in each cube of [begin, end).
ElementList tiling(CellType type, const std::vector<Corners>& pattern, int n,
                   const LatticePoint& begin, const LatticePoint& end) {
  ElementList list{type, 1, {}, {}};
  for_each_point(begin, end, [&](int x, int y, int z) {
    for (const Corners& element : pattern) {
      for (const auto& [dx, dy, dz] : element) {
        list.nodes.push_back(x + dx + (n + 1) * (y + dy + (n + 1) * (z + dz)));
      }
      list.numbers.push_back(static_cast<std::int64_t>(list.numbers.size()) + 1);
    }
  });
  return list;
}

}  // namespace

MeshData box_data(CellType type, int n) {
  const int dim = dimension(type);
  if (dim == 0 || type == CellType::pyramid) fail("a box cannot be made of ", name(type), "s");
  if (n < 1) fail("a box needs at least 1 cell a side, not ", n);
  const auto pattern = cells_of_cube(type);
  const LatticePoint cubes{n, dim > 1 ? n : 1, dim == 3 ? n : 1};
  constexpr int limit = std::numeric_limits<int>::max() - 1;
  if (1.0 * n * cubes[1] * cubes[2] * static_cast<double>(pattern.size()) * num_vertices(type) >
      limit) {
    fail("a box with ", n, " cells a side is too large: its cells would list more than ", limit,
         " nodes");
  }

  MeshData data;
  data.source = "box";
  const double steps = n;
  for_each_point({}, {n + 1, dim > 1 ? n + 1 : 1, dim == 3 ? n + 1 : 1}, [&](int x, int y, int z) {
    data.coordinates.insert(data.coordinates.end(), {x / steps, y / steps, z / steps});
  });
  data.cells.push_back(tiling(type, pattern, n, {}, cubes));
  for (int side = 0; side < 2 * dim; ++side) {
    LatticePoint begin{};
    LatticePoint end = cubes;
    begin[side / 2] = side % 2 == 0 ? 0 : n - 1;
    end[side / 2] = begin[side / 2] + 1;
    const auto [facet_type, on_side] = facets_on_side(type, side);
    data.groups.push_back({concatenate("xyz"[side / 2], side % 2 == 0 ? "min" : "max"),
                           side + 1,
                           dim - 1,
                           {},
                           {tiling(facet_type, on_side, n, begin, end)}});
  }
  return data;
}

}  // namespace tenon::detail
