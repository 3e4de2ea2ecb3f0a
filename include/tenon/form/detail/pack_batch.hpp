// What passes between a CPU's compiled kernels and the one that is a template on an integrand.
//
// A CPU computes the matrices of several cells at once, with a cell in each SIMD lane. Here a
// function's terms are its value and its derivatives along x, y and z.
#pragma once

#include <tenon/form/detail/point_batch.hpp>

namespace tenon::detail {

/// It is the same for every CPU, so a user's code and the library may be built for different ones.
inline constexpr int pack_width = 8;

struct alignas(pack_width * sizeof(double)) Pack {
  double lane[pack_width];
};

struct CellPack {
  Pack size;
  /// The place of each cell's first point in a PointData.
  Index first_datum[pack_width];
  int group[pack_width];
  /// As Point::cell().
  int cell[pack_width];
};

struct PointPack {
  Pack x[3];
  Pack normal[3];
};

/// The part of a point's tensor that joins two components: (test term, trial term).
struct TensorPack {
  Pack entry[basis_terms][basis_terms];
};

/// The points of some packs of cells.
struct PackBatch {
  KernelView<const CellPack> cells;
  /// (pack, point)
  KernelView<const PointPack, 2> points;
  /// (pack, point, input, input_width)
  KernelView<const Pack, 4> inputs;
  /// (test component, pack, point), for one trial component. They have no weight.
  KernelView<TensorPack, 3> tensors;
  /// (call, pack, point): the integrand at mixed functions, plain and then scaled.
  KernelView<Pack, 3> linearity;
};

/// One point of a PackBatch.
struct PackedPoint {
  const PackBatch& batch;
  Index pack;
  Index q;
  int lane;

  KOKKOS_FORCEINLINE_FUNCTION Point point(PointUse& use) const {
    const CellPack& cells = batch.cells(pack);
    const PointPack& own = batch.points(pack, q);
    const auto vector = [&](const Pack(&parts)[3]) {
      return Vec3{{parts[0].lane[lane], parts[1].lane[lane], parts[2].lane[lane]}};
    };
    return {vector(own.x),     vector(own.normal), cells.size.lane[lane],
            cells.group[lane], cells.cell[lane],   &use};
  }
  KOKKOS_FORCEINLINE_FUNCTION double input(int which, int k) const {
    return batch.inputs(pack, q, which, k).lane[lane];
  }
  KOKKOS_FORCEINLINE_FUNCTION Index datum() const {
    return batch.cells(pack).first_datum[lane] + q;
  }
};

}  // namespace tenon::detail
