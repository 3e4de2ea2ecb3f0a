// The nodes of an MFEM mesh, which its file gives as a field on the cells.
#pragma once

#include <map>
#include <tenon/io/detail/scanner.hpp>
#include <tenon/io/detail/sides.hpp>

#include "mfem_basis.hpp"

namespace tenon::detail {

struct MfemElement {
  CellType type;
  int attribute;
  /// In VTK's order.
  std::array<int, max_vertices> vertices;

  /// Those at some of its corners.
  std::vector<int> vertices_at(std::span<const int> corners) const;
  /// The first corner that has this vertex.
  int corner_of(int vertex) const;
};

/// Whether these are the corners of a side in an order that goes round it, either way.
bool goes_round(std::span<const int> corners, std::span<const int> side);

/// The corners of a cell's vertices, edges or faces, in MFEM's order. A facet's go round with the
/// normal outward.
const std::vector<std::vector<int>>& mfem_parts(CellType type, int dim);

class MfemNodes {
 public:
  MfemNodes(const std::vector<MfemElement>& cells, std::size_t vertices, const MfemBasis& basis,
            const Scanner& in);

  const MfemBasis& basis() const { return basis_; }

  /// How many values the field has for each axis.
  std::size_t field_size() const { return basis_.is_shared ? size_ : cell_nodes.size(); }

  /// Sets `positions`. Where cells put a node in two places, as across a period, it becomes two.
  void place(const std::vector<Position>& field);

  /// Each cell's nodes in turn, in the order of its lattice.
  std::vector<int> cell_nodes;
  std::vector<Position> positions;

 private:
  struct Kind {
    std::vector<LatticePoint> lattice;
    /// For each node, its place with x running fastest.
    std::vector<int> in_rows;
    /// The nodes that lie inside, in MFEM's order.
    std::vector<int> inside;
    Dense to_lattice;
  };

  const Kind& kind_of(CellType type);
  /// Numbers the nodes inside all edges, or all faces.
  void number_parts(int dim);
  /// The lattice's nodes inside an edge or a face, row by row from its first corner.
  const std::vector<int>& inside_of(CellType type, const std::vector<int>& corners);
  /// The node, or that copy of it, which lies at x.
  int node_at(int node, const Position& x, double tolerance);

  const std::vector<MfemElement>& cells_;
  MfemBasis basis_;
  const Scanner& in_;
  std::map<CellType, Kind> kinds_;
  std::map<std::pair<CellType, std::vector<int>>, std::vector<int>> insides_;
  /// The nodes that H1 has.
  std::size_t size_;
  std::vector<bool> is_placed_;
  std::map<int, std::vector<int>> copies_;
};

}  // namespace tenon::detail
