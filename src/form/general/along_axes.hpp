// The kernels for any pair of spaces, on any side of a facet. Their terms are along x, y and z,
// which all cells share.
#pragma once

#include <tenon/form/detail/sampler.hpp>

#include "axes_basis.hpp"

namespace tenon::detail {

/// As `sample_field`, with the gradients along the axes that `geometry` has.
void sample_any_field(const DefaultExec& exec, const AxesBasis& basis,
                      const PointGeometry& geometry, const AnyField& field,
                      const StridedView<double, 2>& out);

/// As `contract`, through a bounded workspace of its own.
class GeneralKernels {
 public:
  void vectors(const DefaultExec& exec, const Samples& samples, const AxesBasis& test,
               const KernelView<double, 2>& out);
  void matrices(const DefaultExec& exec, const Samples& samples, const AxesBasis& trial,
                const AxesBasis& test, const KernelView<double, 3>& out);

 private:
  /// Calls `use(first, count, memory)` for runs of the items, with `each` doubles for an item.
  void in_runs(const DefaultExec& exec, Index items, Index each,
               const std::function<void(Index, Index, KernelView<double>)>& use);

  Array<double*> workspace_;
};

}  // namespace tenon::detail
