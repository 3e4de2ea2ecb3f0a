// MFEM numbers the vertices, then the nodes inside edges, faces and cells. Edges and faces come in
// the order in which the cells first have them.
#include "mfem_nodes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tenon::detail {
namespace {

/// How far the digits that a file keeps may move a node, as a share of its coordinates.
constexpr double rounding_of_nodes = 1e-4;
/// A period is some cells long, so nodes that are nearer than this share of an edge are not one
/// apart.
constexpr double least_period = 0.25;
/// A corner of a periodic box has 8.
constexpr std::size_t most_copies = 64;

double distance_between(const Position& a, const Position& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/// Each row of the matrix times the coefficients.
void combine(const Dense& matrix, const std::vector<Position>& given, std::vector<Position>& x) {
  x.assign(given.size(), {});
  for (std::size_t n = 0; n < x.size(); ++n) {
    for (std::size_t k = 0; k < x.size(); ++k) {
      for (int a = 0; a < 3 && matrix(n, k) != 0; ++a) x[n][a] += matrix(n, k) * given[k][a];
    }
  }
}

}  // namespace

std::vector<int> MfemElement::vertices_at(std::span<const int> corners) const {
  std::vector<int> own(corners.begin(), corners.end());
  for (int& vertex : own) vertex = vertices.at(vertex);
  return own;
}

int MfemElement::corner_of(int vertex) const {
  return static_cast<int>(std::find(vertices.begin(), vertices.end(), vertex) - vertices.begin());
}

bool goes_round(std::span<const int> corners, std::span<const int> side) {
  if (side.size() < 4) return true;
  const auto first = std::find(side.begin(), side.end(), corners[0]) - side.begin();
  return corners[2] == side[(first + 2) % 4];
}

const std::vector<std::vector<int>>& mfem_parts(CellType type, int dim) {
  using enum CellType;
  static const std::map<std::pair<CellType, int>, std::vector<std::vector<int>>> all{
      {{line, 0}, {{0}, {1}}},
      {{line, 1}, {{0, 1}}},
      {{triangle, 1}, {{0, 1}, {1, 2}, {2, 0}}},
      {{quadrilateral, 1}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      {{tetrahedron, 1}, {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}},
      {{tetrahedron, 2}, {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}},
      {{hexahedron, 1},
       {{0, 1},
        {1, 2},
        {3, 2},
        {0, 3},
        {4, 5},
        {5, 6},
        {7, 6},
        {4, 7},
        {0, 4},
        {1, 5},
        {2, 6},
        {3, 7}}},
      {{hexahedron, 2},
       {{3, 2, 1, 0}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}, {4, 5, 6, 7}}},
      {{prism, 1}, {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5}}},
      {{prism, 2}, {{0, 2, 1}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
      {{pyramid, 2}, {{3, 2, 1, 0}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}}};
  return all.at({type, dim});
}

const MfemNodes::Kind& MfemNodes::kind_of(CellType type) {
  if (const auto known = kinds_.find(type); known != kinds_.end()) return known->second;
  Kind kind{lattice(type, basis_.order), {}, {}, basis_.to_lattice(type)};
  const auto backwards = [](const LatticePoint& p) { return std::tuple(p[2], p[1], p[0]); };
  for (int n = 0; n < std::ssize(kind.lattice); ++n) {
    const LatticePoint& node = kind.lattice[n];
    kind.in_rows.push_back(static_cast<int>(std::count_if(
        kind.lattice.begin(), kind.lattice.end(),
        [&](const LatticePoint& other) { return backwards(other) < backwards(node); })));
    const auto weights = vertex_weights(type, basis_.order, node);
    if (std::count(weights.begin(), weights.begin() + num_vertices(type), 0) == 0)
      kind.inside.push_back(n);
  }
  if (basis_.is_cubic && type == CellType::hexahedron) {
    std::swap(kind.inside[2], kind.inside[3]);
    std::swap(kind.inside[6], kind.inside[7]);
  }
  return kinds_.emplace(type, std::move(kind)).first->second;
}

const std::vector<int>& MfemNodes::inside_of(CellType type, const std::vector<int>& corners) {
  const auto [nodes, is_new] = insides_.try_emplace({type, corners});
  if (!is_new) return nodes->second;
  const Kind& kind = kind_of(type);
  const auto at = [&](int corner) { return kind.lattice[vtk_corners(type)[corner]]; };
  const int order = basis_.order;
  const bool is_edge = corners.size() == 2;
  for (int j = is_edge ? 0 : 1; j < (is_edge ? 1 : order); ++j) {
    for (int i = 1; i + (corners.size() == 3 ? j : 0) < order; ++i) {
      LatticePoint point = at(corners[0]);
      for (int k = 0; k < 3; ++k)
        point[k] +=
            (i * (at(corners[1])[k] - point[k]) + j * (at(corners.back())[k] - point[k])) / order;
      nodes->second.push_back(lattice_index(kind.lattice, point));
    }
  }
  return nodes->second;
}

void MfemNodes::number_parts(int dim) {
  struct Numbered {
    std::size_t first_node;
    /// As the first cell that has it lists them. An edge's ascend.
    SideKey vertices = {};
  };
  SideMap<Numbered> parts;
  std::size_t first = 0;
  for (const MfemElement& cell : cells_) {
    for (const std::vector<int>& listed : mfem_parts(cell.type, dim)) {
      std::vector<int> vertices = cell.vertices_at(listed);
      if (dim == 1) std::sort(vertices.begin(), vertices.end());
      const auto [part, is_new] = parts.try_emplace(side_key(vertices), Numbered{size_});
      if (is_new) std::copy(vertices.begin(), vertices.end(), part->second.vertices.begin());
      std::vector<int> corners = listed;
      for (std::size_t v = 0; v < corners.size(); ++v)
        corners[v] = cell.corner_of(part->second.vertices[v]);
      if (!goes_round(corners, listed))
        in_.fail("two elements have a face with the same vertices, but with other edges");
      std::size_t next = part->second.first_node;
      for (const int node : inside_of(cell.type, corners))
        cell_nodes[first + node] = static_cast<int>(next++);
      if (is_new) size_ = next;
    }
    first += kind_of(cell.type).lattice.size();
  }
}

MfemNodes::MfemNodes(const std::vector<MfemElement>& cells, std::size_t vertices,
                     const MfemBasis& basis, const Scanner& in)
    : cells_(cells), basis_(basis), in_(in), size_(vertices) {
  std::size_t total = 0;
  for (const MfemElement& cell : cells_) total += kind_of(cell.type).lattice.size();
  constexpr std::size_t most = std::numeric_limits<int>::max() / 2;
  if (total + size_ > most) in_.fail("the elements list more than ", most, " nodes");
  for (const MfemElement& cell : cells_) {
    const Kind& kind = kind_of(cell.type);
    const std::size_t first = cell_nodes.size();
    cell_nodes.resize(first + kind.lattice.size());
    for (int v = 0; v < num_vertices(cell.type); ++v)
      cell_nodes[first + vtk_corners(cell.type)[v]] = cell.vertices[v];
  }
  if (basis_.order == 1 || cells_.empty()) return;
  for (int dim = 1; dim < dimension(cells_.front().type); ++dim) number_parts(dim);
  std::size_t first = 0;
  for (const MfemElement& cell : cells_) {
    const Kind& kind = kind_of(cell.type);
    for (const int node : kind.inside) cell_nodes[first + node] = static_cast<int>(size_++);
    first += kind.lattice.size();
  }
}

int MfemNodes::node_at(int node, const Position& x, double tolerance) {
  for (const double coordinate : x) in_.coordinate(coordinate, node);
  if (!is_placed_[node]) positions[node] = x;
  is_placed_[node] = true;
  if (basis_.is_shared || distance_between(positions[node], x) <= tolerance) return node;
  std::vector<int>& copies = copies_[node];
  for (const int copy : copies) {
    if (distance_between(positions[copy], x) <= tolerance) return copy;
  }
  if (copies.size() == most_copies)
    in_.fail("the elements put node ", node, " in more than ", most_copies, " places");
  positions.push_back(x);
  return copies.emplace_back(static_cast<int>(positions.size()) - 1);
}

void MfemNodes::place(const std::vector<Position>& field) {
  positions = basis_.is_shared ? field : std::vector<Position>(size_);
  if (basis_.is_plain()) return;
  is_placed_.resize(size_);
  std::vector<Position> given;
  std::vector<Position> x;
  std::size_t first = 0;
  for (const MfemElement& cell : cells_) {
    const Kind& kind = kind_of(cell.type);
    given.resize(kind.lattice.size());
    for (std::size_t n = 0; n < given.size(); ++n)
      given[n] = field[basis_.is_shared ? cell_nodes[first + n] : first + kind.in_rows[n]];
    combine(kind.to_lattice, given, x);
    const std::vector<int>& corners = vtk_corners(cell.type);
    double shortest_edge = HUGE_VAL;
    for (const std::vector<int>& edge : mfem_parts(cell.type, 1))
      shortest_edge =
          std::min(shortest_edge, distance_between(x[corners[edge[0]]], x[corners[edge[1]]]));
    for (const Position& own : x) {
      const double rounding = rounding_of_nodes * (shortest_edge + distance_between(own, {}));
      cell_nodes[first] =
          node_at(cell_nodes[first], own, std::min(rounding, least_period * shortest_edge));
      ++first;
    }
  }
}

}  // namespace tenon::detail
