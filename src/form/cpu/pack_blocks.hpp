// Stage 6 on a CPU, for one block of the element matrices of a pack.
#pragma once

#include <tenon/check/detail/view_memory.hpp>
#include <tenon/form/detail/pass.hpp>

#include "wide.hpp"

namespace tenon::detail {

struct PackBlock {
  /// (point, entry), for the points from `first_point` on. If the tensor `is_uniform`, there is
  /// one.
  KernelView<const Wide, 2> tensors;
  int first_point;
  bool is_uniform;
  /// (test node, trial node). The first points set it, and later ones add to it.
  StridedView<Wide, 2> out;
};

/// The workspace that `contract_block` needs.
Index block_workspace(const Pass& pass);

void contract_block(const Pass& pass, const PackBlock& block, const KernelView<Wide>& workspace);

}  // namespace tenon::detail
