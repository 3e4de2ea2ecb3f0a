// Any space's functions at a point, with their terms along x, y and z.
#pragma once

#include <tenon/element/detail/vector_basis.hpp>
#include <tenon/form/detail/domain.hpp>
#include <tenon/form/detail/rule.hpp>

namespace tenon::detail {

/// Takes terms from the reference cell into space. A function has `Width` of them: those of a
/// scalar, or of a vector that a Piola map carries.
template <int Width>
struct ToAxes {
  Vec3 tangent[3];
  /// Of each reference coordinate.
  Vec3 gradient[3];
  /// What each reference component stands for, and the derivative of that along each reference
  /// axis.
  Vec3 image[3];
  Vec3 slopes[3][3];

  KOKKOS_FORCEINLINE_FUNCTION void operator()(double (&terms)[Width]) const {
    Vec3 value{{terms[0], 0, 0}};
    Vec3 along[3] = {{{terms[1], 0, 0}}, {{terms[2], 0, 0}}, {{terms[3], 0, 0}}};
    if constexpr (Width == vector_terms) {
      const auto mapped = [&](const Vec3(&by)[3], int term) {
        return terms[term] * by[0] + terms[basis_terms + term] * by[1] +
               terms[2 * basis_terms + term] * by[2];
      };
      value = mapped(image, 0);
      TENON_UNROLL
      for (int a = 0; a < 3; ++a) along[a] = mapped(image, 1 + a) + mapped(slopes[a], 0);
    }
    TENON_UNROLL
    for (int c = 0; c < Width / basis_terms; ++c) {
      const Vec3 slope =
          along[0][c] * gradient[0] + along[1][c] * gradient[1] + along[2][c] * gradient[2];
      terms[c * basis_terms] = value[c];
      TENON_UNROLL
      for (int k = 0; k < 3; ++k) terms[c * basis_terms + 1 + k] = slope[k];
    }
  }
};

/// One space, on a piece's items from `first` on, at the points of a rule.
class AxesBasis {
 public:
  AxesBasis(const Space& space, const Piece& piece, const Rule& rule, Index first);

  KOKKOS_FORCEINLINE_FUNCTION int width() const { return static_cast<int>(table_.extent(1)); }
  /// A node has one function, which serves each of its components.
  KOKKOS_FORCEINLINE_FUNCTION const DofLayout& dofs() const { return dofs_; }
  KOKKOS_FORCEINLINE_FUNCTION int points() const { return points_; }
  KOKKOS_FORCEINLINE_FUNCTION int cell(Index item) const { return items_.cell(item); }
  KOKKOS_FORCEINLINE_FUNCTION int row(Index item, int q) const {
    return items_.variant(item) * points_ + q;
  }
  int block() const { return block_; }

  /// Adds a function's reference terms, times `factor`.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void add(int own_cell, int own_row, int node, double factor,
                                       double (&terms)[Width]) const {
    const int code = Width == vector_terms ? columns_(own_cell, node) : node + 1;
    TENON_UNROLL
    for (int t = 0; t < Width; ++t)
      terms[t] += sign_of(code) * factor * table_(own_row, t, column_of(code));
  }

  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION ToAxes<Width> map(int own_cell, int own_row) const {
    const Frame frame = map_(own_cell, own_row);
    ToAxes<Width> to{{frame.tangent[0], frame.tangent[1], frame.tangent[2]}, {}, {}, {}};
    frame.invert(to.gradient);
    if constexpr (Width == vector_terms) {
      const double scale = 1 / frame.ratio();
      TENON_UNROLL
      for (int k = 0; k < 3; ++k)
        to.image[k] = is_flux_ ? scale * frame.tangent[k] : to.gradient[k];
      TENON_UNROLL
      for (int a = 0; a < 3; ++a) {
        if (bending_.points() > 0)
          bend(bending_(own_cell, 3 * own_row + a), scale, to, to.slopes[a]);
      }
    }
    return to;
  }

 private:
  /// The derivatives of the images along one axis, from those of the tangents.
  KOKKOS_FORCEINLINE_FUNCTION void bend(const Frame& change, double scale,
                                        const ToAxes<vector_terms>& to, Vec3 (&slopes)[3]) const {
    const Mat3 inverse{{to.gradient[0], to.gradient[1], to.gradient[2]}};
    TENON_UNROLL
    for (int b = 0; b < 3; ++b) {
      const Vec3 parts = inverse * change.tangent[b];
      // On a curved surface, some of the change is along the normal.
      const Vec3 rest = change.tangent[b] - parts[0] * to.tangent[0] - parts[1] * to.tangent[1] -
                        parts[2] * to.tangent[2];
      if (is_flux_) slopes[b] += scale * change.tangent[b];
      TENON_UNROLL
      for (int k = 0; k < 3; ++k) {
        slopes[k] += is_flux_
                         ? -parts[b] * to.image[k]
                         : dot(to.gradient[k], to.gradient[b]) * rest - parts[k] * to.gradient[b];
      }
    }
  }

  Items items_;
  CellMap map_;
  /// It has no points where it is not needed.
  CellMap bending_;
  /// (row, term, column)
  KernelView<const double, 3> table_;
  KernelView<const std::int16_t, 2> columns_;
  DofLayout dofs_;
  int points_;
  int block_;
  bool is_flux_;
};

}  // namespace tenon::detail
