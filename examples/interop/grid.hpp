// The problem of the Tpetra and hypre programs: squares on a grid, with a dof at each corner.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

namespace grid {

constexpr int side = 40;
constexpr int num_dofs = (side + 1) * (side + 1);

using Element = std::array<int, 4>;

/// The elements that touch a rank's rows, which are those from `begin` up to `end`.
inline std::vector<Element> elements_at(int begin, int end) {
  std::vector<Element> elements;
  for (int square = 0; square < side * side; ++square) {
    const int corner = square + square / side;
    const Element dofs{corner, corner + 1, corner + side + 2, corner + side + 1};
    if (std::any_of(dofs.begin(), dofs.end(), [&](int d) { return begin <= d && d < end; })) {
      elements.push_back(dofs);
    }
  }
  return elements;
}

/// An entry of an element's matrix, which differs from step to step. It is not symmetric, so a
/// transposed result would show. Integers sum exactly, in any order.
inline double entry(const Element& dofs, int i, int j, int step) {
  const int stiffness = 1 + (dofs[0] + step) % 5;
  return stiffness * (i == j ? 35 : -10) + (i < j ? -step : 0);
}

}  // namespace grid
