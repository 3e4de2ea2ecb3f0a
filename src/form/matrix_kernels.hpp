#pragma once

#include "packs/pack_matrices.hpp"
#include "waves/wave_matrices.hpp"

namespace tenon::detail {

/// Computes element matrices, with the kernels that suit the machine, the cells and the integrand.
class MatrixKernels {
 public:
  /// `matrices` is (item, row, column), for the items from `first` on. A job takes each piece in
  /// order, from item 0.
  void compute(Sampler& sampler, const Sampling& sampling, Index first,
               const KernelView<double, 3>& matrices);

 private:
  struct Found {
    Variation variation;
    bool has_values;
  };

  /// For one block and rule. Each is made on first use.
  struct Tables {
    std::optional<Rule> first_point;
    std::optional<SimplexWaves> simplices;
    std::optional<HexahedronWaves> hexahedra;
  };

  /// Asks the integrand at a piece's first point what it varies with.
  void start(Sampler& sampler, const Sampling& sampling);

  /// Calls `use(samples, found)` with each cell's tensor at its first point, along x, y and z.
  void sample_cells(Sampler& sampler, const Sampling& sampling, Index first, Index count,
                    const std::function<void(const Samples&, const Found&)>& use);

  /// Returns whether it had a kernel for the job.
  bool by_waves(Sampler& sampler, const Sampling& sampling, const WaveJob& job);

  Tables& tables(const Sampler& sampler, const Sampling& sampling);

  Found found_{};
  /// The tensor of an integrand that varies with nothing.
  Array<double***> constant_;
  Array<PointUse*> point_use_;
  PackMatrices packs_;
  /// By (block, degree).
  std::map<std::pair<int, int>, Tables> tables_;
};

}  // namespace tenon::detail
