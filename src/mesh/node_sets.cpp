// The elements that a set of nodes stands for.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon::detail {
namespace {

void mark_points(const KernelView<const int, 2>& points, const KernelView<int>& marks) {
  launch_for(
      "tenon::mesh::mark_node_set", range(DefaultExec(), points.extent(0)),
      KOKKOS_LAMBDA(Index i) { Kokkos::atomic_fetch_or(&marks(points(i, 0)), 1); });
}

/// Adds the elements that are all marked, and looks at the facets of those that are in part.
/// Unless they are `on_boundary`, straight edges and faces may be chords between the set's nodes.
void add_spanned(const CellBlock& block, const KernelView<const int>& marks, bool on_boundary,
                 int cell_dim, std::vector<CellBlock>& out) {
  const int dim = dimension(block.type);
  const bool counts = on_boundary || block.order > 1 || dim == 0 || dim == cell_dim;
  if (counts) {
    const CellBlock whole = with_marks(block, marks, block.width(), block.width());
    if (whole.size() > 0) out.push_back(whole);
  }
  const CellBlock touched = with_marks(block, marks, 1, block.width() - (counts ? 1 : 0));
  if (touched.size() == 0) return;
  for (const CellBlock& facets : list_facets(touched))
    add_spanned(facets, marks, on_boundary, cell_dim, out);
}

}  // namespace

CellBlock with_marks(const CellBlock& block, const KernelView<const int>& marks, int least,
                     int most) {
  const KernelView nodes = block.nodes;
  const auto members = list_where(
      DefaultExec(), block.size(), KOKKOS_LAMBDA(Index e) {
        int count = 0;
        for (int n = 0; n < nodes.extent(1); ++n) count += marks(nodes(e, n));
        return count >= least && count <= most;
      });
  return select(block, members);
}

std::vector<CellBlock> spanned_by(const Mesh& mesh, const Group& group) {
  if (!group.is_node_set) return elements_of(mesh, group);
  if (!group.spanned.empty()) return group.spanned;
  const auto marks =
      zeros<int*>(DefaultExec(), "tenon::mesh::node_set", mesh.coordinates().extent(0));
  for (const CellBlock& points : group.elements) mark_points(points.nodes, marks);
  std::vector<CellBlock> all;
  for (const CellBlock& cells : mesh.cells()) add_spanned(cells, marks, false, mesh.dim(), all);
  for (const CellBlock& facets : boundary_facets(with_seams(mesh, {}, {})))
    add_spanned(facets, marks, true, mesh.dim(), all);
  return all;
}

}  // namespace tenon::detail
