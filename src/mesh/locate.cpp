// Finds a point's cell by bounding boxes and a k-d tree, then inverts its map by Newton's method.
#include <optional>
#include <span>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/parallel/detail/ranges.hpp>

#include "point_tree.hpp"

namespace tenon::detail {
namespace {

constexpr double reference_slack = 1e-8;

/// A cell's box, with a margin for sides that bulge beyond its nodes.
struct CellBox {
  Vec3 low;
  Vec3 high;

  template <class PositionOf>
  KOKKOS_INLINE_FUNCTION CellBox(int order, int width, const PositionOf& position)
      : low(position(0)), high(low) {
    for (int n = 1; n < width; ++n) {
      for (int k = 0; k < 3; ++k) {
        low[k] = min(low[k], position(n)[k]);
        high[k] = max(high[k], position(n)[k]);
      }
    }
    const double room = (order == 1 ? 1e-6 : 0.25) * norm(high - low);
    low -= Vec3{{room, room, room}};
    high += Vec3{{room, room, room}};
  }
};

/// Lists the nodes of a tree that lie in the box of a cell with these `nodes`. Returns their count.
/// nvcc lets CellBox and `search_tree` call only the lambdas of a function like this.
KOKKOS_INLINE_FUNCTION int list_in_box(const TreeNode* tree, int size, int order, int width,
                                       const Vec3* nodes, const TreeNode** found) {
  const CellBox box(order, width, [&](int n) { return nodes[n]; });
  int count = 0;
  search_tree(tree, size, box.low, box.high, [&](const TreeNode& node) {
    found[count++] = &node;
    return false;
  });
  return count;
}

/// The cells whose boxes hold a point of the tree.
Array<int*> nearby_cells(const KernelView<const double, 2>& coordinates, const CellBlock& block,
                         const KernelView<const TreeNode>& tree) {
  const KernelView nodes = block.nodes;
  const int order = block.order;
  return list_where(
      DefaultExec(), block.size(), KOKKOS_LAMBDA(Index cell) {
        const CellBox box(order, static_cast<int>(nodes.extent(1)),
                          [&](int n) { return position_of(coordinates, nodes(cell, n)); });
        return search_tree(tree.data(), static_cast<int>(tree.size()), box.low, box.high,
                           [](const TreeNode&) { return true; });
      });
}

/// (cell, node): the positions of the listed cells' nodes.
std::vector<Vec3> node_positions_of(const KernelView<const double, 2>& coordinates,
                                    const KernelView<const int, 2>& nodes,
                                    const KernelView<const int>& cells) {
  const Index width = nodes.extent(1);
  const auto array = allocate<Vec3*>(DefaultExec(), "tenon::mesh::positions", cells.size() * width);
  const KernelView positions = array;
  launch_for(
      "tenon::mesh::positions", range(DefaultExec(), positions.size()), KOKKOS_LAMBDA(Index i) {
        positions(i) = position_of(coordinates, nodes(cells(i / width), i % width));
      });
  return to_host(DefaultExec(), array);
}

bool is_inside(CellType type, const Position& point, double slack) {
  return std::min({point[0], point[1], point[2]}) >= -slack && reach_of(type, point) <= 1 + slack;
}

/// The reference point that maps to the origin, by Newton's method from the cell's centre, which
/// `point` is at first.
std::optional<Position> preimage(const CellBlock& block, const Vec3* nodes, double magnitude,
                                 Position point) {
  constexpr int max_iterations = 40;
  constexpr double rounding = 1e-14;
  const double size = norm(nodes[1] - nodes[0]);
  // Far from the origin, the last bits of a position are more than that part of a small cell.
  const double slack =
      reference_slack + (size > 0 ? std::min(rounding * magnitude / size, 1e-4) : 0);
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    const Frame frame = frame_at(block, nodes, point);
    // Where the Jacobian is 0, the position settles before the steps do.
    if (norm(frame.position) <= rounding * size && is_inside(block.type, point, slack))
      return point;
    Vec3 gradient[3];
    frame.invert(gradient);
    const Vec3 step = Mat3{{gradient[0], gradient[1], gradient[2]}} * frame.position;
    for (int a = 0; a < 3; ++a) point[a] = std::clamp(point[a] - step[a], -0.5, 1.5);
    if (is_affine(block) && !is_inside(block.type, point, 0.01)) break;
    if (!(norm(step) < reference_slack / 100)) continue;
    // On a line or a surface this is only the nearest point.
    const bool reached =
        norm(frame.position) <=
        slack * (norm(frame.tangent[0]) + norm(frame.tangent[1]) + norm(frame.tangent[2]));
    return reached && is_inside(block.type, point, slack) ? std::optional(point) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Frame frame_at(const CellBlock& block, const Vec3* nodes, const Position& point) {
  const std::size_t width = block.nodes.extent(1);
  const auto basis = tabulate_shape(block.type, block.order, block.width(), {point});
  Frame frame;
  frame.dim = dimension(block.type);
  for (std::size_t n = 0; n < width; ++n) {
    frame.position += basis[n] * nodes[n];
    for (int a = 0; a < 3; ++a) frame.tangent[a] += basis[(1 + a) * width + n] * nodes[n];
  }
  return frame;
}

double reach_of(CellType type, const Position& point) {
  const auto [x, y, z] = point;
  return is_simplex(type)          ? x + y + z
         : is_cube(type)           ? std::max({x, y, z})
         : type == CellType::prism ? std::max(x + y, z)
                                   : std::max(x, y) + z;
}

std::vector<Hit> locate(const Coordinates& coordinates, const CellBlock& block,
                        const std::vector<Vec3>& points) {
  const std::vector<TreeNode> tree = make_tree(points);
  const auto on_device =
      to_device<TreeNode*>(DefaultExec(), "tenon::mesh::point_tree", tree, tree.size());
  const auto nearby = nearby_cells(coordinates, block, on_device);
  const std::vector<Vec3> positions = node_positions_of(coordinates, block.nodes, nearby);
  const Position centre = make_quadrature(block.type, 0).points.front();
  std::vector<Hit> hits;
  std::vector<const TreeNode*> found(tree.size());
  std::vector<Vec3> offsets(block.width());
  const Vec3* nodes = positions.data();
  for (const int cell : to_host(DefaultExec(), nearby)) {
    const int count = list_in_box(tree.data(), static_cast<int>(tree.size()), block.order,
                                  block.width(), nodes, found.data());
    for (const TreeNode* const node : std::span(found).first(count)) {
      for (int n = 0; n < block.width(); ++n) offsets[n] = nodes[n] - node->x;
      if (const auto place = preimage(block, offsets.data(), norm(node->x), centre))
        hits.push_back({node->point, cell, *place});
    }
    nodes += block.width();
  }
  return hits;
}

std::vector<std::vector<Hit>> locate_all(const Mesh& mesh, const std::vector<CellBlock>& blocks,
                                         const std::vector<Vec3>& points) {
  std::vector<std::vector<Hit>> hits;
  std::vector<Vec3> moved = points;
  for (int round = 0;; ++round) {
    hits.clear();
    std::vector<double> counts(points.size());
    for (const CellBlock& block : blocks) {
      for (const Hit& hit : hits.emplace_back(locate(mesh.coordinates(), block, moved)))
        ++counts[hit.point];
    }
    counts = mesh.ranks().sums(counts);
    if (std::count(counts.begin(), counts.end(), 0) == 0) return hits;
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (counts[k] > 0) continue;
      const Vec3& x = points[k];
      const std::optional<Vec3> near = round == 0 ? point_within_error(mesh, x) : std::nullopt;
      if (!near)
        fail(mesh.source(), ": the point (", x[0], ", ", x[1], ", ", x[2], ") is in no cell");
      moved[k] = *near;
    }
  }
}

}  // namespace tenon::detail
