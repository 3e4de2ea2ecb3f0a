// The eigenpairs of a small symmetric matrix, by the library Eigen. It knows nothing of Kokkos.
#pragma once

#include <vector>

namespace tenon::detail {

struct DenseEigenpairs {
  /// Ascending.
  std::vector<double> values;
  std::vector<std::vector<double>> vectors;
};

/// Row i of `lower` has the entries up to the diagonal. It is defined only if `has_eigensolver`.
DenseEigenpairs dense_eigenpairs(const std::vector<std::vector<double>>& lower);

}  // namespace tenon::detail
