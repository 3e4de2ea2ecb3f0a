#pragma once

#include <memory>
#include <tenon/form/detail/sampler.hpp>

namespace tenon::detail {

class PackContraction;

/// A CPU's element matrices, with a cell in each SIMD lane. A thread takes a few packs of cells
/// through all the steps, so the data at their points stay in its cache.
class PackMatrices {
 public:
  /// A run of items must start at a multiple of this. A cell then has the same neighbours in its
  /// pack, and so the same bits, however the items are cut.
  static constexpr int alignment = 64;

  /// Facets, lines, host functions, fields of moments and the largest rules go point by point.
  static bool suits(const Sampler& sampler, const Sampling& sampling);

  /// `matrices` is (item, row, column), for the items from `first` on. `constant` is the tensor of
  /// an integrand that has no `variation`: (1, test term, trial term).
  void compute(Sampler& sampler, const Sampling& sampling, Variation variation,
               const KernelView<const double, 3>& constant, Index first,
               const KernelView<double, 3>& matrices);

 private:
  /// By (block, degree).
  std::map<std::pair<int, int>, std::shared_ptr<PackContraction>> contractions_;
};

}  // namespace tenon::detail
