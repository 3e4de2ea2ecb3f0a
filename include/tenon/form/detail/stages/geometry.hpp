// Stage 2, geometry: from the terms of the position at a point to the map's inverse and measure.
#pragma once

#include <tenon/form/detail/terms.hpp>
#include <tenon/mesh/detail/cell_map.hpp>

namespace tenon::detail {

template <class Real>
struct Geometry {
  FrameOf<Real> frame;
  /// Of each reference coordinate, in space.
  Mat3Of<Real> gradient;
  /// The ratio of measures.
  Real ratio = 0;

  Geometry() = default;
  TENON_INLINE Geometry(int dim, const Terms<Vec3Of<Real>>& x)
      : frame{dim, x.value, {x.slope[0], x.slope[1], x.slope[2]}}, ratio(frame.ratio()) {
    frame.invert(gradient.entries);
  }

  /// It is above 0 unless the cell is tangled. `central` is the orientation at the centre.
  TENON_INLINE Real alignment(const Vec3Of<Real>& central) const {
    return frame.dim == 3 ? frame.orientation()[0] * central[0] : dot(frame.orientation(), central);
  }

  /// That of a surface, or else 0.
  TENON_INLINE Vec3Of<Real> normal() const {
    return frame.dim == 2 ? (1 / ratio) * frame.orientation() : Vec3Of<Real>{};
  }
};

/// The longest distance between two vertices. `offset(v)` leads from the first to another.
template <class Real, class Offset>
TENON_INLINE Real diameter(int vertices, const Offset& offset) {
  Real longest = 0;
  for (int a = 1; a < vertices; ++a) {
    const Vec3Of<Real> own = offset(a);
    longest = max(longest, dot(own, own));
    for (int b = 1; b < a; ++b) {
      const Vec3Of<Real> edge = own - offset(b);
      longest = max(longest, dot(edge, edge));
    }
  }
  return sqrt(longest);
}

}  // namespace tenon::detail
