// The compiled kernels before and after an integrand.
#pragma once

#include <tenon/form/detail/sampler.hpp>

namespace tenon::detail {

/// Sets `out`, which is (point, input_width), to a field's values and reference gradients.
void sample_field(const DefaultExec& exec, const Sampling& sampling, const PointGeometry& geometry,
                  const AnyField& field, const StridedView<double, 2>& out);

/// Sets `out(point, 0)` by calling the host. It waits.
void sample_on_host(Sampler& sampler, const HostFunction& function, const PointGeometry& geometry,
                    const StridedView<double, 2>& out);

/// Contracts the points' vectors or tensors with the basis. The output has one entry for each item.
void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 2>& vectors);
void contract(const DefaultExec& exec, const Samples& samples,
              const KernelView<const double, 3>& basis, const DofLayout& dofs,
              const KernelView<double, 3>& matrices);

}  // namespace tenon::detail
