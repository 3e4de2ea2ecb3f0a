// The elements that a set of nodes stands for.
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>
#include <tenon/parallel/detail/ranges.hpp>

namespace tenon {
namespace detail {
namespace {

/// By node of the mesh: 1 if one of the elements has it.
Array<int*> marks_of(Index size, const std::vector<CellBlock>& elements) {
  const DefaultExec exec;
  auto array = zeros<int*>(exec, "tenon::mesh::node_set", size);
  const KernelView marks = array;
  for (const CellBlock& block : elements) {
    const KernelView nodes = KernelView(block.nodes).reshape(block.nodes.size());
    launch_for(
        "tenon::mesh::mark_node_set", range(exec, nodes.size()),
        KOKKOS_LAMBDA(Index i) { Kokkos::atomic_fetch_or(&marks(nodes(i)), 1); });
  }
  fence(exec, "tenon::mesh::mark_node_set");
  return array;
}

/// Adds the elements that are all marked, and looks at the facets of those that are in part. A
/// straight one of fewer than `sure_dim` dimensions counts only if one of its nodes is among the
/// `anchors`: otherwise it may be a chord between the set's nodes.
void add_spanned(const CellBlock& block, const KernelView<const int>& marks,
                 const KernelView<const int>& anchors, int sure_dim, std::vector<CellBlock>& out) {
  const int dim = dimension(block.type);
  const bool may_be_chord = block.order == 1 && dim > 0 && dim < sure_dim;
  CellBlock whole = with_marks(block, marks, block.width(), block.width());
  if (may_be_chord) whole = with_marks(whole, anchors, 1, block.width());
  if (whole.size() > 0) out.push_back(whole);
  const CellBlock touched = with_marks(block, marks, 1, block.width() - (may_be_chord ? 0 : 1));
  if (touched.size() == 0 || dim == 0) return;
  for (const CellBlock& facets : list_facets(touched))
    add_spanned(facets, marks, anchors, sure_dim, out);
}

Index count_marks(const KernelView<const int>& marks) {
  return total(
      "tenon::mesh::count_marks", DefaultExec(), marks.size(),
      KOKKOS_LAMBDA(Index i) { return marks(i); });
}

/// The facets whose nodes are all marked.
std::vector<CellBlock> all_marked(std::vector<CellBlock> facets,
                                  const KernelView<const int>& marks) {
  for (CellBlock& block : facets) block = with_marks(block, marks, block.width(), block.width());
  return facets;
}

/// Replaces `others` by the marks that it lacks.
void keep_the_rest(const KernelView<const int>& marks, const KernelView<int>& others) {
  launch_for(
      "tenon::mesh::other_nodes", range(DefaultExec(), marks.size()),
      KOKKOS_LAMBDA(Index i) { others(i) = others(i) == 0 ? marks(i) : 0; });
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

std::vector<CellBlock> spanned_among(const std::vector<CellBlock>& cells,
                                     const std::vector<CellBlock>& boundary,
                                     const std::vector<CellBlock>& points, Index nodes,
                                     Index used_nodes) {
  const auto marks = marks_of(nodes, points);
  // A node that a facet of the boundary accounts for gives no reason to go through the body.
  const auto inner = marks_of(nodes, all_marked(boundary, marks));
  keep_the_rest(marks, inner);
  // A set with no other node is a surface, unless it is all there is. A cell in its corner is then
  // a chord too.
  const bool is_surface = count_marks(inner) == 0 && count_marks(marks) < used_nodes;
  std::vector<CellBlock> all;
  for (const CellBlock& block : cells)
    add_spanned(block, marks, inner, dimension(block.type) + (is_surface ? 1 : 0), all);
  for (const CellBlock& facets : boundary)
    add_spanned(facets, marks, marks, dimension(facets.type) + 1, all);
  return all;
}

std::vector<CellBlock> spanned_by(const Mesh& mesh, const Group& group) {
  if (!group.is_node_set) return elements_of(mesh, group);
  if (!group.spanned.empty()) return group.spanned;
  const Index nodes = mesh.coordinates().extent_int(0);
  return spanned_among(mesh.cells(), boundary_facets(mesh.with_seams({}, {})), group.elements,
                       nodes, count_marks(marks_of(nodes, mesh.cells())));
}

bool cover(const Mesh& mesh, const std::vector<CellBlock>& blocks, const Group& node_set) {
  const auto marked = [&](const std::vector<CellBlock>& elements) {
    return to_host(DefaultExec(), marks_of(mesh.coordinates().extent_int(0), elements));
  };
  const std::vector<int> in_set = marked(node_set.elements);
  const std::vector<int> in_cells = marked(mesh.cells());
  const std::vector<int> in_blocks = marked(blocks);
  bool has_any = false;
  for (std::size_t node = 0; node < in_set.size(); ++node) {
    if (in_set[node] == 0 || in_cells[node] == 0) continue;
    if (in_blocks[node] == 0) return false;
    has_any = true;
  }
  return has_any || node_set.size() == 0;
}

namespace {

Group boundary_within(const Mesh& mesh, const Group& group) {
  const auto marks = marks_of(mesh.coordinates().extent_int(0),
                              group.spanned.empty() ? group.elements : group.spanned);
  return {group.name, group.number, mesh.dim() - 1, {}, all_marked(boundary_facets(mesh), marks)};
}

}  // namespace
}  // namespace detail

Group loaded_part(const Mesh& mesh, const Group& group) {
  if (!group.is_node_set || mesh.dim() == 1) return group;
  Group facets = detail::boundary_within(mesh, group);
  if (mesh.ranks().sum(facets.size()) == 0) {
    detail::fail(
        mesh.source(), ": the node set ", detail::describe(group),
        " has no facet of the boundary whose nodes are all in it, so it cannot take a load or an "
        "integral");
  }
  return facets;
}

bool lies_on_boundary(const Mesh& mesh, const Group& node_set) {
  const Group facets = detail::boundary_within(mesh, node_set);
  const Ranks ranks = mesh.ranks();
  return ranks.sum(facets.size()) > 0 &&
         ranks.sum(detail::cover(mesh, facets.elements, node_set) ? 0 : 1) == 0;
}

}  // namespace tenon
