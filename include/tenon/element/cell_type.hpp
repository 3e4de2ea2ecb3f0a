// The reference cells, from point to pyramid: their names, dimensions and vertex order.
#pragma once

#include <array>
#include <string_view>

namespace tenon {

/// A place in space or in a reference cell. Unused coordinates are 0.
using Position = std::array<double, 3>;

/// The reference cells are the unit simplices and cubes. A simplex's vertices are the origin, then
/// the ends of the axes. Bit k of a square's or cube's vertex number is its coordinate k. A prism
/// is the triangle at z = 0 and then at z = 1, and a pyramid the square and then (0, 0, 1).
enum class CellType {
  point,
  line,
  triangle,
  quadrilateral,
  tetrahedron,
  hexahedron,
  prism,
  pyramid
};

namespace detail {

struct CellFacts {
  std::string_view name;
  int dimension;
  int vertices;
};

inline constexpr std::array<CellFacts, 8> cell_facts{{{"point", 0, 1},
                                                      {"line", 1, 2},
                                                      {"triangle", 2, 3},
                                                      {"quadrilateral", 2, 4},
                                                      {"tetrahedron", 3, 4},
                                                      {"hexahedron", 3, 8},
                                                      {"prism", 3, 6},
                                                      {"pyramid", 3, 5}}};

inline constexpr int max_vertices = 8;
/// Of a space.
inline constexpr int max_order = 4;
inline constexpr int max_pyramid_order = 2;

}  // namespace detail

constexpr std::string_view name(CellType type) {
  return detail::cell_facts.at(static_cast<std::size_t>(type)).name;
}

constexpr int dimension(CellType type) {
  return detail::cell_facts.at(static_cast<std::size_t>(type)).dimension;
}

constexpr int num_vertices(CellType type) {
  return detail::cell_facts.at(static_cast<std::size_t>(type)).vertices;
}

constexpr bool is_simplex(CellType type) { return num_vertices(type) == dimension(type) + 1; }

constexpr bool is_cube(CellType type) {
  return type == CellType::quadrilateral || type == CellType::hexahedron;
}

}  // namespace tenon
