// The steps of a CPU's element matrices, each on one pack of cells.
#pragma once

#include <tenon/form/detail/sampler.hpp>

#ifndef TENON_HAS_GPU

#include "wide.hpp"

namespace tenon::detail {

/// The cells of a pack, in the space's order. Past a piece's end, the last one is repeated.
struct PackCells {
  int cell[pack_width];

  /// Reports the cells in whose lanes `marks` has a bit.
  void report(const CellReporter& faults, const Wide& marks, CellFault fault) const {
    if (!any(marks)) return;
    for (int lane = 0; lane < pack_width; ++lane) {
      if (marks[lane] != 0) faults.report(cell[lane], fault);
    }
  }
};

struct FramePack {
  /// Of each reference coordinate, in space.
  WideVec gradient[3];
  /// The ratio of measures.
  Wide ratio;
};

/// One block's cells, at the points of one rule.
class PackGeometry {
 public:
  PackGeometry(const Space& space, const Sampling& sampling, const BlockLabels& labels);

  bool is_affine() const { return is_affine_; }
  Index nodes() const { return nodes_.extent(1); }

  /// Sets `offsets`, by node: the first node's position, and the others' from there.
  void gather(const PackCells& cells, const KernelView<WideVec>& offsets) const;

  /// Sets `frames`, which is by point, but an affine cell has one.
  void place(const PackCells& cells, const CellReporter& faults,
             const KernelView<const WideVec>& offsets, const KernelView<FramePack>& frames) const;

  /// Sets what an integrand may ask of the cells, and of their first points. Only a surface needs
  /// its `frames` set.
  void describe(const PackCells& cells, const KernelView<const WideVec>& offsets,
                const KernelView<const FramePack>& frames, CellPack& shared,
                const KernelView<PointPack>& points) const;

 private:
  KernelView<const double, 2> coordinates_;
  KernelView<const int, 2> nodes_;
  KernelView<const double, 3, Kokkos::LayoutLeft> basis_;
  KernelView<const int> order_;
  BlockLabels labels_;
  int dim_;
  int vertices_;
  bool is_affine_;
};

/// A field among the inputs.
class PackField {
 public:
  PackField(const Sampling& sampling, const AnyField& field, int input);

  Index nodes() const { return nodes_.extent(1); }

  /// Sets its part of `inputs`, which is (point, input, input_width). `own` is workspace, by node.
  void sample(const PackCells& cells, const KernelView<const FramePack>& frames,
              const KernelView<Wide>& own, const KernelView<Pack, 3>& inputs) const;

 private:
  KernelView<const double, 3> basis_;
  KernelView<const int, 2> nodes_;
  KernelView<const double> values_;
  DofLayout dofs_;
  int components_;
  int input_;
};

/// What a contraction starts from: tensors by reference terms, times the ratio of measures.
struct ReferenceTensors {
  /// (point, test term, trial term). It has one point if the tensor is the same at all.
  KernelView<const Wide, 3> values;
  /// The terms from `first` up to `end` are set. The others are 0.
  int first;
  int end;
};

/// Turns the tensors at a pack's points into `workspace`. One tensor, or one frame, may stand for
/// all points. Sets bits of `not_finite` in the lanes where they are not.
ReferenceTensors to_reference(const KernelView<const TensorPack>& tensors,
                              const KernelView<const FramePack>& frames, double factor,
                              const KernelView<Wide>& workspace, Wide& not_finite);

bool joins_only_gradients(const TensorPack& tensor);

/// The `block` for such a tensor, on cells that have a closed form. Sets bits of the last two in
/// the lanes at fault.
void first_order_block(const KernelView<const WideVec>& offsets, const TensorPack& tensor,
                       double factor, const KernelView<Wide>& block, Wide& tangled,
                       Wide& not_finite);

/// From the tensors at points to the block of the element matrices that joins two components.
class PackContraction {
 public:
  PackContraction(CellType type, int order, int degree);

  /// In Wides.
  Index workspace() const;

  /// `block` is (test node, trial node), in row-major order.
  void operator()(const ReferenceTensors& tensors, const KernelView<Wide>& workspace,
                  const KernelView<Wide>& block) const;

 private:
  void by_reference_tensor(const ReferenceTensors& tensors, const KernelView<Wide>& block) const;
  void by_points(const ReferenceTensors& tensors, const KernelView<Wide>& fluxes,
                 const KernelView<Wide>& block) const;
  template <int N, int Dim>
  void by_axes(const ReferenceTensors& tensors, const KernelView<Wide>& workspace,
               const KernelView<Wide>& block) const;

  bool is_cube_;
  int dim_;
  int nodes_;
  int points_;
  /// Along one axis of a quadrilateral or a hexahedron.
  int axis_nodes_;
  int axis_points_;

  // On all but quadrilaterals and hexahedra.
  std::vector<double> weights_;
  /// (point, term, node)
  std::vector<double> basis_;
  /// (test node, trial node, test term, trial term): the integrals over the reference cell.
  std::vector<double> integrals_;

  // On those.
  /// (test node, trial node, kind, point), along one axis, with the weights. Bit 1 of the kind
  /// takes the test function's derivative, and bit 0 the trial function's.
  std::vector<double> products_;
  /// (x pair, y pair, z pair): the place in the block. A pair is (test node, trial node).
  std::vector<int> places_;
};

}  // namespace tenon::detail

#endif
