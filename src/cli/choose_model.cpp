// Picks plane strain, plane stress or axisymmetry, and the order; refuses decks it cannot model.
#include "choose_model.hpp"

#include <strings.h>

namespace tenon::cli {
namespace {

using Theory = InputDeck::Theory;

bool is_solve(const Arguments& arguments) {
  return arguments.command == Command::solve_poisson || arguments.solves_solid();
}

bool is_elastic(const Arguments& arguments) {
  return is_solve(arguments) ? arguments.solves_solid() : arguments.form == "elasticity";
}

bool has_model(const Arguments& arguments) {
  return arguments.axisymmetric || arguments.plane_strain || arguments.plane_stress;
}

void refuse_what_is_left_out(const Arguments& arguments, const Mesh& mesh, const InputDeck& deck) {
  std::vector<std::string> left_out = deck.left_out;
  if (is_elastic(arguments)) left_out.push_back(deck.more_stiffness);
  if (arguments.command == Command::solve_modes) left_out.push_back(deck.more_mass);
  for (const std::string& what : left_out) {
    if (what.empty()) continue;
    throw Error(mesh.source(), ": the file has ", what,
                ", which Tenon does not model, so its solution would be another; remove it");
  }
  for (const auto& [type, theory] : deck.types) {
    if (theory == Theory::shell_or_plane && is_elastic(arguments) && !has_model(arguments))
      throw Error(mesh.source(), ": the cells are ", type,
                  " elements, and elasticity has no shells; if they stand for "
                  "a 2D body, pass --plane-stress, --plane-strain or --axisymmetric");
    if (theory != Theory::structural || !is_elastic(arguments)) continue;
    throw Error(
        mesh.source(), ": the cells are ", type,
        " elements; elasticity is for solids, plane stress, plane strain and axisymmetric cells, "
        "and not "
        "for shells, membranes, beams, trusses or generalized plane strain");
  }
}

/// What a 2D mesh's element types stand for.
Kind kind_of_types(const Mesh& mesh, bool elastic) {
  const InputDeck* const deck = mesh.deck();
  const Kind usual = elastic ? Kind::plane_strain : Kind::plane;
  if (deck == nullptr) return usual;
  const auto kind_of = [&](const InputDeck::ElementType& type) {
    return type.theory == Theory::axisymmetric              ? Kind::axisymmetric
           : type.theory == Theory::plane_stress && elastic ? Kind::plane_stress
                                                            : usual;
  };
  const InputDeck::ElementType& first = deck->types.front();
  for (const InputDeck::ElementType& type : deck->types) {
    if (kind_of(type) == kind_of(first)) continue;
    throw Error(mesh.source(), ": the deck mixes ", first.name, " and ", type.name,
                " elements; choose one model with ", elastic ? "--plane-stress, " : "",
                "--plane-strain or --axisymmetric");
  }
  return kind_of(first);
}

/// The radius up to which a point is on the axis, but for a file's rounding.
double axis_radius(const Mesh& mesh) {
  constexpr double rounding = 1e-6;
  return rounding * std::max(mesh.bounds()[1][0], 0.0);
}

void check_radii(const Mesh& mesh, double axis) {
  if (!mesh.has_constant_z())
    throw Error(
        mesh.source(),
        ": an axisymmetric mesh must have a constant z, with x as the radius and y along the axis");
  if (const double least = mesh.bounds()[0][0]; least < -axis)
    throw Error(
        mesh.source(),
        ": in an axisymmetric mesh x is the radius, so it may not be negative, but it reaches ",
        least);
}

Kind choose_kind(const Arguments& arguments, const Mesh& mesh) {
  const bool elastic = is_elastic(arguments);
  const bool is_given = has_model(arguments);
  if (mesh.dim() != 2) {
    if (!is_given) return mesh.dim() == 1 ? Kind::line : Kind::solid;
    throw Error(mesh.source(), ": ",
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

int choose_order(const Arguments& arguments, const Mesh& mesh, Report& report) {
  if (!is_solve(arguments)) return arguments.order.value_or(1);
  const int geometry = mesh.geometry_order();
  // At order 1 a slender solid locks.
  const int wanted = std::max(geometry, is_elastic(arguments) ? 2 : 1);
  if (arguments.order.value_or(1) >= (arguments.order ? geometry : wanted))
    return arguments.order.value_or(1);
  const int highest = highest_order(mesh);
  const int order = arguments.order.value_or(std::min(wanted, highest));
  if (!arguments.order && order < wanted)
    report.warnings.push_back("the order is " + std::to_string(order) + " and not " +
                              std::to_string(wanted) + ", since the mesh has " +
                              (highest == 1 ? "collapsed cells" : "pyramids"));
  if (!is_elastic(arguments) || order >= std::min(geometry, highest)) return order;
  if (const auto cell = cell_curved_beyond(mesh, order)) {
    throw Error(mesh.source(), ": element ", *cell, " is curved, so at order ", order,
                " a rigid turn would strain it; use --order ", std::min(geometry, highest),
                ", or leave --order out");
  }
  return order;
}

}  // namespace

std::string disambiguated(const Mesh& mesh, const std::string& selector, int dim) {
  bool has_nodes = false;
  bool has_cells = false;
  for (const Group& group : mesh.groups()) {
    if (strcasecmp(group.name.c_str(), selector.c_str()) != 0) continue;
    has_nodes = has_nodes || group.is_node_set;
    has_cells = has_cells || group.dim == mesh.dim();
  }
  return has_nodes && has_cells ? selector + '@' + std::to_string(dim) : selector;
}

Model choose_model(const Arguments& arguments, const Mesh& mesh, Report& report) {
  Model model;
  if (arguments.command == Command::info) return model;
  const InputDeck* const deck = mesh.deck();
  if (deck != nullptr && is_solve(arguments)) refuse_what_is_left_out(arguments, mesh, *deck);
  if (deck != nullptr && is_solve(arguments) && !deck->missing_member.empty())
    report.warnings.push_back(deck->missing_member);
  model.kind = choose_kind(arguments, mesh);
  if (model.kind == Kind::axisymmetric) check_radii(mesh, model.axis = axis_radius(mesh));
  model.order = choose_order(arguments, mesh, report);
  model.has_steps = deck != nullptr && deck->has_steps;
  report.model = {name(model.kind), model.order};
  choose_materials(arguments, mesh, model, report);
  return model;
}

}  // namespace tenon::cli
