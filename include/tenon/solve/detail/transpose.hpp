// The transpose of a matrix, with sorted rows and the same bits on every run.
#pragma once

#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail {

class MatrixTranspose {
 public:
  /// It reads only the graph of `A`.
  MatrixTranspose(const DefaultExec& exec, const Matrix& A);

  const Matrix& matrix() const { return matrix_; }
  /// Takes the values of a matrix on that graph.
  void fill(const DefaultExec& exec, const Matrix& A) const;

 private:
  Matrix matrix_;
  /// By entry: its place in its row of A.
  Array<int*> places_;
};

}  // namespace tenon::detail
