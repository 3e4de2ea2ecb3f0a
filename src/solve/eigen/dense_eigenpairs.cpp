// Calls Eigen's self-adjoint solver, without threads or SIMD so that its bits do not vary.
#include "dense_eigenpairs.hpp"

// A device's compiler may read this file too. Threads could change the bits.
#define EIGEN_NO_CUDA
#define EIGEN_NO_HIP
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_DONT_VECTORIZE
#define EIGEN_MPL2_ONLY
#include <Eigen/Eigenvalues>

namespace tenon::detail {

DenseEigenpairs dense_eigenpairs(const std::vector<std::vector<double>>& lower) {
  const auto size = static_cast<Eigen::Index>(lower.size());
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
  for (Eigen::Index i = 0; i < size; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) matrix(i, j) = lower[i][j];
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  DenseEigenpairs pairs;
  for (Eigen::Index k = 0; k < size; ++k) {
    const double* const column = solver.eigenvectors().data() + k * size;
    pairs.values.push_back(solver.eigenvalues()[k]);
    pairs.vectors.emplace_back(column, column + size);
  }
  return pairs;
}

}  // namespace tenon::detail
