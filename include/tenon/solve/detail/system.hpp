#pragma once

#include <initializer_list>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon::detail {

/// Throws unless A is square, the vectors have its size, and each fixed dof is one of its rows.
void check_system(const char* caller, const DefaultExec& exec, const Matrix& A,
                  std::initializer_list<Vector> vectors,
                  const Kokkos::View<const int*, DefaultMemory>& fixed);

}  // namespace tenon::detail
