// The arguments of the kernels that find the sparsity pattern, for rows of about one length.
#pragma once

#include <tenon/sparse/detail/row_survey.hpp>

namespace tenon::detail {

/// One launch of the pattern kernel: the leading rows of one size class.
struct PatternLaunch {
  Couplings couplings;
  KernelView<RowInfo> rows;
  KernelView<const int> leaders;
  Slots slots;
  int most_candidates;
  bool count_only;

  /// Of a leading row, and of those that follow it.
  KOKKOS_FORCEINLINE_FUNCTION void set_length(Index node, int length) const {
    do {
      rows(node++).length = length;
    } while (node < rows.extent(0) && rows(node).follows);
  }
};

}  // namespace tenon::detail
