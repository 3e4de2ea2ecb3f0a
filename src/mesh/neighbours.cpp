// Pairs up cells by the vertices of their facets, across periodic boundaries too.
#include <tenon/check/error_record.hpp>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/mesh/detail/neighbours.hpp>

namespace tenon::detail {
namespace {

struct FacetVertices {
  /// 0 past a cell's last facet.
  int count = 0;
  int local[4] = {};
  unsigned bits = 0;
};

/// (block, facet)
Array<FacetVertices**> facet_table(const Topology& topology) {
  std::size_t most = 0;
  for (const CellBlock& block : topology.blocks) most = std::max(most, facets(block.type).size());
  std::vector<FacetVertices> table;
  for (const CellBlock& block : topology.blocks) {
    const std::size_t end = table.size() + most;
    for (const SubCell& facet : facets(block.type)) {
      const auto local = nodes_in_cell(block.type, facet, 1, 1);
      table.push_back({num_vertices(facet.type), {}, vertex_bits(block.type, facet)});
      std::copy(local.begin(), local.end(), table.back().local);
    }
    table.resize(end);
  }
  return to_device<FacetVertices**>(DefaultExec(), "tenon::mesh::facet_vertices", table,
                                    topology.blocks.size(), most);
}

/// The facet of a block's cells that has these vertices, or -1.
KOKKOS_INLINE_FUNCTION int facet_with(const KernelView<const FacetVertices, 2>& table, int block,
                                      unsigned bits) {
  for (int f = 0; f < table.extent(1); ++f) {
    if (table(block, f).bits == bits) return f;
  }
  return -1;
}

void match_facets(const Topology& topology, int b, const KernelView<const FacetVertices, 2>& table,
                  const KernelView<Neighbour, 2>& neighbours) {
  const RestrictionView map = topology.vertices.view();
  const BlockShape shape = topology.vertices.shapes()[b];
  const Index width = table.extent(1);
  launch_for(
      "tenon::mesh::match_facets", range(DefaultExec(), shape.elements * width),
      KOKKOS_LAMBDA(Index i) {
        const int cell = static_cast<int>(i / width);
        const FacetVertices& facet = table(b, i % width);
        Neighbour& found = neighbours(shape.first_element + cell, i % width);
        found = {};
        if (facet.count == 0) return;
        VertexSet set{facet.count};
        for (int v = 0; v < set.size; ++v)
          set.nodes[v] = map.nodes(shape.position(cell, facet.local[v]));
        find_holder(map, set, [&](const Holder& holder) {
          if (holder.block == b && holder.element == cell) return false;
          found = {holder.block, holder.element, Neighbour::pack(holder.local),
                   holder.block < b || (holder.block == b && holder.element < cell),
                   static_cast<std::int8_t>(facet_with(table, holder.block, holder.bits(set)))};
          return true;
        });
      });
}

/// The cell that has a seam's facet.
struct SeamSide {
  Holder holder;
  int facet = -1;

  KOKKOS_INLINE_FUNCTION SeamSide(const RestrictionView& map,
                                  const KernelView<const FacetVertices, 2>& table,
                                  const KernelView<const int, 2>& nodes, Index row, int vertices) {
    VertexSet set{vertices};
    for (int v = 0; v < vertices; ++v) set.nodes[v] = nodes(row, v);
    find_holder(map, set, [&](const Holder& found) {
      holder = found;
      facet = facet_with(table, found.block, found.bits(set));
      return facet >= 0;
    });
  }

  KOKKOS_INLINE_FUNCTION Index cell(const RestrictionView& map) const {
    return map.blocks(holder.block).first_element + holder.element;
  }

  KOKKOS_INLINE_FUNCTION Neighbour facing(const SeamSide& other, const RestrictionView& map,
                                          const FacetVertices& own) const {
    int image[4] = {};
    for (int v = 0; v < own.count; ++v) {
      int k = 0;
      while (holder.local[k] != own.local[v]) ++k;
      image[v] = other.holder.local[k];
    }
    return {other.holder.block, other.holder.element, Neighbour::pack(image),
            other.cell(map) < cell(map) || (other.cell(map) == cell(map) && other.facet < facet),
            static_cast<std::int8_t>(other.facet)};
  }
};

void match_seam(const Topology& topology, const Seam& seam, const std::string& source,
                const KernelView<const FacetVertices, 2>& table,
                const KernelView<Neighbour, 2>& neighbours) {
  const DefaultExec exec;
  const RestrictionView map = topology.vertices.view();
  const KernelView ones = seam.facets.nodes;
  const KernelView others = seam.images.nodes;
  const int vertices = num_vertices(seam.facets.type);
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::mesh::match_seam", range(exec, seam.facets.size()), KOKKOS_LAMBDA(Index i) {
        const SeamSide a(map, table, ones, i, vertices);
        const SeamSide b(map, table, others, i, vertices);
        if (a.facet < 0 || b.facet < 0) return errors.report(i);
        neighbours(a.cell(map), a.facet) = a.facing(b, map, table(a.holder.block, a.facet));
        neighbours(b.cell(map), b.facet) = b.facing(a, map, table(b.holder.block, b.facet));
      });
  if (const auto i = record.take(exec)) {
    fail(source, ": the periodic sides do not match: the ", name(seam.facets.type), " of element ",
         entry_on_host(exec, seam.facets.numbers, *i),
         " has no facet opposite it; mesh both sides alike");
  }
}

}  // namespace

Array<Neighbour**> find_neighbours(const Topology& topology, const std::vector<Seam>& seams,
                                   const std::string& source) {
  const auto table = facet_table(topology);
  const BlockShape& last = topology.vertices.shapes().back();
  auto neighbours = allocate<Neighbour**>(DefaultExec(), "tenon::mesh::neighbours",
                                          last.first_element + last.elements, table.extent(1));
  for (int b = 0; b < std::ssize(topology.blocks); ++b)
    match_facets(topology, b, table, neighbours);
  for (const Seam& seam : seams) match_seam(topology, seam, source, table, neighbours);
  fence(DefaultExec(), "tenon::mesh::find_neighbours");
  return neighbours;
}

}  // namespace tenon::detail
