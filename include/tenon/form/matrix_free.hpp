// Partial assembly: an operator that multiplies vectors from data kept at quadrature points.
#pragma once

#include <memory>
#include <tenon/check/detail/data_of.hpp>
#include <tenon/space/space.hpp>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {
namespace detail {
struct StoredTerm;
}

/// A bilinear form that multiplies vectors without a matrix. It keeps a small tensor for each
/// quadrature point. An Assembler makes it and assembles into it, as it does a Matrix.
///
/// Copies share their data and their workspace, so a call must end before any starts the next.
class MatrixFree {
 public:
  const Space& space() const { return space_; }

  /// y = A x, with the same bits on every run. It allocates nothing, and returns without waiting.
  void apply(const DefaultExec& exec, const Vector& x, const Vector& y) const;

  Vector diagonal(const DefaultExec& exec) const;

 private:
  friend detail::Access;
  friend class Assembler;
  explicit MatrixFree(const Space& space);

  Space space_;
  std::shared_ptr<std::vector<detail::StoredTerm>> data_;
};

namespace detail {

/// Entry (dof, c) joins the dof to component c of its own node.
Array<double**> diagonal_blocks(const DefaultExec& exec, const MatrixFree& A);

/// A number that changes with each assembly into it.
std::uint64_t assemblies_of(const MatrixFree& A);

}  // namespace detail
}  // namespace tenon
