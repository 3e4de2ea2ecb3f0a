// Sorts cells along a Morton curve, so that neighbours in space are near each other in memory.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/parallel/detail/buckets.hpp>

namespace tenon::detail {
namespace {

/// Cuts a box in half again and again, always across its longest side, so that a plate or a beam
/// spends no cuts on its thickness.
struct Bisections {
  static constexpr int most = 24;
  int count = 0;
  int axis[most] = {};
  Vec3 low;
  Vec3 size;

  /// Cuts until there is a part for each cell.
  Bisections(const std::array<Position, 2>& box, int cells) {
    Position sides{};
    for (int k = 0; k < 3; ++k) {
      low[k] = box[0][k];
      sides[k] = size[k] = box[1][k] - box[0][k];
    }
    for (; count < most && (1 << count) < cells; ++count) {
      axis[count] = static_cast<int>(std::max_element(sides.begin(), sides.end()) - sides.begin());
      sides[axis[count]] /= 2;
    }
  }

  KOKKOS_INLINE_FUNCTION int part_of(const Vec3& point) const {
    Vec3 corner = low;
    Vec3 side = size;
    int part = 0;
    for (int cut = 0; cut < count; ++cut) {
      const int k = axis[cut];
      side[k] /= 2;
      const bool upper = point[k] >= corner[k] + side[k];
      if (upper) corner[k] += side[k];
      part = 2 * part + (upper ? 1 : 0);
    }
    return part;
  }
};

}  // namespace

Indices locality_order(const Coordinates& coordinates, const CellBlock& block) {
  const DefaultExec exec;
  const Bisections bisections(bounding_box(coordinates, block), block.size());
  const auto part_array = allocate<int*>(exec, "tenon::mesh::morton_keys", block.size());
  const KernelView parts = part_array;
  const KernelView points = coordinates;
  const KernelView nodes = block.nodes;
  const int vertices = num_vertices(block.type);
  launch_for(
      "tenon::mesh::morton_keys", range(exec, block.size()), KOKKOS_LAMBDA(Index cell) {
        Vec3 sum;
        for (int v = 0; v < vertices; ++v) {
          for (int k = 0; k < 3; ++k) sum[k] += points(nodes(cell, v), k);
        }
        parts(cell) = bisections.part_of((1.0 / vertices) * sum);
      });
  return sort_into_buckets<DefaultMemory>(exec, part_array, 1 << bisections.count).members;
}

}  // namespace tenon::detail
