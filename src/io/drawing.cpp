// Takes a space and its values to the host, in the form that a file has.
#include "drawing.hpp"

#include <numeric>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/form/postprocess.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/part.hpp>

namespace tenon {
namespace detail {
namespace {

/// By cell: 1 if it runs against VTK's order. A surface that is not flat has no wrong way round.
std::vector<int> inverted_cells(const Space& space, const CellBlock& block) {
  const int dim = space.mesh().dim();
  if (dim < 2 || (dim == 2 && !space.mesh().has_constant_z()))
    return std::vector<int>(block.size());
  const auto basis = tabulate_geometry(block, {centre_of(block.type)});
  const CellMap map(space.mesh().coordinates(), block, basis);
  const auto array = allocate<int*>(DefaultExec(), "tenon::vtu::inverted", block.size());
  const KernelView inverted = array;
  launch_for(
      "tenon::vtu::find_inverted", range(DefaultExec(), block.size()), KOKKOS_LAMBDA(Index cell) {
        inverted(cell) = map(cell, 0).orientation()[dim == 2 ? 2 : 0] < 0 ? 1 : 0;
      });
  return to_host(DefaultExec(), array);
}

Space drawn_space(const Space& space) {
  const Element& element = space.element();
  const Mesh open = space.mesh().with_seams({}, {});
  if (!element.is_nodal() || element.order == 0)
    return {open, Discontinuous{std::max(element.order, 1)}};
  const bool is_joined = element.family == Family::lagrange && !space.mesh().seams().empty();
  return is_joined ? Space(open, Lagrange{element.order}) : space;
}

/// From values at the nodes of `space` to those at the nodes of `drawn`. Others stay as they are.
std::vector<NamedValues> spread(std::vector<NamedValues> all, const Space& space,
                                const Space& drawn) {
  if (!space.element().is_nodal() || space.num_nodes() == drawn.num_nodes()) return all;
  std::vector<Index> sources(drawn.num_nodes());
  for (std::size_t b = 0; b < space.cells().size(); ++b) {
    const auto from = to_host(DefaultExec(), space.numbering().nodes[b]);
    const auto to = to_host(DefaultExec(), drawn.numbering().nodes[b]);
    for (std::size_t k = 0; k < to.size(); ++k)
      sources[to[k]] = from[k / (to.size() / from.size())];
  }
  for (NamedValues& each : all) {
    if (std::ssize(each.values) != Index{space.num_nodes()} * each.components) continue;
    std::vector<double> values;
    for (const Index node : sources) {
      const auto first = each.values.begin() + node * each.components;
      values.insert(values.end(), first, first + each.components);
    }
    each.values = values;
  }
  return all;
}

/// Throws for a Field whose values are not at the nodes of one of these spaces.
void check_spaces(const char* writer, const std::vector<NamedValues>& all,
                  const std::function<bool(const Space&)>& fits, const char* wanted) {
  for (const NamedValues& each : all) {
    if (!each.space || fits(*each.space)) continue;
    fail(writer, ": the field '", each.name, "' is not on ", wanted,
         "; it is of another mesh or element");
  }
}

bool have_same_nodes(const Space& a, const Space& b) {
  return a.element().family == b.element().family && a.element().order == b.element().order &&
         (a.element().family == Family::discontinuous ? share_mesh(a, b)
                                                      : name_of(a.mesh()) == name_of(b.mesh()));
}

void check_sizes(const char* writer, const std::vector<NamedValues>& all, std::size_t count,
                 const char* noun) {
  for (const NamedValues& each : all) {
    if (each.values.size() == count * each.components) continue;
    fail(writer, ": '", each.name, "' has ", each.values.size() / each.components,
         " values, but there are ", count, ' ', noun);
  }
}

}  // namespace

std::vector<int> mirrored(std::vector<int> nodes, CellType type, int order) {
  if (dimension(type) < 2) return nodes;
  const std::vector<LatticePoint> points = lattice(type, order);
  for (int& node : nodes)
    node = lattice_index(points, {points[node][1], points[node][0], points[node][2]});
  return nodes;
}

DrawnCells::DrawnCells(const Space& space, ListedNodes listed) : has_node(space.num_nodes()) {
  for (std::size_t b = 0; b < space.cells().size(); ++b) add_block(space, b, listed);
  std::vector<int> numbers(has_node.size());
  std::exclusive_scan(has_node.begin(), has_node.end(), numbers.begin(), 0);
  for (int& node : connectivity) node = numbers[node];
}

void DrawnCells::add_block(const Space& space, std::size_t b, ListedNodes listed) {
  const CellType type = space.cells()[b].type;
  const int degree = space.element().order;
  const std::vector<int> own = listed(type, degree);
  const std::size_t width = lattice(type, degree).size();
  const std::vector<int> turned = mirrored(own, type, degree);
  const std::vector<int> is_inverted = inverted_cells(space, space.cells()[b]);
  const auto nodes = to_host(DefaultExec(), space.numbering().nodes[b]);
  const auto order = to_host(DefaultExec(), space.cell_order()[b]);
  std::vector<int> places = order;
  for (int place = 0; place < std::ssize(order); ++place) places[order[place]] = place;
  const Part* const part = space.mesh().part();
  for (const std::size_t place : places) {
    has_cell.push_back(part == nullptr || part->owners[has_cell.size()] == part->ranks.rank);
    if (!has_cell.back()) continue;
    for (std::size_t n = 0; n < width; ++n) has_node[nodes[place * width + n]] = true;
    for (const int n : is_inverted[place] != 0 ? turned : own)
      connectivity.push_back(nodes[place * width + n]);
    ends.push_back(std::ssize(connectivity));
    types.push_back(type);
    is_mirrored.push_back(is_inverted[place] != 0);
  }
}

Drawing::Drawing(const char* writer, const Space& given, const std::vector<NamedValues>& at_nodes,
                 const std::vector<NamedValues>& by_cell)
    : space(drawn_space(given)), by_node(spread(at_nodes, given, space)) {
  check_sizes(writer, by_node, space.num_nodes(), "nodes");
  check_sizes(writer, by_cell, space.mesh().num_cells(), "cells");
  check_spaces(
      writer, by_node,
      [&](const Space& own) { return have_same_nodes(own, given) || have_same_nodes(own, space); },
      "the space that is written");
  check_spaces(
      writer, by_cell,
      [&](const Space& own) { return own.element().order == 0 && share_mesh(own, given); },
      "the cells that are written");
}

}  // namespace detail

NamedValues::NamedValues(std::string label, const detail::AnyField& field)
    : name(std::move(label)),
      components(field.is_scalar ? 1 : 3),
      values(Index{field.space.num_nodes()} * components),
      space(field.space) {
  if (!field.space.element().is_nodal()) {
    Assembler assembler(DefaultExec(), detail::drawn_space(field.space));
    *this = {name,
             recover(assembler, detail::OwnValue<Vec3>(), Field<Vec3>(field.space, field.values))};
    space = assembler.space();
    return;
  }
  const detail::DofLayout dofs = field.space.restriction().layout();
  const auto given = detail::to_host(DefaultExec(), field.values);
  for (int dof = 0; dof < dofs.size(); ++dof)
    values[Index{dofs.node(dof)} * components + dofs.component(dof)] = given[dof];
}

}  // namespace tenon
