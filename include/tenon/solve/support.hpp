#pragma once

#include <optional>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

/// The lowest dof that has a load in `b` and no path through the graph of A to a `fixed` dof.
/// A diffusion problem with such a dof has no unique solution.
std::optional<int> find_unsupported_load(const DefaultExec& exec, const Matrix& A, const Vector& b,
                                         const Kokkos::View<const int*, DefaultMemory>& fixed);

}  // namespace tenon
