// The map from a reference cell into space, for kernels.
#pragma once

#include <tenon/algebra/tensor.hpp>
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/mesh/mesh.hpp>
#include <tenon/parallel/detail/arrays.hpp>

namespace tenon::detail {

TENON_INLINE Vec3 position_of(const KernelView<const double, 2>& nodes, Index node) {
  return {{nodes(node, 0), nodes(node, 1), nodes(node, 2)}};
}

/// A cell's geometry at one point. The cell may have fewer dimensions than space.
template <class Real>
struct FrameOf {
  using Vec = Vec3Of<Real>;

  int dim = 0;
  Vec position;
  /// The derivative of the position along each reference axis.
  Vec tangent[3];

  /// Its length is the ratio of measures, and it turns round where the cell is turned inside out.
  TENON_INLINE Vec orientation() const {
    if (dim == 3) return {{dot(cross(tangent[0], tangent[1]), tangent[2]), 0, 0}};
    if (dim == 2) return cross(tangent[0], tangent[1]);
    return dim == 1 ? tangent[0] : Vec{{1, 0, 0}};
  }

  TENON_INLINE Real ratio() const {
    return dim == 3 ? fabs(orientation()[0]) : norm(orientation());
  }

  /// The gradient in space of each reference coordinate. The rest of `gradient` is left alone.
  TENON_INLINE void invert(Vec (&gradient)[3]) const {
    if (dim == 1) {
      gradient[0] = (1 / dot(tangent[0], tangent[0])) * tangent[0];
      return;
    }
    const Vec normal = cross(tangent[0], tangent[1]);
    const Vec third = dim == 3 ? tangent[2] : normal;
    const Real scale = 1 / dot(normal, third);
    gradient[0] = scale * cross(tangent[1], third);
    gradient[1] = scale * cross(third, tangent[0]);
    if (dim == 3) gradient[2] = scale * normal;
  }
};

using Frame = FrameOf<double>;

/// (point, term, function). Points are adjacent, as a GPU wants them where each lane takes one.
using BasisByPoint = Kokkos::View<double***, Kokkos::LayoutLeft, DefaultMemory>;

/// From a table of (row, term, function) in row-major order.
BasisByPoint by_point(const std::vector<double>& table, std::size_t rows);

/// The basis of a block's geometry at some reference points.
inline BasisByPoint tabulate_geometry(const CellBlock& block, const std::vector<Position>& points) {
  return by_point(tabulate_shape(block.type, block.order, block.width(), points), points.size());
}

class CellMap {
 public:
  CellMap(const Coordinates& coordinates, const CellBlock& block, const BasisByPoint& basis)
      : coordinates_(coordinates),
        nodes_(block.nodes),
        basis_(basis),
        dim_(dimension(block.type)) {}

  TENON_INLINE int points() const { return static_cast<int>(basis_.extent(0)); }

  TENON_INLINE Frame operator()(Index cell, int point) const {
    Frame frame;
    frame.dim = dim_;
    // Offsets from the first node keep their digits in a small cell far from the origin.
    Vec3 origin;
    for (int k = 0; k < 3; ++k) origin[k] = coordinates_(nodes_(cell, 0), k);
    for (int i = 1; i < nodes_.extent(1); ++i) {
      for (int k = 0; k < 3; ++k) {
        const double offset = coordinates_(nodes_(cell, i), k) - origin[k];
        frame.position[k] += basis_(point, 0, i) * offset;
        for (int a = 0; a < 3; ++a) frame.tangent[a][k] += basis_(point, 1 + a, i) * offset;
      }
    }
    for (int k = 0; k < 3; ++k) frame.position[k] += origin[k];
    return frame;
  }

 private:
  KernelView<const double, 2> coordinates_;
  KernelView<const int, 2> nodes_;
  KernelView<const double, 3, Kokkos::LayoutLeft> basis_;
  int dim_;
};

}  // namespace tenon::detail
