// Which orders of a space suit a mesh.
#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon {
namespace detail {
namespace {

/// (node, node): takes a cell's nodes to where they would be if its geometry had only this order.
std::vector<double> lowered_geometry(const CellBlock& block, int order) {
  const std::vector<Position> coarse = lattice_positions(block.type, order);
  std::vector<Position> fine = lattice_positions(block.type, block.order);
  const std::size_t width = block.width();
  fine.resize(width);
  const auto down = tabulate_shape(block.type, block.order, block.width(), coarse);
  const auto up = tabulate_shape(block.type, order, static_cast<int>(coarse.size()), fine);
  std::vector<double> weights(width * width);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t j = 0; j < coarse.size(); ++j)
      weights[k] += up[k / width * basis_terms * coarse.size() + j] *
                    down[j * basis_terms * width + k % width];
  }
  return weights;
}

}  // namespace
}  // namespace detail

int highest_order(const Mesh& mesh) {
  const detail::Topology topology(mesh.cells(), mesh.coordinates());
  if (topology.vertices.repeats_nodes()) return 1;  // A cell has collapsed.
  const auto is_pyramid = [](const CellBlock& block) { return block.type == CellType::pyramid; };
  return std::any_of(mesh.cells().begin(), mesh.cells().end(), is_pyramid)
             ? detail::max_pyramid_order
             : detail::max_order;
}

std::optional<std::int64_t> cell_curved_beyond(const Mesh& mesh, int order) {
  // Of a cell's size. It allows for the digits that a file keeps.
  constexpr double straight = 1e-4;
  const std::vector<double> x = detail::to_host(DefaultExec(), mesh.coordinates());
  for (const CellBlock& block : mesh.cells()) {
    if (block.order <= order) continue;
    const std::vector<double> weights = detail::lowered_geometry(block, order);
    const std::vector<int> nodes = detail::to_host(DefaultExec(), block.nodes);
    const Index width = block.width();
    for (Index cell = 0; cell < block.size(); ++cell) {
      const auto at = [&](Index n, int axis) {
        return x[Index{3} * nodes[cell * width + n] + axis] -
               x[Index{3} * nodes[cell * width] + axis];
      };
      double size = 0;
      double bend = 0;
      for (Index k = 0; k < 3 * width; ++k) {
        const auto axis = static_cast<int>(k % 3);
        double gap = at(k / 3, axis);
        size = std::max(size, std::abs(gap));
        for (Index n = 0; n < width; ++n) gap -= weights[k / 3 * width + n] * at(n, axis);
        bend = std::max(bend, std::abs(gap));
      }
      if (bend > straight * size) return detail::entry_on_host(DefaultExec(), block.numbers, cell);
    }
  }
  return std::nullopt;
}

}  // namespace tenon
