// Assembles body forces, tractions, pressures and total forces into a solid's load vector.
#include "forces.hpp"

namespace tenon::cli {
namespace {

auto force(const Depth& depth, const std::array<Coefficient, 3>& f, const Coefficient& pressure) {
  return integral(Force{depth, {{f[0].constant, f[1].constant, f[2].constant}}, pressure.constant},
                  f[0].varying, f[1].varying, f[2].varying, pressure.varying);
}

std::array<Coefficient, 3> force_components(const std::string& flag, const std::string& text,
                                            int dim) {
  std::array<Coefficient, 3> components;
  int k = 0;
  for (const Expression& part : expression_list(flag, text, dim, 3)) {
    if (k >= dim && part.constant() != 0.0)
      throw Error(flag, ": '", text, "' acts along ", "xyz"[k], ", but the mesh is ", dim, "D");
    components.at(k++) = Coefficient(part);
  }
  return components;
}

}  // namespace

Forces::Forces(const Run& run, const Mesh& mesh) : depth_(depth_of(mesh, run.model)) {
  const Arguments& arguments = run.arguments;
  if (arguments.body_force)
    spread_.push_back(
        force(depth_, force_components("--body-force", *arguments.body_force, mesh.dim()), {}));
  for (const auto& [group, text] : arguments.tractions) {
    spread_.push_back(force(depth_, force_components("--traction " + group, text, mesh.dim()), {})
                          .over(facets(mesh, "--traction", group)));
  }
  for (const auto& [group, text] : arguments.pressures) {
    spread_.push_back(force(depth_, {}, Coefficient(Expression("--pressure " + group, text)))
                          .over(facets(mesh, "--pressure", group)));
  }
  for (const GroupValue& flag : arguments.forces) add_total(mesh, flag);
}

void Forces::add_total(const Mesh& mesh, const GroupValue& flag) {
  const std::string name = "--force " + flag.group;
  Vec3 total;
  int k = 0;
  for (const Coefficient& part : force_components(name, flag.expression, mesh.dim())) {
    if (part.varying.function)
      throw Error(name, ": a total force must be numbers, with no x, y or z");
    total[k++] = part.constant;
  }
  const std::string selector = disambiguated(mesh, flag.group, 0);
  const Group group = mesh.group(selector);
  const Ranks ranks = mesh.ranks();
  if (ranks.sum(group.size()) == 0) throw Error(name, ": the group is empty");
  if (group.dim >= mesh.dim() - 1 || (group.is_node_set && lies_on_boundary(mesh, group))) {
    totals_.emplace_back(selector, total);
    return;
  }
  if (ranks.size > 1)
    throw Error(name, ": on several ranks, a force needs a group of cells or of facets");
  for (const PointLoad& load : spread_force(mesh, group, total)) at_points_.push_back(load);
}

void Forces::add_to(const Vector& f, Assembler& assembler) const {
  for (const Spread& form : spread_) assembler.assemble(f, form, Update::add);
  for (const auto& [group, total] : totals_) {
    const double size = assembler.integrate(integral(depth_).over(group));
    if (!(size > 0))
      throw Error("--force ", group, ": the group lies on the axis, so it has no area");
    const Vec3 even = total / size;
    const std::array parts{Coefficient(even[0]), Coefficient(even[1]), Coefficient(even[2])};
    assembler.assemble(f, force(depth_, parts, {}).over(group), Update::add);
  }
  if (!at_points_.empty()) add_point_loads(f, assembler.space(), at_points_);
}

}  // namespace tenon::cli
