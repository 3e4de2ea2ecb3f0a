#include "field_set.hpp"

namespace tenon::detail {
namespace {

/// One field, in the cells of one side of a piece.
struct TablePart {
  KernelView<const int, 2> nodes;
  Items items;
  int offset;
  DofLayout local;
  DofLayout global;

  /// A field on its own goes `by_nodes`, with its components apart, which makes its plan smaller.
  TablePart(const Space& space, const Piece& piece, int first, bool by_nodes)
      : nodes(data_of(space).numbering.nodes[piece.block]),
        items(piece.items()),
        offset(first),
        local{static_cast<int>(nodes.extent(1)),
              by_nodes ? Components{} : space.element().components},
        global{space.num_nodes(), local.components} {}
};

Array<int**> table_of(const std::vector<TablePart>& parts, Index items) {
  int width = 0;
  for (const TablePart& part : parts) width += part.local.size();
  auto array = allocate<int**>(DefaultExec(), "tenon::form::nodes", items, width);
  const KernelView table = array;
  int first = 0;
  for (const TablePart& part : parts) {
    launch_for(
        "tenon::form::select_nodes", range(DefaultExec(), items * part.local.size()),
        KOKKOS_LAMBDA(Index k) {
          const Index item = k / part.local.size();
          const int i = static_cast<int>(k % part.local.size());
          const int node = part.nodes(part.items.cell(item), part.local.node(i));
          table(item, first + i) = part.offset + part.global.dof(node, part.local.component(i));
        });
    first += part.local.size();
  }
  return array;
}

}  // namespace

void require_one_mesh(const Space& a, const Space& b) {
  if (name_of(a.mesh()) != name_of(b.mesh()))
    fail("Assembler: the spaces are on different meshes; make them all from one Mesh");
}

FieldSet::FieldSet(std::vector<Space> spaces) : spaces_(std::move(spaces)), offsets_{0} {
  if (spaces_.empty()) fail("BlockAssembler: there is no space");
  for (const Space& space : spaces_) {
    require_one_mesh(spaces_.front(), space);
    if (Index{offsets_.back()} + space.num_dofs() > max_dofs)
      fail("overflow: the spaces together have more than ", max_dofs, " dofs");
    offsets_.push_back(offsets_.back() + space.num_dofs());
  }
}

ElementRestriction<> FieldSet::restriction(const std::vector<Domain>& domains, int only_field,
                                           int only_side) const {
  const bool by_nodes = size() == 1;
  if (by_nodes && domains.size() == 1 && domains[0].is_all_cells()) return spaces_[0].restriction();
  std::vector<ElementBlock<>> blocks;
  for (const Domain& domain : domains) {
    for (const Piece& piece : domain.pieces) {
      std::vector<TablePart> parts;
      for (int field = 0; field < size(); ++field) {
        for (int side = 0; side < (piece.outside ? 2 : 1); ++side) {
          if (only_field >= 0 && (field != only_field || side != only_side)) continue;
          parts.emplace_back(spaces_[field], piece.side(side), offsets_[field], by_nodes);
        }
      }
      blocks.emplace_back(table_of(parts, piece.size));
    }
  }
  if (!by_nodes) return ElementRestriction<>::from_blocks(DefaultExec(), blocks, offsets_.back());
  return ElementRestriction<>::from_blocks(DefaultExec(), blocks, spaces_[0].num_nodes(),
                                           {spaces_[0].element().components});
}

VectorScatter::VectorScatter(const DefaultExec& exec, const Space& space, const Domain& domain,
                             int side)
    : restriction(FieldSet(std::vector{space}).restriction({domain}, 0, side)) {
  for (int k = 0; k < std::ssize(domain.pieces); ++k) {
    element_vectors.push_back(allocate<double**>(exec, "tenon::form::element_vectors",
                                                 domain.pieces[k].size,
                                                 restriction.dofs_per_element(k)));
  }
}

}  // namespace tenon::detail
