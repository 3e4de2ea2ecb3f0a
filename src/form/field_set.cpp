// Builds the element-to-dof tables of an integration domain, and sums element vectors through them.
#include "field_set.hpp"

#include <tenon/restriction/vectors.hpp>

namespace tenon::detail {
namespace {

/// One field, in the cells of one side of a subdomain.
struct TablePart {
  KernelView<const int, 2> nodes;
  Items items;
  int offset;
  DofLayout local;
  DofLayout global;

  /// A field on its own goes `by_nodes`, with its components apart, which makes its plan smaller.
  TablePart(const Space& space, const Subdomain& subdomain, int first, bool by_nodes)
      : nodes(space.numbering().nodes[subdomain.block]),
        items(subdomain.items()),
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
    for (const Subdomain& subdomain : domain.subdomains) {
      std::vector<TablePart> parts;
      for (int field = 0; field < size(); ++field) {
        for (int side = 0; side < (subdomain.outside ? 2 : 1); ++side) {
          if (only_field >= 0 && (field != only_field || side != only_side)) continue;
          parts.emplace_back(spaces_[field], subdomain.side(side), offsets_[field], by_nodes);
        }
      }
      blocks.emplace_back(table_of(parts, subdomain.size));
    }
  }
  if (!by_nodes) return ElementRestriction<>::from_blocks(DefaultExec(), blocks, offsets_.back());
  return ElementRestriction<>::from_blocks(DefaultExec(), blocks, spaces_[0].num_nodes(),
                                           {spaces_[0].element().components});
}

bool FieldSet::is_small(const Domain& domain, int field) const {
  Index entries = 0;
  for (const Subdomain& subdomain : domain.subdomains)
    entries += subdomain.size * spaces_[field].restriction().dofs_per_element(subdomain.block);
  return entries > 0 && entries < spaces_[field].num_dofs();
}

OwnDofs FieldSet::own_dofs(const Domain& domain, int field, int side) const {
  const DefaultExec exec;
  std::vector<Array<int**>> tables;
  std::vector<int> numbers;
  for (const Subdomain& subdomain : domain.subdomains) {
    const std::vector<int> own = to_host(
        exec,
        tables.emplace_back(table_of(
            {{spaces_[field], subdomain.side(side), offsets_[field], false}}, subdomain.size)));
    numbers.insert(numbers.end(), own.begin(), own.end());
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  const auto array = to_device<int*>(exec, "tenon::form::own_dofs", numbers, numbers.size());
  const KernelView<const int> sorted = array;
  std::vector<ElementBlock<>> blocks;
  for (const Array<int**>& table : tables) {
    const KernelView dofs = KernelView(table).reshape(table.size());
    launch_for(
        "tenon::form::renumber", range(exec, dofs.size()), KOKKOS_LAMBDA(Index k) {
          dofs(k) = first_at_least(sorted, 0, static_cast<int>(sorted.size()), dofs(k));
        });
    blocks.emplace_back(table);
  }
  return {ElementRestriction<>::from_blocks(exec, blocks, static_cast<int>(numbers.size())), array};
}

VectorScatter::VectorScatter(const DefaultExec& exec, const Space& space, const Domain& domain,
                             int side, bool may_renumber)
    : dofs([&, field = FieldSet(std::vector{space})] {
        return may_renumber && field.is_small(domain, 0)
                   ? field.own_dofs(domain, 0, side)
                   : OwnDofs{field.restriction({domain}, 0, side)};
      }()),
      sums(allocate<double*>(exec, "tenon::form::own_sums", dofs.numbers.size())) {
  for (int k = 0; k < std::ssize(domain.subdomains); ++k) {
    element_vectors.push_back(allocate<double**>(exec, "tenon::form::element_vectors",
                                                 domain.subdomains[k].size,
                                                 dofs.restriction.dofs_per_element(k)));
  }
}

void VectorScatter::sum_into(const DefaultExec& exec, const Vector& out, Update update) const {
  if (sums.size() == 0)
    return assemble_vector(exec, dofs.restriction, element_vectors, out, update);
  assemble_vector(exec, dofs.restriction, element_vectors, sums, Update::overwrite);
  if (update == Update::overwrite) Kokkos::deep_copy(exec, out, 0);
  const KernelView numbers = dofs.numbers;
  const KernelView own = sums;
  const KernelView whole = out;
  launch_for(
      "tenon::form::add_own_vector", range(exec, own.size()),
      KOKKOS_LAMBDA(Index k) { whole(numbers(k)) += own(k); });
}

}  // namespace tenon::detail
