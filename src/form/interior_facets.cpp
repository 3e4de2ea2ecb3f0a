// The facets between two cells.
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/form/face_restriction.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/neighbours.hpp>

#include "field_set.hpp"

namespace tenon {
namespace detail {
namespace {

/// Where the facets of a type start among a cell's, and where they end.
std::pair<int, int> run_of(CellType cell, CellType facet) {
  const auto all = facets(cell);
  const auto is_own = [&](const SubCell& own) { return own.type == facet; };
  const auto first = std::find_if(all.begin(), all.end(), is_own);
  return {first - all.begin(), std::find_if_not(first, all.end(), is_own) - all.begin()};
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

/// The facets of `kind`'s block and type whose outside is in the block `outer`: those that it lists
/// or, if it `is_all`, each from one side. `neighbours` is (cell, variant).
Subdomain pair_with(const Space& space, const Subdomain& kind, bool is_all,
                    const StridedView<const Neighbour, 2>& neighbours, int outer) {
  const DefaultExec exec;
  const ErrorRecord record(exec);
  const ErrorReporter errors = record.reporter();
  const auto refuse = [&](const char* before, const char* after) {
    if (const auto cell = record.take(exec))
      fail(space.mesh().source(), before,
           entry_on_host(exec, space.cells()[kind.block].numbers, *cell), after);
  };
  const Items listed = kind.items();
  const Index each = neighbours.extent(1);
  const auto place = KOKKOS_LAMBDA(Index i) {
    return is_all ? i : listed.cell(i) * each + listed.variant(i);
  };
  const auto chosen = list_where(
      exec, is_all ? neighbours.size() : kind.size, KOKKOS_LAMBDA(Index i) {
        const Neighbour& beyond = neighbours(place(i) / each, place(i) % each);
        if (!is_all && beyond.block < 0) errors.report(place(i) / each);
        return beyond.block == outer &&
               (is_all ? beyond.is_lower : i == 0 || place(i - 1) < place(i));
      });
  refuse(": the group of an interior integral has a facet on the boundary, at element ", "");
  const auto list = [&] { return allocate<int*>(exec, "tenon::form::facets", chosen.size()); };
  const auto beyond = std::make_shared<Subdomain>(
      Subdomain{outer, std::ssize(chosen), list(), list(), kind.facet, true});
  Subdomain subdomain{kind.block, beyond->size, list(), list(), kind.facet, false, beyond};
  const auto table = outside_variants(space.cells()[outer].type, *kind.facet);
  const KernelView which = chosen;
  const KernelView variant_of = table;
  const KernelView<int> cells[] = {subdomain.cells, beyond->cells};
  const KernelView<int> variants[] = {subdomain.variants, beyond->variants};
  launch_for(
      "tenon::form::pair_facets", range(exec, subdomain.size), KOKKOS_LAMBDA(Index i) {
        cells[0](i) = static_cast<int>(place(which(i)) / each);
        variants[0](i) = static_cast<int>(place(which(i)) % each);
        const Neighbour& neighbour = neighbours(cells[0](i), variants[0](i));
        cells[1](i) = neighbour.cell;
        variants[1](i) = variant_of(neighbour.vertices);
        if (variants[1](i) < 0) errors.report(cells[0](i));
      });
  refuse(": element ",
         " has a facet that is only a part of its neighbour's; an interior integral needs them to "
         "match");
  return subdomain;
}

}  // namespace

Domain interior_facets(const Space& space, const Domain* among) {
  const auto array = find_neighbours(space.topology(), space.mesh().seams(), space.mesh().source());
  // A group's domain has a subdomain for each block and type, even if it has no facets.
  const Domain kinds =
      among != nullptr ? *among : domain_of(space, {"", 0, space.mesh().dim() - 1}, false);
  Domain domain{{}, true, among != nullptr ? among->group : std::nullopt};
  for (const Subdomain& kind : kinds.subdomains) {
    const BlockShape& shape = space.restriction().shapes()[kind.block];
    const StridedView<const Neighbour, 2> neighbours = KernelView(array).subview(
        std::pair(shape.first_element, shape.first_element + shape.elements),
        run_of(space.cells()[kind.block].type, *kind.facet));
    for (int outer = 0; outer < std::ssize(space.cells()); ++outer) {
      Subdomain subdomain = pair_with(space, kind, among == nullptr, neighbours, outer);
      if (subdomain.size > 0 || domain.subdomains.empty())
        domain.subdomains.push_back(std::move(subdomain));
    }
  }
  return domain;
}

}  // namespace detail

FaceRestriction face_restriction(const Space& space) {
  using namespace detail;
  const DefaultExec exec;
  const Domain domain = interior_facets(space);
  FaceRestriction faces{FieldSet(std::vector{space}).restriction({domain}), {}, {}};
  for (const Subdomain& subdomain : domain.subdomains) {
    const CellBlock& block = space.cells()[subdomain.block];
    const int first = run_of(block.type, *subdomain.facet).first;
    const auto marks = zeros<std::uint8_t**>(exec, "tenon::faces::chosen", block.size(),
                                             facets(block.type).size());
    const KernelView chosen = marks;
    const KernelView cells =
        faces.cells.emplace_back(allocate<int**>(exec, "tenon::faces::cells", subdomain.size, 2));
    for (const int side : {0, 1}) {
      const Items items = subdomain.side(side).items();
      const KernelView order = space.cell_order()[subdomain.side(side).block];
      const int before = space.restriction().shapes()[subdomain.side(side).block].first_element;
      launch_for(
          "tenon::form::number_sides", range(exec, subdomain.size), KOKKOS_LAMBDA(Index i) {
            cells(i, side) = before + order(items.cell(i));
            if (side == 0) chosen(items.cell(i), first + items.variant(i)) = 1;
          });
    }
    faces.facets.push_back(list_facets(block, chosen).at(first == 0 ? 0 : 1));
  }
  return faces;
}

}  // namespace tenon
