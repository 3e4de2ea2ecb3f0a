// Finds the cells that hold given points, and the reference coordinates there, as for a probe.
#pragma once

#include <optional>
#include <tenon/algebra/tensor.hpp>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

/// One cell that holds one of some points.
struct Hit {
  int point;
  int cell;
  /// The point in the cell's reference coordinates.
  Position place;
};

/// The cells of a block that hold the `points`, to within 1e-8 in reference coordinates, in the
/// order of the cells. It looks at every cell once.
std::vector<Hit> locate(const Coordinates& coordinates, const CellBlock& block,
                        const std::vector<Vec3>& points);

/// The same for each of the `blocks`, which are the mesh's in any order of cells. A point that is
/// in none counts as its `point_within_error`, and throws an Error if it has none.
std::vector<std::vector<Hit>> locate_all(const Mesh& mesh, const std::vector<CellBlock>& blocks,
                                         const std::vector<Vec3>& points);

/// The nearest point of the mesh to one that is in no cell, if the mesh's own error accounts for
/// the gap: the rounding of its coordinates, and the curves that its sides cut short. All ranks
/// call it.
std::optional<Vec3> point_within_error(const Mesh& mesh, const Vec3& x);

/// One element's geometry at a reference point, on the host. `nodes` are its nodes' positions.
Frame frame_at(const CellBlock& block, const Vec3* nodes, const Position& point);

/// 1 on the far sides of the reference cell, and less inside. The near sides are where a coordinate
/// is 0.
double reach_of(CellType type, const Position& point);

}  // namespace tenon::detail
