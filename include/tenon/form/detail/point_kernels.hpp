// The compiled kernels before and after an integrand.
#pragma once

#include <tenon/form/detail/sampler.hpp>

namespace tenon::detail {

/// What the points of one item share.
struct ItemGeometry {
  /// At the cell's centre.
  Vec3 orientation;
  double size;
};

/// Sets `frames`, which is (item, point), and reports the cells that are tangled. `shared` is
/// workspace.
void place_points(const Sampler& sampler, const Sampling& sampling, const Items& items,
                  const BlockLabels& labels, const KernelView<ItemGeometry>& shared,
                  const KernelView<PointFrame, 2>& frames, const CellReporter& faults);

/// Sets `out`, which is (point, input_width), to a field's values and gradients.
void sample_field(const DefaultExec& exec, const Sampling& sampling, const Items& items,
                  const AnyField& field, const KernelView<const PointFrame, 2>& frames,
                  const KernelView<double, 2>& out);

/// Sets `out(point, 0)` by calling the host. It waits.
void sample_on_host(const DefaultExec& exec, const HostFunction& function,
                    const KernelView<const PointFrame>& frames, const KernelView<double, 2>& out);

/// Contracts the points' vectors or tensors with the basis. The output has one entry for each item.
void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 2>& vectors);
void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 3>& matrices);

}  // namespace tenon::detail
