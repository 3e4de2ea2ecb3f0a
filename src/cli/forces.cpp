#include "forces.hpp"

#include <set>
#include <tenon/element/detail/quadrature.hpp>
#include <tenon/mesh/detail/locate.hpp>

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
      detail::fail(flag, ": '", text, "' acts along ", "xyz"[k], ", but the mesh is ", dim, "D");
    components.at(k++) = Coefficient(part);
  }
  return components;
}

/// Points on some elements, each with the measure that it stands for as its force's x.
std::vector<PointLoad> spread_over(const Mesh& mesh, const std::vector<CellBlock>& blocks) {
  const std::vector<double> x = detail::to_host(DefaultExec(), mesh.coordinates());
  std::vector<PointLoad> shares;
  // The elements of a node set come once for each cell that has them.
  std::set<std::set<int>> seen;
  for (const CellBlock& block : blocks) {
    const std::vector<int> nodes = detail::to_host(DefaultExec(), block.nodes);
    for (auto first = nodes.begin(); first != nodes.end(); first += block.width()) {
      if (!seen.emplace(first, first + block.width()).second) continue;
      std::vector<Vec3> corners;
      std::for_each(first, first + block.width(), [&](Index node) {
        corners.push_back({{x[3 * node], x[3 * node + 1], x[3 * node + 2]}});
      });
      if (block.type == CellType::point) {
        shares.push_back({corners[0], {{1, 0, 0}}});
        continue;
      }
      const detail::Quadrature rule = detail::make_quadrature(block.type, 2 * detail::max_order);
      for (std::size_t q = 0; q < rule.points.size(); ++q) {
        const detail::Frame frame = detail::frame_at(block, corners.data(), rule.points[q]);
        shares.push_back({frame.position, {{rule.weights[q] * frame.ratio(), 0, 0}}});
      }
    }
  }
  return shares;
}

bool cover(const std::vector<CellBlock>& blocks, const Group& node_set) {
  std::set<int> nodes;
  for (const CellBlock& block : blocks) {
    for (const int node : detail::to_host(DefaultExec(), block.nodes)) nodes.insert(node);
  }
  return std::all_of(
      node_set.elements.begin(), node_set.elements.end(), [&](const CellBlock& block) {
        const std::vector<int> own = detail::to_host(DefaultExec(), block.nodes);
        return std::all_of(own.begin(), own.end(), [&](int node) { return nodes.contains(node); });
      });
}

bool lies_on_boundary(const Mesh& mesh, const Group& node_set) {
  try {
    return cover(detail::loaded_part(mesh, node_set).elements, node_set);
  } catch (const Error&) {  // It has no facet there.
    return false;
  }
}

/// A group's own elements or, of those that a node set spans, the widest kind that has all its
/// nodes.
std::vector<CellBlock> loaded_elements(const Mesh& mesh, const Group& group) {
  if (!group.is_node_set) return group.elements;
  const std::vector<CellBlock> spanned = detail::spanned_by(mesh, group);
  for (int dim = mesh.dim(); dim > 0; --dim) {
    std::vector<CellBlock> blocks = spanned;
    std::erase_if(blocks, [&](const CellBlock& block) { return dimension(block.type) != dim; });
    if (cover(blocks, group)) return blocks;
  }
  return group.elements;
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
      detail::fail(name, ": a total force must be numbers, with no x, y or z");
    total[k++] = part.constant;
  }
  const std::string selector = narrowed(mesh, flag.group, 0);
  const Group group = mesh.group(selector);
  const detail::Ranks ranks = detail::ranks_of(mesh);
  if (ranks.sum(group.size()) == 0) detail::fail(name, ": the group is empty");
  if (group.dim >= mesh.dim() - 1 ||
      (group.is_node_set && ranks.sum(lies_on_boundary(mesh, group) ? 0 : 1) == 0)) {
    totals_.emplace_back(selector, total);
    return;
  }
  if (ranks.size > 1)
    detail::fail(name, ": on several ranks, a force needs a group of cells or of facets");
  const std::vector<PointLoad> shares = spread_over(mesh, loaded_elements(mesh, group));
  double sum = 0;
  for (const PointLoad& share : shares) sum += share.force[0];
  if (!(sum > 0)) detail::fail(name, ": the group has no length");
  for (const PointLoad& share : shares)
    at_points_.push_back({share.point, share.force[0] / sum * total});
}

void Forces::add_to(const Vector& f, Assembler& assembler) const {
  for (const Spread& form : spread_) assembler.assemble(f, form, Update::add);
  for (const auto& [group, total] : totals_) {
    const double size = assembler.integrate(integral(depth_).over(group));
    if (!(size > 0))
      detail::fail("--force ", group, ": the group lies on the axis, so it has no area");
    const Vec3 even = total / size;
    const std::array parts{Coefficient(even[0]), Coefficient(even[1]), Coefficient(even[2])};
    assembler.assemble(f, force(depth_, parts, {}).over(group), Update::add);
  }
  if (!at_points_.empty()) add_point_loads(f, assembler.space(), at_points_);
}

}  // namespace tenon::cli
