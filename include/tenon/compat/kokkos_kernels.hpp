// The matrix types of Kokkos Kernels. Its BsrMatrix has had its present layout since
// version 4.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

#if KOKKOS_VERSION >= 40000
#include <KokkosSparse_BsrMatrix.hpp>
#define TENON_HAS_BSR_MATRIX
#endif
