#pragma once

#include <tenon/element/detail/lagrange_basis.hpp>

namespace tenon::detail {

/// The integrals over the reference cell of the products of two basis functions' terms, by the rule
/// of `degree`: (test node, trial node, test term, trial term).
std::vector<double> reference_integrals(CellType type, int order, int degree);

}  // namespace tenon::detail
