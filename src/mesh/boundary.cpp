// Lists cells' facets as elements, and finds the boundary as those that have no neighbour.
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/neighbours.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon::detail {
namespace {

/// `alike` are the element's facets from `first` on.
CellBlock list_alike(const CellBlock& block, const std::vector<SubCell>& alike, int first,
                     const KernelView<const std::uint8_t, 2>& chosen) {
  const DefaultExec exec;
  std::vector<int> table;
  for (const SubCell& facet : alike) {
    const auto own = facet_nodes(block.type, facet, block.order, block.width());
    table.insert(table.end(), own.begin(), own.end());
  }
  const int each = static_cast<int>(alike.size());
  const int width = static_cast<int>(table.size()) / each;
  const Index count = Index{block.size()} * each;
  const auto is_chosen = KOKKOS_LAMBDA(Index i) {
    return chosen.empty() ? 1 : int{chosen(i / each, first + i % each)};
  };
  const Index size = total("tenon::mesh::count_facets", exec, count, is_chosen);
  const auto table_array = to_device<int**>(exec, "tenon::mesh::facet_nodes", table, each, width);
  CellBlock result{alike.front().type, block.order,
                   allocate<int**>(exec, "tenon::mesh::nodes", size, width),
                   allocate<std::int64_t*>(exec, "tenon::mesh::numbers", size)};
  const KernelView local = table_array;
  const KernelView nodes = block.nodes;
  const KernelView numbers = block.numbers;
  const KernelView new_nodes = result.nodes;
  const KernelView new_numbers = result.numbers;
  lay_out(
      "tenon::mesh::list_facets", exec, count, is_chosen,
      KOKKOS_LAMBDA(Index i, Index facet, Index listed) {
        if (listed == 0) return;
        new_numbers(facet) = numbers(i / each);
        for (int j = 0; j < width; ++j) new_nodes(facet, j) = nodes(i / each, local(i % each, j));
      });
  return result;
}

}  // namespace

std::vector<CellBlock> list_facets(const CellBlock& block,
                                   const KernelView<const std::uint8_t, 2>& chosen) {
  std::vector<CellBlock> blocks;
  int first = 0;
  for (const auto& alike : by_type(facets(block.type))) {
    blocks.push_back(list_alike(block, alike, first, chosen));
    first += static_cast<int>(alike.size());
  }
  return blocks;
}

std::vector<CellBlock> boundary_facets(const Mesh& mesh) {
  const DefaultExec exec;
  const auto neighbour_array =
      find_neighbours({mesh.cells(), mesh.coordinates()}, mesh.seams(), mesh.source());
  const Index width = static_cast<Index>(neighbour_array.extent(1));
  const auto alone_array =
      allocate<std::uint8_t**>(exec, "tenon::mesh::facet_alone", mesh.num_cells(), width);
  const KernelView neighbours = neighbour_array;
  const KernelView alone = alone_array;
  launch_for(
      "tenon::mesh::find_boundary", range(exec, alone.size()), KOKKOS_LAMBDA(Index i) {
        alone(i / width, i % width) = neighbours(i / width, i % width).block < 0 ? 1 : 0;
      });
  std::vector<CellBlock> blocks;
  Index first = 0;
  for (const CellBlock& cells : mesh.cells()) {
    const auto own =
        list_facets(cells, alone.subview(std::pair(first, first + cells.size()), Kokkos::ALL));
    blocks.insert(blocks.end(), own.begin(), own.end());
    first += cells.size();
  }
  if (const Part* const part = mesh.part()) {
    for (CellBlock& block : blocks)
      block = with_marks(block, part->is_surrounded, 1, block.width());
  }
  return blocks;
}

}  // namespace tenon::detail
