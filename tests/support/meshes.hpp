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

/// A box whose inner vertices are moved, so that its sides stay where they are.
inline Mesh skewed_box(CellType type, int n) {
  detail::MeshData data = detail::box_data(type, n);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> shift(-0.15 / n, 0.15 / n);
  for (double& x : data.coordinates) x += x > 0 && x < 1 ? shift(random) : 0;
  return Mesh(data);
}

/// A box of second-order cells, all bent by one smooth map. It has no groups.
inline Mesh curved_box(CellType type, int n) {
  const Space space(make_box(type, n), {2});
  detail::MeshData data{
      "curved",
      host_vector(space.node_coordinates()),
      {{type, 2, host_vector(space.numbering().nodes[0]), host_vector(space.cells()[0].numbers)}},
      {}};
  for (std::size_t i = 0; i < data.coordinates.size(); i += 3) {
    double* const x = &data.coordinates[i];
    x[0] += 0.15 * std::sin(2 * x[1] + x[2]);
    x[1] += 0.2 * x[0] * x[0];
    x[2] *= 1 + 0.2 * x[0] * x[1];
  }
  return Mesh(data);
}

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
inline Position map_straight(CellType type, const std::vector<Position>& points,
                             const int* vertices, const Position& at) {
  Position x{};
  for (int v = 0; v < num_vertices(type); ++v) {
    double weight = 1;
    if (is_simplex(type)) {
      weight = v == 0 ? 1 - at[0] - at[1] - at[2] : at[v - 1];
    } else {
      for (int k = 0; k < 3; ++k) weight *= (v >> k & 1) == 1 ? at[k] : 1 - at[k];
    }
    for (int k = 0; k < 3; ++k) x[k] += weight * points[vertices[v]][k];
  }
  return x;
}

template <class Form>
Csr assembled(const Space& space, const Form& form, std::optional<int> degree = std::nullopt) {
  Assembler assembler(DefaultExec(), space, degree);
  const Matrix matrix = assembler.make_matrix();
  assembler.assemble(matrix, form);
  return host_matrix(matrix);
}

}  // namespace tenon::test
