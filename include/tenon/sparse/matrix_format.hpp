// The orders in which a plan can lay out a matrix's values.
#pragma once

namespace tenon {

enum class MatrixFormat {
  csr,        ///< The graph joins dofs, and each of its entries has one value.
  block_csr,  ///< The graph joins nodes. Each entry has components × components values, by rows.
};

}  // namespace tenon
