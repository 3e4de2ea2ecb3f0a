// Where the points of some cells or facets lie. Kernels work this out where they need it, which is
// quicker than to store it.
#pragma once

#include <tenon/form/detail/domain.hpp>
#include <tenon/form/point.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>
#include <tenon/mesh/detail/cell_map.hpp>
#include <tenon/parallel/detail/divisor.hpp>

namespace tenon::detail {

class Sampler;
struct Sampling;

struct PointFrame {
  Point point;
  /// The rule's weight times the ratio of measures. It is 0 where the Jacobian is.
  double weight = 0;
  /// Of each reference coordinate, in space.
  Vec3 gradient[3];
  /// The point's place in a PointData.
  Index datum = 0;
  /// In the space's order, within the block.
  int cell = 0;
  /// The row of the Rule's tables that gives slopes.
  int slope_row = 0;
};

/// What the points of one item share.
struct ItemGeometry {
  /// At the cell's centre.
  Vec3 orientation;
  double size;
};

/// Point `q` of an item has the number item × points + q.
class PointGeometry {
 public:
  /// For the items from `first` on. It fills `shared`, which has an entry for each.
  PointGeometry(Sampler& sampler, const Sampling& sampling, Index first,
                const KernelView<ItemGeometry>& shared);

  KOKKOS_FORCEINLINE_FUNCTION const Items& items() const { return items_; }
  KOKKOS_FORCEINLINE_FUNCTION int points() const { return static_cast<int>(weights_.size()); }
  KOKKOS_FORCEINLINE_FUNCTION Index size() const { return shared_.size() * points(); }
  KOKKOS_FORCEINLINE_FUNCTION int item(Index i) const { return static_cast<int>(i) / by_points_; }

  /// Has all cells checked, so that the lowest is named.
  KOKKOS_FORCEINLINE_FUNCTION void report(int cell, CellFault fault) const {
    if (use_ != nullptr) use_->cell = true;
    faults_.report(cell, fault);
  }

  /// Reports a cell that is tangled.
  TENON_ONE_HOST_COPY PointFrame operator()(Index i) const {
    // A sample where the Jacobian is below this part of the centre's has no weight.
    constexpr double singular = 1e-6;
    const int own = item(i);
    const int q = static_cast<int>(i) - own * points();
    const int cell = items_.cell(own);
    const int row = items_.variant(own) * points() + q;
    const bool is_quadrature = nudged_rows_ == 0;
    Frame frame = map_(cell, row);
    const Vec3 position = frame.position;
    const Vec3 central = shared_(own).orientation;
    const bool sound =
        dot(frame.orientation(), central) > (is_quadrature ? 0 : singular * dot(central, central));
    PointFrame out{{}, 0, {}, first_datum_ + Index{cell} * points() + q, cell, row};
    if (!sound && is_quadrature) {
      faults_.report(cell, CellFault::tangled);
    } else if (!sound) {
      out.slope_row += nudged_rows_;
      frame = map_(cell, out.slope_row);
    }
    Vec3 normal;
    if (sound || !is_quadrature) {
      frame.invert(out.gradient);
      out.weight = sound ? weights_(q) * frame.ratio() : 0;
      normal = unit_normal(frame, own, out);
    }
    if (use_ != nullptr) out.weight = 1;
    if (is_along_axes_) {
      TENON_UNROLL
      for (int a = 0; a < 3; ++a)
        out.gradient[a] = vec_of([&](int k) { return a == k ? 1.0 : 0.0; });
    }
    out.point = {position,
                 normal,
                 shared_(own).size,
                 groups_.empty() ? group_ : groups_(cell),
                 first_cell_ + order_(cell),
                 use_};
    return out;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool may_be_nudged() const { return nudged_rows_ > 0; }
  /// Whether the terms are along x, y and z.
  KOKKOS_FORCEINLINE_FUNCTION bool is_along_axes() const { return is_along_axes_; }

 private:
  /// On a facet, it also turns the weight into the facet's.
  KOKKOS_FORCEINLINE_FUNCTION Vec3 unit_normal(const Frame& frame, int own, PointFrame& out) const {
    if (normals_.empty()) return frame.dim == 2 ? frame.orientation() / frame.ratio() : Vec3{};
    const Vec3 given = normals_(items_.variant(own));
    const Vec3 normal =
        given[0] * out.gradient[0] + given[1] * out.gradient[1] + given[2] * out.gradient[2];
    out.weight *= norm(normal);
    return normal / norm(normal);
  }

  Items items_;
  CellMap map_;
  KernelView<const ItemGeometry> shared_;
  KernelView<const double> weights_;
  KernelView<const Vec3> normals_;
  KernelView<const int> order_;
  /// By cell. Without them, all are in `group_`.
  KernelView<const int> groups_;
  CellReporter faults_;
  Divisor by_points_;
  PointUse* use_;
  Index first_datum_ = 0;
  int first_cell_ = 0;
  int group_ = 0;
  int nudged_rows_;
  bool is_along_axes_;
};

}  // namespace tenon::detail
