// Small meshes for tests, and what a space does on them.
#pragma once

#include <gtest/gtest.h>

#include <numeric>
#include <tenon/tenon.hpp>

#include "on_device.hpp"

namespace tenon::test {

inline constexpr std::array cell_types{CellType::triangle, CellType::quadrilateral,
                                       CellType::tetrahedron, CellType::hexahedron};

inline std::string mesh_path(const std::string& name) { return TENON_TEST_MESHES "/" + name; }

/// Straight cells, numbered from 1.
inline detail::MeshData mesh_data(const std::vector<Position>& points, CellType type,
                                  const std::vector<int>& nodes) {
  detail::MeshData data{"test", {}, {{type, 1, nodes, {}}}, {}};
  for (const Position& x : points)
    data.coordinates.insert(data.coordinates.end(), x.begin(), x.end());
  auto& numbers = data.cells[0].numbers;
  numbers.resize(nodes.size() / num_vertices(type));
  std::iota(numbers.begin(), numbers.end(), 1);
  return data;
}

/// A box whose inner vertices are moved, so that its sides stay where they are. One of pyramids has
/// six to a cube, and no groups.
Mesh skewed_box(CellType type, int n);

/// A box with each vertex moved by a map. It keeps its groups.
Mesh mapped_box(CellType type, int n, const std::function<Position(Position)>& map);

/// Second-order cells, all bent by one smooth map. There are no groups.
Mesh curved(const Mesh& straight);
inline Mesh curved_box(CellType type, int n) { return curved(make_box(type, n)); }

/// Every order of a cell's vertices that a turn or a reflection gives. Not for prisms and pyramids.
std::vector<std::vector<int>> symmetries(CellType type);

/// A straight mesh with its nodes renumbered, and each cell turned or reflected, at random. There
/// are no groups.
Mesh shuffled(const Mesh& mesh, unsigned seed = 1);

/// The unit square in quadrilaterals and triangles.
Mesh mixed_square(int n);

/// The L² error in Poisson's equation, with a smooth solution's values on the boundary. A surface
/// must be flat.
double poisson_error(const Space& space);

std::vector<double> times(const Csr& matrix, const std::vector<double>& x);
double largest_magnitude(const std::vector<double>& values);
std::vector<double> random_values(std::size_t size);

inline std::vector<Position> positions(const Coordinates& coordinates) {
  const auto flat = host_vector(coordinates);
  std::vector<Position> result;
  for (std::size_t i = 0; i < flat.size(); i += 3)
    result.push_back({flat[i], flat[i + 1], flat[i + 2]});
  return result;
}

inline double distance(const Position& a, const Position& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// Where a reference point lies in a straight cell, without Tenon's bases.
Position map_straight(CellType type, const std::vector<Position>& points, const int* vertices,
                      const Position& at);

template <class Form>
Csr assembled(const Space& space, const Form& form, std::optional<int> degree = std::nullopt) {
  Assembler assembler(DefaultExec(), space, degree);
  const Matrix matrix = assembler.make_matrix();
  assembler.assemble(matrix, form);
  return host_matrix(matrix);
}

}  // namespace tenon::test
