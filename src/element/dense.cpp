// Multiplies small dense matrices, and inverts them by Gauss-Jordan elimination with pivoting.
#include <cmath>
#include <tenon/element/detail/dense.hpp>

namespace tenon::detail {

Dense operator*(const Dense& a, const Dense& b) {
  Dense product(a.rows(), b.columns);
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t k = 0; k < a.columns; ++k) {
      const double factor = a(i, k);
      if (factor == 0) continue;
      for (std::size_t j = 0; j < b.columns; ++j) product(i, j) += factor * b(k, j);
    }
  }
  return product;
}

Dense inverted(Dense matrix) {
  const std::size_t size = matrix.columns;
  Dense result(size, size);
  for (std::size_t i = 0; i < size; ++i) result(i, i) = 1;
  for (std::size_t k = 0; k < size; ++k) {
    std::size_t best = k;
    for (std::size_t i = k + 1; i < size; ++i)
      best = std::abs(matrix(i, k)) > std::abs(matrix(best, k)) ? i : best;
    const double pivot = matrix(best, k);
    for (Dense* const half : {&matrix, &result}) {
      for (std::size_t j = 0; j < size; ++j) {
        std::swap((*half)(k, j), (*half)(best, j));
        (*half)(k, j) /= pivot;
      }
    }
    for (std::size_t i = 0; i < size; ++i) {
      const double factor = matrix(i, k);
      for (std::size_t j = 0; j < size && i != k && factor != 0; ++j) {
        matrix(i, j) -= factor * matrix(k, j);
        result(i, j) -= factor * result(k, j);
      }
    }
  }
  return result;
}

}  // namespace tenon::detail
