// What passes between the compiled kernels and the one kernel that is a template on an integrand.
//
// A function's *terms* are its value and its three reference derivatives, for each component. The
// integrand is called with one unit term at a time, which gives a small vector or tensor at each
// point.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/form/detail/point_geometry.hpp>

namespace tenon::detail {

/// The doubles that an input may take at a point: three values, then their gradients.
inline constexpr int input_width = 12;

/// Which parts of the block of a point's tensor that joins two components are not 0.
struct BlockUse {
  enum : unsigned { values = 1, gradients = 2, values_in_any_block = 0x55555555U * values };

  KOKKOS_FORCEINLINE_FUNCTION static unsigned of(int term) {
    return term % basis_terms == 0 ? values : gradients;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int shift(int test, int trial) {
    return 2 * (3 * test + trial);
  }
};

/// The points of some consecutive cells or facets of one block.
struct PointBatch {
  PointGeometry geometry;
  /// (point, input, input_width). The gradients are along the same axes as the terms.
  StridedView<const double, 3> inputs;
  /// (point, entry). A tensor is (test term, trial term), and it and a vector include the weight.
  /// Where a point has no `values_in_any_block`, only the entries between gradients may be set.
  StridedView<double, 2> out;
  /// For tensors: each point's BlockUse bits.
  KernelView<unsigned> uses;
  /// For outputs that do not include it: each point's weight.
  KernelView<double> weights;
  int test_components;
  int trial_components;
  double factor;
  /// Not a constant, so that both calls of an integrand run the same code, and round alike.
  int linearity_calls = 2;
};

/// One point of a PointBatch.
struct BatchPoint {
  const PointBatch& batch;
  Index i;
  PointFrame frame;

  KOKKOS_FORCEINLINE_FUNCTION double input(int which, int k) const {
    if (k < 3) return batch.inputs(i, which, k);
    const auto part = [&](int a) {
      return batch.inputs(i, which, k / 3 * 3 + a) * frame.gradient[a][k % 3];
    };
    return part(0) + part(1) + part(2);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index datum() const { return frame.datum; }
  KOKKOS_FORCEINLINE_FUNCTION void report(CellFault fault) const {
    batch.geometry.report(frame.cell, fault);
  }
};

// An integrand is linear if its value scales with its arguments. The scales are powers of 2, which
// round nothing. The tolerance is relative, and the floor allows for underflow.
inline constexpr double trial_scale = -4;
inline constexpr double test_scale = -2;
inline constexpr double linearity_tolerance = 1e-6;
inline constexpr double linearity_floor = 1e-290;

}  // namespace tenon::detail
