// The cells, the boundary, the groups and the periodic seams of an MFEM mesh.
#include "mfem_mesh.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tenon/io/detail/free_facets.hpp>

namespace tenon::detail {
namespace {

using Added = MeshBuilder::Added;
using ByAttribute = std::map<int, std::vector<Added>>;

class MfemMesh {
 public:
  MfemMesh(const MfemSection& cells, const MfemNodes& nodes, const std::string& source,
           std::size_t bytes)
      : cells_(cells), basis_(nodes.basis()), source_(source), mesh_(source, bytes) {
    for (const Position& x : nodes.positions) mesh_.add_node(x);
    std::map<CellType, NodeOrder> kinds;
    std::span<const int> rest = nodes.cell_nodes;
    for (const MfemElement& cell : cells.elements) {
      NodeOrder& kind = kinds[cell.type];
      if (kind.lattice_nodes.empty()) {
        kind = {cell.type, basis_.order, std::vector<int>(lattice(cell.type, basis_.order).size())};
        std::iota(kind.lattice_nodes.begin(), kind.lattice_nodes.end(), 0);
      }
      const std::size_t width = kind.lattice_nodes.size();
      added_.push_back(mesh_.add_element(kind, std::ssize(added_), rest.first(width)));
      rest = rest.subspan(width);
      dim_ = dimension(cell.type);
    }
    if (!basis_.is_plain()) index_sides();
  }

  MeshData finish(const MfemSection& boundary) && {
    ByAttribute cells;
    for (std::size_t e = 0; e < added_.size(); ++e)
      cells[cells_.elements[e].attribute].push_back(added_[e]);
    add_groups(dim_, cells, cells_);
    add_groups(dim_ - 1, boundary.elements.empty() ? whole_boundary() : listed(boundary), boundary);
    MeshData data = std::move(mesh_).finish();
    data.is_periodic = !seams_.empty();
    data.links = std::move(seams_);
    return data;
  }

 private:
  /// The side of a cell that has these vertices, in their order.
  Added add_side(const SideIndex::Use& use, std::vector<int> vertices) {
    const MfemElement& cell = cells_.elements[use.cell];
    for (int& vertex : vertices) vertex = cell.corner_of(vertex);
    if (!goes_round(vertices, mfem_parts(cell.type, dim_ - 1)[use.side]))
      fail(source_, ": a face of element ", use.cell, " is also listed with other edges");
    return mesh_.add_side(added_[use.cell], vertices);
  }

  /// The node that a cell has for one of the file's vertices.
  int node_of(int cell, int vertex) const {
    const MfemElement& own = cells_.elements[cell];
    return added_[cell].nodes()[vtk_corners(own.type)[own.corner_of(vertex)]];
  }

  /// Where two cells share a side but put it in two places, the mesh is periodic.
  void index_sides() {
    for (int e = 0; e < std::ssize(added_); ++e) {
      const MfemElement& cell = cells_.elements[e];
      const auto& sides = mfem_parts(cell.type, dim_ - 1);
      for (int side = 0; side < std::ssize(sides); ++side) {
        const std::vector<int> vertices = cell.vertices_at(sides[side]);
        const SideIndex::Use first = sides_.add({e, side}, vertices);
        const auto is_split = [&](int vertex) {
          return node_of(first.cell, vertex) != node_of(e, vertex);
        };
        if (std::none_of(vertices.begin(), vertices.end(), is_split)) continue;
        const Added one = add_side(first, vertices);
        const Added other = add_side({e, side}, vertices);
        add_to_seams(seams_, one.list->type, one.vertices(), other.vertices(), e);
        joined_.insert({side_key(one.vertices()), side_key(other.vertices())});
      }
    }
  }

  ByAttribute listed(const MfemSection& boundary) {
    ByAttribute all;
    for (int e = 0; e < std::ssize(boundary.elements); ++e) {
      const MfemElement& facet = boundary.elements[e];
      const std::vector<int> vertices(facet.vertices.begin(),
                                      facet.vertices.begin() + num_vertices(facet.type));
      const auto use = sides_.find(vertices);
      if (!use && !basis_.is_plain())
        fail(source_, ": boundary element ", e, " is no side of any element");
      all[facet.attribute].push_back(
          use ? add_side(*use, vertices)
              : mesh_.add_element({facet.type, 1, vtk_corners(facet.type)}, e, vertices));
    }
    return all;
  }

  /// A file that lists no boundary has all of it, with the attribute 1.
  ByAttribute whole_boundary() {
    ByAttribute all;
    FreeFacets free(mesh_);
    for (const Added& cell : added_) free.count(cell);
    for (const Added& cell : added_) {
      for (const Added& facet : free.add_those_of(cell)) {
        if (!joined_.contains(side_key(facet.vertices()))) all[1].push_back(facet);
      }
    }
    return all;
  }

  /// Each attribute becomes a group, and so does each set, with a number above them.
  void add_groups(int dim, ByAttribute by_attribute, const MfemSection& section) {
    int number = 0;
    for (const auto& [attribute, elements] : by_attribute) {
      number = attribute;
      for (const Added& element : elements) mesh_.add_to_group(element, number);
    }
    for (const auto& [name, attributes] : section.sets) {
      mesh_.name_group(dim, ++number, name);
      for (const int attribute : attributes) {
        for (const Added& element : by_attribute[attribute]) mesh_.add_to_group(element, number);
      }
    }
  }

  const MfemSection& cells_;
  MfemBasis basis_;
  const std::string& source_;
  MeshBuilder mesh_;
  int dim_ = 0;
  std::vector<Added> added_;
  /// Empty if the nodes are just the vertices.
  SideIndex sides_;
  std::vector<SeamData> seams_;
  /// Both sides of each of those.
  std::set<SideKey> joined_;
};

}  // namespace

MeshData mesh_of_mfem(const MfemSection& cells, const MfemSection& boundary, const MfemNodes& nodes,
                      const std::string& source, std::size_t bytes) {
  if (cells.elements.empty()) fail(source, ": the file has no elements");
  return MfemMesh(cells, nodes, source, bytes).finish(boundary);
}

}  // namespace tenon::detail
