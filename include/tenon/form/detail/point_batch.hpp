// What passes between the compiled kernels and the one kernel that is a template on an integrand.
//
// A function's *terms* are its value and its three reference derivatives, for each component. The
// integrand is called with one unit term at a time, which gives a small vector or tensor at each
// point.
#pragma once

#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/form/point.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>

namespace tenon::detail {

struct PointFrame {
  Point point;
  /// The rule's weight times the ratio of measures. It is 0 where the Jacobian is.
  double weight;
  /// Of each reference coordinate, in space.
  Vec3 gradient[3];
  /// The point's place in a PointData.
  Index datum;
  /// In the space's order, within the block.
  int cell;
  /// The row of the Rule's tables that gives slopes.
  int slope_row;
};

/// The doubles that an input may take at a point: three values, then their gradients.
inline constexpr int input_width = 12;

/// Which parts of the block of a point's tensor that joins two components are not 0.
struct BlockUse {
  enum : unsigned { values = 1, gradients = 2 };

  KOKKOS_FORCEINLINE_FUNCTION static unsigned of(int term) {
    return term % basis_terms == 0 ? values : gradients;
  }
  KOKKOS_FORCEINLINE_FUNCTION static int shift(int test, int trial) {
    return 2 * (3 * test + trial);
  }
};

/// The points of some consecutive cells or facets of one block.
struct PointBatch {
  KernelView<const PointFrame> frames;
  /// (point, input, input_width).
  KernelView<const double, 3> inputs;
  /// (point, entry). A tensor is (test term, trial term), and it and a vector include the weight.
  KernelView<double, 2> out;
  /// For tensors: each point's BlockUse bits.
  KernelView<unsigned> uses;
  int components;
  double factor;
  CellReporter faults;
  /// Not a constant, so that both calls of an integrand run the same code, and round alike.
  int linearity_calls = 2;
};

/// One point of a PointBatch.
struct BatchPoint {
  const PointBatch& batch;
  Index i;

  KOKKOS_FORCEINLINE_FUNCTION double input(int which, int k) const {
    return batch.inputs(i, which, k);
  }
  KOKKOS_FORCEINLINE_FUNCTION Index datum() const { return batch.frames(i).datum; }
};

// An integrand is linear if its value scales with its arguments. The scales are powers of 2, which
// round nothing. The tolerance is relative, and the floor allows for underflow.
inline constexpr double trial_scale = -4;
inline constexpr double test_scale = -2;
inline constexpr double linearity_tolerance = 1e-6;
inline constexpr double linearity_floor = 1e-290;

}  // namespace tenon::detail
