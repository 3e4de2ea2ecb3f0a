// Turns a total force on points or edges into point loads.
#include <set>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/space/point_loads.hpp>

namespace tenon {
namespace detail {
namespace {

/// Points on some elements, each with the measure that it stands for as its force's x.
std::vector<PointLoad> spread_over(const Mesh& mesh, const std::vector<CellBlock>& blocks) {
  const std::vector<double> x = to_host(DefaultExec(), mesh.coordinates());
  std::vector<PointLoad> shares;
  // The elements of a node set come once for each cell that has them.
  std::set<std::set<int>> seen;
  for (const CellBlock& block : blocks) {
    const std::vector<int> nodes = to_host(DefaultExec(), block.nodes);
    const Quadrature rule =
        block.type == CellType::point ? Quadrature() : make_quadrature(block.type, 2 * max_order);
    for (auto first = nodes.begin(); first != nodes.end(); first += block.width()) {
      if (!seen.emplace(first, first + block.width()).second) continue;
      std::vector<Vec3> corners;
      std::for_each(first, first + block.width(), [&](Index node) {
        corners.push_back({{x[3 * node], x[3 * node + 1], x[3 * node + 2]}});
      });
      if (block.type == CellType::point) {
        shares.push_back({corners[0], {{1, 0, 0}}});
        continue;
      }
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        const Frame frame = frame_at(block, corners.data(), rule.points[q]);
        shares.push_back({frame.position, {{rule.weights[q] * frame.ratio(), 0, 0}}});
      }
    }
  }
  return shares;
}

/// A group's own elements or, of those that a node set spans, the widest kind that has all its
/// nodes.
std::vector<CellBlock> loaded_elements(const Mesh& mesh, const Group& group) {
  if (!group.is_node_set) return elements_of(mesh, group);
  const std::vector<CellBlock> spanned = spanned_by(mesh, group);
  for (int dim = mesh.dim(); dim > 0; --dim) {
    std::vector<CellBlock> blocks = spanned;
    std::erase_if(blocks, [&](const CellBlock& block) { return dimension(block.type) != dim; });
    if (cover(mesh, blocks, group)) return blocks;
  }
  return group.elements;
}

}  // namespace
}  // namespace detail

std::vector<PointLoad> spread_force(const Mesh& mesh, const Group& group, const Vec3& total) {
  detail::require_whole(mesh, "spread a force over points or edges");
  std::vector<PointLoad> loads = detail::spread_over(mesh, detail::loaded_elements(mesh, group));
  double sum = 0;
  for (const PointLoad& share : loads) sum += share.force[0];
  if (!(sum > 0))
    detail::fail(mesh.source(), ": the group ", detail::describe(group),
                 " has no length, so it cannot take a force");
  for (PointLoad& load : loads) load.force = load.force[0] / sum * total;
  return loads;
}

}  // namespace tenon
