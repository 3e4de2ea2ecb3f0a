#pragma once

#include <tenon/algebra/tensor.hpp>
#include <tenon/mesh/mesh.hpp>

namespace tenon::detail {

struct CellsAtPoint {
  std::vector<int> cells;
  /// The point in each one's reference coordinates.
  std::vector<Position> references;
};

/// The cells of a block that hold `x`, to within 1e-8 in reference coordinates. It looks at every
/// cell.
CellsAtPoint locate(const Coordinates& coordinates, const CellBlock& block, const Vec3& x);

}  // namespace tenon::detail
