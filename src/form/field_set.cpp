#include "field_set.hpp"

namespace tenon::detail {
namespace {

/// One field, in the cells of one side of a piece.
struct TablePart {
  const Space& space;
  const Piece& piece;
  int offset;

  /// A field on its own keeps its components apart, which makes its plan smaller.
  DofLayout layout(int nodes, bool by_nodes) const {
    return {nodes, by_nodes ? Components{} : space.element().components};
  }
  DofLayout local(bool by_nodes) const {
    return layout(data_of(space).numbering.places[piece.block].nodes_per_element, by_nodes);
  }
};

Array<int**> table_of(const std::vector<TablePart>& parts, bool by_nodes) {
  const DefaultExec exec;
  int width = 0;
  for (const TablePart& part : parts) width += part.local(by_nodes).size();
  auto array = allocate<int**>(exec, "tenon::form::nodes", parts.front().piece.size, width);
  const KernelView table = array;
  int first = 0;
  for (const TablePart& part : parts) {
    const KernelView nodes = data_of(part.space).numbering.nodes[part.piece.block];
    const Items items(part.piece, 0);
    const DofLayout local = part.local(by_nodes);
    const DofLayout global = part.layout(part.space.num_nodes(), by_nodes);
    const int offset = part.offset;
    launch_for(
        "tenon::form::select_nodes", range(exec, part.piece.size * local.size()),
        KOKKOS_LAMBDA(Index k) {
          const Index item = k / local.size();
          const int i = static_cast<int>(k % local.size());
          table(item, first + i) =
              offset + global.dof(nodes(items.cell(item), local.node(i)), local.component(i));
        });
    first += local.size();
  }
  return array;
}

}  // namespace

bool is_same_space(const Space& a, const Space& b) { return name_of(a) == name_of(b); }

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

ElementRestriction<> FieldSet::from_blocks(const std::vector<ElementBlock<>>& blocks) const {
  if (size() > 1) return ElementRestriction<>::from_blocks(DefaultExec(), blocks, offsets_.back());
  return ElementRestriction<>::from_blocks(DefaultExec(), blocks, spaces_[0].num_nodes(),
                                           {spaces_[0].element().components});
}

ElementRestriction<> FieldSet::restriction(int field, const Domain& domain, int side) const {
  if (size() == 1 && domain.is_all_cells()) return spaces_[0].restriction();
  std::vector<ElementBlock<>> blocks;
  for (const Piece& piece : domain.pieces)
    blocks.emplace_back(
        table_of({{spaces_[field], piece.side(side), offsets_[field]}}, size() == 1));
  return from_blocks(blocks);
}

ElementRestriction<> FieldSet::restriction(const std::vector<Domain>& domains) const {
  if (size() == 1 && domains.size() == 1 && domains[0].is_all_cells())
    return spaces_[0].restriction();
  std::vector<ElementBlock<>> blocks;
  for (const Domain& domain : domains) {
    for (const Piece& piece : domain.pieces) {
      std::vector<TablePart> parts;
      for (int field = 0; field < size(); ++field) {
        parts.push_back({spaces_[field], piece, offsets_[field]});
        if (piece.outside) parts.push_back({spaces_[field], *piece.outside, offsets_[field]});
      }
      blocks.emplace_back(table_of(parts, size() == 1));
    }
  }
  return from_blocks(blocks);
}

VectorScatter::VectorScatter(const DefaultExec& exec, const Space& space, const Domain& domain,
                             int side)
    : restriction(FieldSet({space}).restriction(0, domain, side)) {
  for (int k = 0; k < std::ssize(domain.pieces); ++k) {
    element_vectors.push_back(allocate<double**>(exec, "tenon::form::element_vectors",
                                                 domain.pieces[k].size,
                                                 restriction.dofs_per_element(k)));
  }
}

}  // namespace tenon::detail
