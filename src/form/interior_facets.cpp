// The facets between two cells.
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/form/face_restriction.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/neighbours.hpp>

#include "field_set.hpp"

namespace tenon {
namespace detail {
namespace {

/// The facets of one type in one block: (cell, variant).
struct FacetsAlike {
  int block;
  CellType type;
  StridedView<const Neighbour, 2> neighbours;
  /// Not 0 for those that are seen from this side.
  KernelView<const std::uint8_t, 2> chosen;
};

/// Where the facets of a type start among a cell's.
int first_of(CellType cell, CellType facet) {
  const auto all = facets(cell);
  return static_cast<int>(
      std::find_if(all.begin(), all.end(), [&](const SubCell& own) { return own.type == facet; }) -
      all.begin());
}

/// By a Neighbour's vertices: the outside's variant, or -1.
Array<int*> outside_variants(CellType cell, CellType facet) {
  const auto corners = lattice(cell, 1);
  std::vector<int> variants(Neighbour::packings, -1);
  int count = 0;
  for (const SubCell& each : facets(cell)) {
    for (const SubCell& own : each.type == facet ? orderings(each) : std::vector<SubCell>()) {
      int local[3] = {};
      for (int v = 0; v < std::min(num_vertices(facet), 3); ++v)
        local[v] = lattice_index(corners, own.vertices[v]);
      variants[Neighbour::pack(local)] = count++;
    }
  }
  return to_device<int*>(DefaultExec(), "tenon::form::outside_variants", variants, variants.size());
}

/// Those of `alike` whose outside is in the block `outer`.
Piece pair_with(const Space& space, const FacetsAlike& alike, int outer) {
  const DefaultExec exec;
  const auto neighbours = alike.neighbours;
  const auto chosen = alike.chosen;
  const int each = static_cast<int>(chosen.extent(1));
  const auto list_array = list_where(
      exec, chosen.size(), KOKKOS_LAMBDA(Index i) {
        return chosen(i / each, i % each) != 0 && neighbours(i / each, i % each).block == outer;
      });
  const auto size = static_cast<Index>(list_array.size());
  const auto make = [&](int block, bool is_outside) {
    return Piece{block,
                 size,
                 allocate<int*>(exec, "tenon::form::cells", size),
                 allocate<int*>(exec, "tenon::form::facets", size),
                 alike.type,
                 is_outside};
  };
  Piece piece = make(alike.block, false);
  piece.outside = std::make_shared<Piece>(make(outer, true));
  const auto table_array = outside_variants(space.cells()[outer].type, alike.type);
  const KernelView table = table_array;
  const KernelView list = list_array;
  const KernelView cells = piece.cells;
  const KernelView variants = piece.variants;
  const KernelView outer_cells = piece.outside->cells;
  const KernelView outer_variants = piece.outside->variants;
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::form::pair_facets", range(exec, size), KOKKOS_LAMBDA(Index i) {
        cells(i) = list(i) / each;
        variants(i) = list(i) % each;
        const Neighbour& beyond = neighbours(cells(i), variants(i));
        outer_cells(i) = beyond.cell;
        outer_variants(i) = table(beyond.vertices);
        if (outer_variants(i) < 0) errors.report(cells(i));
      });
  if (const auto cell = record.take(exec)) {
    fail(space.mesh().source(), ": element ",
         entry_on_host(exec, space.cells()[alike.block].numbers, *cell),
         " has a facet that is only a part of its neighbour's; an interior integral needs them to "
         "match");
  }
  return piece;
}

/// (cell, variant), for the facets of `among` or, without it, for one side of each.
Array<std::uint8_t**> choose(const Space& space, const StridedView<const Neighbour, 2>& neighbours,
                             const Piece* among) {
  const DefaultExec exec;
  const Index each = neighbours.extent(1);
  auto array =
      zeros<std::uint8_t**>(exec, "tenon::form::chosen_facets", neighbours.extent(0), each);
  const KernelView chosen = array;
  if (among == nullptr) {
    launch_for(
        "tenon::form::choose_facets", range(exec, chosen.size()), KOKKOS_LAMBDA(Index i) {
          chosen(i / each, i % each) = neighbours(i / each, i % each).is_lower ? 1 : 0;
        });
    return array;
  }
  const Items items(*among, 0);
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  launch_for(
      "tenon::form::choose_facets", range(exec, among->size), KOKKOS_LAMBDA(Index i) {
        chosen(items.cell(i), items.variant(i)) = 1;
        if (neighbours(items.cell(i), items.variant(i)).block < 0) errors.report(items.cell(i));
      });
  if (const auto cell = record.take(exec)) {
    fail(space.mesh().source(),
         ": the group of an interior integral has a facet on the boundary, at element ",
         entry_on_host(exec, space.cells()[among->block].numbers, *cell));
  }
  return array;
}

/// Sets one side of the `cells` of a FaceRestriction.
void number_cells(const Space& space, const Piece& piece, const StridedView<int>& out) {
  const Items items(piece, 0);
  const KernelView order = data_of(space).cell_order[piece.block];
  const int first = data_of(space.restriction()).blocks[piece.block].first_element;
  launch_for(
      "tenon::form::number_sides", range(DefaultExec(), piece.size),
      KOKKOS_LAMBDA(Index i) { out(i) = first + order(items.cell(i)); });
}

CellBlock facets_in(const Space& space, const Piece& piece) {
  const CellBlock& block = space.cells()[piece.block];
  const auto array = zeros<std::uint8_t**>(DefaultExec(), "tenon::form::chosen_facets",
                                           block.size(), facets(block.type).size());
  const KernelView chosen = array;
  const Items items(piece, 0);
  const int first = first_of(block.type, *piece.facet);
  launch_for(
      "tenon::form::choose_facets", range(DefaultExec(), piece.size),
      KOKKOS_LAMBDA(Index i) { chosen(items.cell(i), first + items.variant(i)) = 1; });
  return list_facets(block, chosen).at(first == 0 ? 0 : 1);
}

}  // namespace

Domain interior_facets(const Space& space, const Domain* among) {
  const auto array =
      find_neighbours(data_of(space).topology, data_of(space.mesh()).seams, space.mesh().source());
  Domain domain{{}, true, among != nullptr ? among->group : std::nullopt};
  // A group's domain has a piece for each block and type, in this order.
  std::size_t kind = 0;
  for (int b = 0; b < std::ssize(space.cells()); ++b) {
    const BlockShape& shape = data_of(space.restriction()).blocks[b];
    for (const auto& alike : by_type(facets(space.cells()[b].type))) {
      const int first = first_of(space.cells()[b].type, alike.front().type);
      const StridedView<const Neighbour, 2> neighbours = KernelView(array).subview(
          std::pair(shape.first_element, shape.first_element + shape.elements),
          std::pair(first, first + static_cast<int>(alike.size())));
      const auto chosen =
          choose(space, neighbours, among != nullptr ? &among->pieces[kind++] : nullptr);
      for (int outer = 0; outer < std::ssize(space.cells()); ++outer) {
        Piece piece = pair_with(space, {b, alike.front().type, neighbours, chosen}, outer);
        if (piece.size > 0 || domain.pieces.empty()) domain.pieces.push_back(std::move(piece));
      }
    }
  }
  return domain;
}

}  // namespace detail

FaceRestriction face_restriction(const Space& space) {
  const detail::Domain domain = detail::interior_facets(space);
  FaceRestriction faces{detail::FieldSet({space}).restriction({domain}), {}, {}};
  for (const detail::Piece& piece : domain.pieces) {
    faces.cells.push_back(
        detail::allocate<int**>(DefaultExec(), "tenon::faces::cells", piece.size, 2));
    for (const int side : {0, 1})
      detail::number_cells(space, piece.side(side),
                           KernelView(faces.cells.back()).subview(Kokkos::ALL, side));
    faces.facets.push_back(detail::facets_in(space, piece));
  }
  return faces;
}

}  // namespace tenon
