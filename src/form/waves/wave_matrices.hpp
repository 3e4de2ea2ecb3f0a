// Element matrices as a GPU wants them. One kernel goes from coordinates to matrices, and the lanes
// of a wave write those in contiguous runs.
#pragma once

#include <tenon/form/detail/sampler.hpp>

namespace tenon::detail {

/// An integrand's tensors along x, y and z, with no weight. Each holds in a whole cell.
struct CellTensors {
  /// (item, test term, trial term), over all components. One item may stand for all.
  StridedView<const double, 3> values;

  /// In the block of two components.
  KOKKOS_FORCEINLINE_FUNCTION double entry(Index item, int test, int trial, int a, int b) const {
    return values(min(item, values.extent(0) - 1), test * basis_terms + a, trial * basis_terms + b);
  }
  /// The entries of its row `a` that take the trial function's gradient.
  KOKKOS_FORCEINLINE_FUNCTION Vec3 slopes(Index item, int test, int trial, int a) const {
    return vec_of([&](int k) { return entry(item, test, trial, a, 1 + k); });
  }

  /// Calls `store(a, b, value)` for the block of two components, turned to the reference terms from
  /// `First` on, and weighted. Returns whether all are finite.
  template <int First, class Store>
  KOKKOS_FORCEINLINE_FUNCTION bool turn(Index item, int test, int trial, const Vec3 (&gradient)[3],
                                        double weight, const Store& store) const {
    const auto given = [&](int a, int b) { return entry(item, test, trial, a, b); };
    const auto row = [&](int a) { return slopes(item, test, trial, a); };
    double sum = 0;
    const auto keep = [&](int a, int b, double value) {
      sum += value;
      store(a, b, value);
    };
    if (First == 0) keep(0, 0, weight * given(0, 0));
    TENON_UNROLL
    for (int a = 0; a < 3; ++a) {
      const Vec3 slope = weight * gradient[a];
      if (First == 0) {
        keep(0, 1 + a, dot(slope, row(0)));
        keep(1 + a, 0, dot(slope, Vec3{{given(1, 0), given(2, 0), given(3, 0)}}));
      }
      const Vec3 flux = slope[0] * row(1) + slope[1] * row(2) + slope[2] * row(3);
      TENON_UNROLL
      for (int b = 0; b < 3; ++b) keep(1 + a, 1 + b, dot(flux, gradient[b]));
    }
    return isfinite(sum);
  }
};

/// Some consecutive items of one block, and their matrices.
struct WaveJob {
  KernelView<const double, 2> coordinates;
  KernelView<const int, 2> vertices;
  Items items;
  DofLayout dofs;
  CellReporter faults;
  /// (item, row, column)
  KernelView<double, 3> matrices;
  /// Without them, the terms from 1 on are enough.
  bool has_values = true;
  /// For straight cells. Hexahedra above order 1 may have `at_points` instead.
  CellTensors in_cells = {};
  Samples at_points = {};
};

/// Cells that have a closed form. Returns whether the job suits that, and was done.
bool first_order_waves(const DefaultExec& exec, const Machine& machine, const WaveJob& job);

/// Straight triangles and tetrahedra, from integrals over the reference cell.
class SimplexWaves {
 public:
  SimplexWaves(const DefaultExec& exec, CellType type, const Element& element, int degree);

  void operator()(const DefaultExec& exec, const Machine& machine, const WaveJob& job) const;

 private:
  /// (test term, trial term, matrix entry)
  Array<double***> integrals_;
  /// By matrix entry: test component × components + trial component.
  Array<int*> pairs_;
};

/// Hexahedra by sum factorisation.
class HexahedronWaves {
 public:
  /// The rule must have as many points as the element has nodes, and a cell must fit the scratch.
  static bool suits(const Machine& machine, int order, int degree, bool has_values);

  HexahedronWaves(const DefaultExec& exec, int order);

  void operator()(const DefaultExec& exec, const Machine& machine, const WaveJob& job) const;

  struct Tables {
    /// Along one axis: (value or slope, point, node), with the nodes in the order of their places.
    std::vector<double> host_basis;
    Array<double***> basis;
    /// (offset from the centre or weight, point)
    Array<double**> rule;
    /// (z, y, x)
    Array<int***> nodes;
  };

 private:
  Tables tables_;
};

}  // namespace tenon::detail
