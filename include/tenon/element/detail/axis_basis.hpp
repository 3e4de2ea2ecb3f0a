// The 1D Lagrange basis that sum factorisation applies along each axis of a cell.
#pragma once

#include <tenon/element/detail/lagrange_basis.hpp>

namespace tenon::detail {

/// The basis along one axis, for sum factorisation: (value or slope, point, node), with the nodes
/// in the order of their positions.
std::vector<double> tabulate_axis(int order, const std::vector<Position>& points);

}  // namespace tenon::detail
