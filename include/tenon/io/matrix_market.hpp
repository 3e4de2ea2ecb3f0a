// Exports an assembled matrix as a .mtx file, which SciPy and other solvers read.
#pragma once

#include <filesystem>
#include <tenon/sparse/linear_algebra.hpp>

namespace tenon {

/// Writes every stored entry, in `coordinate real general` form, with digits enough to read back
/// the same bits. An existing file is replaced only once the new one is whole.
void write_matrix_market(const std::filesystem::path& path, const Matrix& A);

}  // namespace tenon
