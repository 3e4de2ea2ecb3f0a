// Tabulates a line's shape functions and their slopes, with the nodes from left to right.
#include <tenon/element/detail/axis_basis.hpp>
#include <tenon/element/detail/lattice.hpp>

namespace tenon::detail {

std::vector<double> tabulate_axis(int order, const std::vector<Position>& points) {
  const auto nodes = lattice(CellType::line, order);
  const auto table = tabulate_lagrange(CellType::line, order, points);
  std::vector<double> all;
  for (const int term : {0, 1}) {
    for (std::size_t q = 0; q < points.size(); ++q) {
      for (int k = 0; k <= order; ++k)
        all.push_back(
            table[(q * basis_terms + term) * nodes.size() + lattice_index(nodes, {k, 0, 0})]);
    }
  }
  return all;
}

}  // namespace tenon::detail
