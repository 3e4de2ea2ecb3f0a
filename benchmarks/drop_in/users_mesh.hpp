// The mesh of a code that knows nothing of Tenon: a box of n³ cubes with its vertices moved at
// random.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <vector>

namespace tenon::benchmark {

/// A node's place in its cube, counted in nodes.
using Place = std::array<int, 3>;

struct UsersMesh {
  Kokkos::View<double* [3]> coordinates;
  /// (element, local node).
  Kokkos::View<int**> nodes;
};

/// One hexahedron, with x running fastest.
inline std::vector<std::vector<Place>> q1_cube() {
  std::vector<Place> corners(8);
  for (int a = 0; a < 8; ++a) corners[a] = {a & 1, (a >> 1) & 1, a >> 2};
  return {corners};
}

/// Six tetrahedra, each with its vertices and then its edges 01, 02, 12, 03, 13 and 23.
inline std::vector<std::vector<Place>> p2_cube() {
  std::vector<std::vector<Place>> cells;
  Place axes{0, 1, 2};
  do {
    std::vector<Place> places(1);
    for (const int axis : axes) places.emplace_back(Place(places.back()))[axis] = 2;
    for (int b = 1; b < 4; ++b) {
      for (int a = 0; a < b; ++a) {
        Place middle{};
        for (int k = 0; k < 3; ++k) middle[k] = (places[a][k] + places[b][k]) / 2;
        places.push_back(middle);
      }
    }
    cells.push_back(places);
  } while (std::next_permutation(axes.begin(), axes.end()));
  return cells;
}

/// Nodes are numbered row by row. So are the elements, unless they are `shuffled`.
inline UsersMesh users_box(const std::vector<std::vector<Place>>& cube, int order, int n,
                           bool shuffled) {
  const int side = order * n + 1;
  const int per_cube = static_cast<int>(cube.size());
  std::vector<int> cells(std::size_t{1} * n * n * n * per_cube);
  UsersMesh mesh{
      decltype(UsersMesh::coordinates)("coordinates", std::size_t{1} * side * side * side),
      decltype(UsersMesh::nodes)("nodes", cells.size(), cube[0].size())};
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> shift(-0.1, 0.1);
  const auto x = Kokkos::create_mirror_view(mesh.coordinates);
  for (int i = 0; i < x.extent_int(0); ++i) {
    const Place place{i % side, i / side % side, i / side / side};
    for (int k = 0; k < 3; ++k)
      x(i, k) = (static_cast<double>(place[k]) / order + shift(random)) / n;
  }
  // A node between vertices is the middle of the edge that runs up all its odd axes.
  for (int i = 0; i < x.extent_int(0); ++i) {
    const int step =
        i % side % order + side * (i / side % side % order + side * (i / side / side % order));
    for (int k = 0; k < 3; ++k) x(i, k) = (x(i - step, k) + x(i + step, k)) / 2;
  }
  std::iota(cells.begin(), cells.end(), 0);
  if (shuffled) std::shuffle(cells.begin(), cells.end(), random);
  const auto nodes = Kokkos::create_mirror_view(mesh.nodes);
  for (int e = 0; e < nodes.extent_int(0); ++e) {
    const int c = cells[e] / per_cube;
    const int corner = order * (c % n + side * (c / n % n + side * (c / n / n)));
    for (int a = 0; a < nodes.extent_int(1); ++a) {
      const Place& place = cube[cells[e] % per_cube][a];
      nodes(e, a) = corner + place[0] + side * (place[1] + side * place[2]);
    }
  }
  Kokkos::deep_copy(mesh.coordinates, x);
  Kokkos::deep_copy(mesh.nodes, nodes);
  return mesh;
}

}  // namespace tenon::benchmark
