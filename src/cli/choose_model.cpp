#include "choose_model.hpp"

#include <tenon/element/detail/lagrange_basis.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/io/detail/scanner.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/topology.hpp>

namespace tenon::cli {
namespace {

using detail::fail;
using detail::Theory;

bool is_solve(const Arguments& arguments) {
  return arguments.command == Command::solve_poisson || arguments.solves_solid();
}

bool is_elastic(const Arguments& arguments) {
  return is_solve(arguments) ? arguments.solves_solid() : arguments.form == "elasticity";
}

void refuse_what_is_left_out(const Arguments& arguments, const Mesh& mesh,
                             const detail::Deck& deck) {
  std::vector<std::string> left_out = deck.left_out;
  if (is_elastic(arguments)) left_out.push_back(deck.more_stiffness);
  if (arguments.command == Command::solve_modes) left_out.push_back(deck.more_mass);
  for (const std::string& what : left_out) {
    if (what.empty()) continue;
    fail(mesh.source(), ": the deck has ", what,
         ", which Tenon does not model, so its solution would be another; remove that from the "
         "deck");
  }
  for (const auto& [type, theory] : deck.types) {
    if (theory != Theory::structural || !is_elastic(arguments)) continue;
    fail(mesh.source(), ": the cells are ", type,
         " elements; elasticity is for solids, plane stress, plane strain and axisymmetric cells, "
         "and not "
         "for shells, membranes, beams, trusses or generalized plane strain");
  }
}

/// What a 2D mesh's element types stand for.
Kind kind_of_types(const Mesh& mesh, bool elastic) {
  const detail::Deck* const deck = detail::data_of(mesh).deck.get();
  const Kind usual = elastic ? Kind::plane_strain : Kind::plane;
  if (deck == nullptr) return usual;
  const auto kind_of = [&](const detail::DeckElementType& type) {
    return type.theory == Theory::axisymmetric              ? Kind::axisymmetric
           : type.theory == Theory::plane_stress && elastic ? Kind::plane_stress
                                                            : usual;
  };
  const detail::DeckElementType& first = deck->types.front();
  for (const detail::DeckElementType& type : deck->types) {
    if (kind_of(type) == kind_of(first)) continue;
    fail(mesh.source(), ": the deck mixes ", first.name, " and ", type.name,
         " elements; choose one model with ", elastic ? "--plane-stress, " : "",
         "--plane-strain or --axisymmetric");
  }
  return kind_of(first);
}

/// The radius up to which a point is on the axis, but for a file's rounding.
double axis_radius(const Mesh& mesh) {
  constexpr double rounding = 1e-6;
  double widest = 0;
  for (const CellBlock& block : mesh.cells())
    widest = std::max(widest, detail::bounding_box(mesh.coordinates(), block)[1][0]);
  return rounding * widest;
}

void check_radii(const Mesh& mesh, double axis) {
  if (!detail::has_constant_z(mesh))
    fail(
        mesh.source(),
        ": an axisymmetric mesh must have a constant z, with x as the radius and y along the axis");
  for (const CellBlock& block : mesh.cells()) {
    const auto [low, high] = detail::bounding_box(mesh.coordinates(), block);
    if (low[0] < -axis)
      fail(mesh.source(),
           ": in an axisymmetric mesh x is the radius, so it may not be negative, but it reaches ",
           low[0]);
  }
}

Kind choose_kind(const Arguments& arguments, const Mesh& mesh) {
  const bool elastic = is_elastic(arguments);
  const bool is_given = arguments.axisymmetric || arguments.plane_strain || arguments.plane_stress;
  if (mesh.dim() != 2) {
    if (!is_given) return mesh.dim() == 1 ? Kind::line : Kind::solid;
    fail(mesh.source(), ": ",
         arguments.axisymmetric   ? "--axisymmetric"
         : arguments.plane_strain ? "--plane-strain"
                                  : "--plane-stress",
         " is for 2D, but the mesh is ", mesh.dim(), 'D');
  }
  return !is_given                ? kind_of_types(mesh, elastic)
         : arguments.axisymmetric ? Kind::axisymmetric
         : !elastic               ? Kind::plane
         : arguments.plane_stress ? Kind::plane_stress
                                  : Kind::plane_strain;
}

int highest_order(const Mesh& mesh) {
  const detail::Topology topology(mesh.cells(), mesh.coordinates());
  if (detail::data_of(topology.vertices).repeats.size() > 0) return 1;  // A cell has collapsed.
  const auto is_pyramid = [](const CellBlock& block) { return block.type == CellType::pyramid; };
  return std::any_of(mesh.cells().begin(), mesh.cells().end(), is_pyramid)
             ? detail::max_pyramid_order
             : detail::max_order;
}

/// (node, node): takes a cell's nodes to where they would be if its geometry had only this order.
std::vector<double> projection(const CellBlock& block, int order) {
  const std::vector<Position> coarse = detail::lattice_positions(block.type, order);
  std::vector<Position> fine = detail::lattice_positions(block.type, block.order);
  const std::size_t width = block.width();
  fine.resize(width);
  const auto down = detail::tabulate_shape(block.type, block.order, block.width(), coarse);
  const auto up = detail::tabulate_shape(block.type, order, static_cast<int>(coarse.size()), fine);
  std::vector<double> weights(width * width);
  for (std::size_t k = 0; k < weights.size(); ++k) {
    for (std::size_t j = 0; j < coarse.size(); ++j)
      weights[k] += up[k / width * detail::basis_terms * coarse.size() + j] *
                    down[j * detail::basis_terms * width + k % width];
  }
  return weights;
}

/// The file's number for a cell whose shape is beyond a space of this order, if there is one.
std::optional<std::int64_t> curved_beyond(const Mesh& mesh, int order) {
  // Of a cell's size. It allows for the digits that a file keeps.
  constexpr double straight = 1e-4;
  const std::vector<double> x = detail::to_host(DefaultExec(), mesh.coordinates());
  for (const CellBlock& block : mesh.cells()) {
    if (block.order <= order) continue;
    const std::vector<double> weights = projection(block, order);
    const std::vector<int> nodes = detail::to_host(DefaultExec(), block.nodes);
    const Index width = block.width();
    for (Index cell = 0; cell < block.size(); ++cell) {
      const auto at = [&](Index n, int axis) {
        return x[Index{3} * nodes[cell * width + n] + axis] -
               x[Index{3} * nodes[cell * width] + axis];
      };
      double size = 0;
      double bend = 0;
      for (Index k = 0; k < 3 * width; ++k) {
        const auto axis = static_cast<int>(k % 3);
        double gap = at(k / 3, axis);
        size = std::max(size, std::abs(gap));
        for (Index n = 0; n < width; ++n) gap -= weights[k / 3 * width + n] * at(n, axis);
        bend = std::max(bend, std::abs(gap));
      }
      if (bend > straight * size) return detail::entry_on_host(DefaultExec(), block.numbers, cell);
    }
  }
  return std::nullopt;
}

int choose_order(const Arguments& arguments, const Mesh& mesh, Report& report) {
  if (!is_solve(arguments)) return arguments.order.value_or(1);
  const int geometry = detail::geometry_order(mesh);
  // At order 1 a slender solid locks.
  const int wanted = std::max(geometry, is_elastic(arguments) ? 2 : 1);
  if (arguments.order.value_or(1) >= (arguments.order ? geometry : wanted))
    return arguments.order.value_or(1);
  const int highest = highest_order(mesh);
  const int order = arguments.order.value_or(std::min(wanted, highest));
  if (!arguments.order && order < wanted)
    report.warnings.push_back(detail::concatenate("the order is ", order, " and not ", wanted,
                                                  ", since the mesh has ",
                                                  highest == 1 ? "collapsed cells" : "pyramids"));
  if (!is_elastic(arguments) || order >= std::min(geometry, highest)) return order;
  if (const auto cell = curved_beyond(mesh, order)) {
    fail(mesh.source(), ": element ", *cell, " is curved, so at order ", order,
         " a rigid turn would strain it; use --order ", std::min(geometry, highest),
         ", or leave --order out");
  }
  return order;
}

}  // namespace

std::string narrowed(const Mesh& mesh, const std::string& selector, int dim) {
  bool has_nodes = false;
  bool has_cells = false;
  for (const Group& group : mesh.groups()) {
    if (!detail::same_ignoring_case(group.name, selector)) continue;
    has_nodes = has_nodes || group.is_node_set;
    has_cells = has_cells || group.dim == mesh.dim();
  }
  return has_nodes && has_cells ? detail::concatenate(selector, '@', dim) : selector;
}

Model choose_model(const Arguments& arguments, const Mesh& mesh, Report& report) {
  Model model;
  if (arguments.command == Command::info) return model;
  const detail::Deck* const deck = detail::data_of(mesh).deck.get();
  if (deck != nullptr && is_solve(arguments)) refuse_what_is_left_out(arguments, mesh, *deck);
  model.kind = choose_kind(arguments, mesh);
  if (model.kind == Kind::axisymmetric) check_radii(mesh, model.axis = axis_radius(mesh));
  model.order = choose_order(arguments, mesh, report);
  model.has_steps = deck != nullptr && deck->has_steps;
  report.model = {name(model.kind), model.order};
  choose_materials(arguments, mesh, model, report);
  return model;
}

}  // namespace tenon::cli
