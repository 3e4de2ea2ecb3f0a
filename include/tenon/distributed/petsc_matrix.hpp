// Joins the matrices that the ranks have assembled into one parallel Mat for PETSc.
#pragma once

#include <petscmat.h>

#include <tenon/distributed/global_dofs.hpp>

namespace tenon {

/// The ranks' matrices as one of PETSc's, with its block size and, for a space of displacements,
/// its rigid-body modes. All ranks make each call together. Copies share the matrix.
class PetscMatrix {
 public:
  /// Hands over the pattern of `A`, once, and its values.
  PetscMatrix(const GlobalDofs& dofs, const Matrix& A);

  /// Hands over the values that `A` has now.
  void refill() const;

  Mat mat() const { return mat_.get(); }

 private:
  Matrix local_;
  std::shared_ptr<std::remove_pointer_t<Mat>> mat_;
};

}  // namespace tenon
