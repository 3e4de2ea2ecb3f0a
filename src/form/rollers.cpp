// Averages facet normals at nodes, and turns zero normal displacement into multi-point constraints.
#include <set>
#include <tenon/element/detail/sub_cells.hpp>
#include <tenon/form/detail/domain.hpp>
#include <tenon/form/rollers.hpp>
#include <tenon/mesh/detail/blocks.hpp>
#include <tenon/mesh/detail/locate.hpp>
#include <tenon/mesh/detail/part.hpp>

#include "slips.hpp"

namespace tenon {
namespace detail {
namespace {

/// Finds the directions in which each node is held.
class NodeNormals {
 public:
  /// By node: a sum of outward normals for each smooth side, weighted by their facets' areas.
  std::map<int, std::vector<Vec3>> sums;

  /// By node: the sine of the widest angle between two facets of one side.
  std::map<int, double> kinks;

  NodeNormals(const Space& space, const std::vector<std::string>& groups) : NodeNormals(space) {
    const Mesh& mesh = space.mesh();
    for (const std::string& selector : groups) {
      const Group group = loaded_part(mesh, mesh.group(selector));
      if (group.dim != mesh.dim() - 1 || group.size() == 0)
        fail("rollers: the group ", describe(group), " has no facets, so it has no normal");
      for (const Subdomain& subdomain : domain_of(space, group, mesh.dim() == 2).subdomains)
        add(subdomain);
    }
  }

  /// By node: the lowest of its body.
  std::vector<int> bodies() const {
    std::vector<int> ones;
    std::vector<int> firsts;
    for (std::size_t b = 0; b < nodes_.size(); ++b) {
      const std::size_t width = space_.numbering().nodes[b].extent(1);
      ones.insert(ones.end(), nodes_[b].begin(), nodes_[b].end());
      for (std::size_t k = 0; k < nodes_[b].size(); ++k) firsts.push_back(nodes_[b][k - k % width]);
    }
    return lowest_joined(space_.num_nodes(), ones, firsts);
  }

 private:
  explicit NodeNormals(const Space& space)
      : space_(space), x_(to_host(DefaultExec(), space.mesh().coordinates())) {
    for (std::size_t b = 0; b < space.cells().size(); ++b) {
      corners_.push_back(to_host(DefaultExec(), space.cells()[b].nodes));
      nodes_.push_back(to_host(DefaultExec(), space.numbering().nodes[b]));
    }
  }

  void add(const Subdomain& subdomain) {
    const CellType type = space_.cells()[subdomain.block].type;
    std::vector<SubCell> sides = facets(type);
    std::erase_if(sides, [&](const SubCell& side) { return side.type != subdomain.facet; });
    const std::vector<int> variants = to_host(DefaultExec(), subdomain.variants);
    const std::vector<int> cells = to_host(DefaultExec(), subdomain.cells);
    for (std::size_t k = 0; k < cells.size(); ++k) {
      // Groups may overlap.
      if (seen_.emplace(subdomain.block, cells[k], vertex_bits(type, sides[variants[k]])).second)
        add_facet(subdomain.block, cells[k], sides[variants[k]]);
    }
  }

  void add_facet(int b, Index cell, const SubCell& side) {
    const CellBlock& block = space_.cells()[b];
    const std::vector<Position> places = lattice_positions(block.type, space_.element().order);
    std::vector<Vec3> corners;
    for (int n = 0; n < block.width(); ++n) {
      const double* const x = &x_[Index{3} * corners_[b][cell * block.width() + n]];
      corners.push_back({{x[0], x[1], x[2]}});
    }
    for (int n = block.width() - 1; n >= 0; --n) corners[n] -= corners[0];
    const Position outward = outward_normal(block.type, side);
    for (const int n : nodes_in_cell(block.type, side, 1, space_.element().order)) {
      // Just inside, since the Jacobian may be 0 at a corner.
      constexpr double nudge = 1e-9;
      const Position inner = in_cell(side, {0.3, side.type == CellType::line ? 0 : 0.3, 0});
      Position place = places[n];
      for (int a = 0; a < 3; ++a) place[a] += nudge * (inner[a] - place[a]);
      const Frame frame = frame_at(block, corners.data(), place);
      Vec3 gradient[3];
      frame.invert(gradient);
      add_normal(nodes_[b][cell * std::ssize(places) + n],
                 frame.ratio() * (outward[0] * gradient[0] + outward[1] * gradient[1] +
                                  outward[2] * gradient[2]));
    }
  }

  void add_normal(int node, const Vec3& normal) {
    constexpr double cosine_of_crease = 0.766;
    if (!(norm(normal) > 0)) return;
    for (Vec3& sum : sums[node]) {
      if (dot(sum, normal) < cosine_of_crease * norm(sum) * norm(normal)) continue;
      kinks[node] = std::max(kinks[node], norm(cross(sum, normal)) / (norm(sum) * norm(normal)));
      sum += normal;
      return;
    }
    sums[node].push_back(normal);
  }

  const Space& space_;
  std::vector<double> x_;
  /// By block: (cell, node) of the geometry, and of the space.
  std::vector<std::vector<int>> corners_;
  std::vector<std::vector<int>> nodes_;
  std::set<std::tuple<int, int, unsigned>> seen_;
};

/// Calls `free_slips` for each body, and returns the greatest result.
template <class Flags>
double free_all_slips(const Space& space, const Flags& is_fixed, NodeNormals& normals) {
  // More than this is no error of a mesh, but its shape.
  constexpr double most_error = 0.1;
  struct Body {
    std::vector<Contact> rolling;
    std::vector<Contact> fixed;
    std::vector<Vec3*> normals;
    double kink = 0;
  };
  const DofLayout layout = space.restriction().layout();
  const std::vector<double> x = to_host(DefaultExec(), space.node_coordinates());
  const auto position = [&](Index node) {
    return Vec3{{x[3 * node], x[3 * node + 1], x[3 * node + 2]}};
  };
  const std::vector<int> body_of = normals.bodies();
  std::map<int, Body> bodies;
  for (auto& [node, sums] : normals.sums) {
    Body& body = bodies[body_of[node]];
    body.kink = std::max(body.kink, normals.kinks[node]);
    for (Vec3& sum : sums) {
      body.rolling.push_back({position(node), sum / norm(sum)});
      body.normals.push_back(&sum);
    }
  }
  for (int dof = 0; dof < layout.size(); ++dof) {
    const auto body = is_fixed[dof] != 0 ? bodies.find(body_of[layout.node(dof)]) : bodies.end();
    if (body != bodies.end())
      body->second.fixed.push_back(
          {position(layout.node(dof)), tenon::identity()[layout.component(dof)]});
  }
  double most = 0;
  for (auto& [lowest, body] : bodies) {
    most = std::max(most, free_slips(body.rolling, body.fixed, space.mesh().dim(),
                                     std::min(body.kink, most_error)));
    for (std::size_t k = 0; k < body.normals.size(); ++k) *body.normals[k] = body.rolling[k].normal;
  }
  return most;
}

struct TieLists {
  std::vector<int> dofs;
  std::vector<int> masters;
  std::vector<double> weights;

  void add(int dof, int master, double weight) {
    dofs.push_back(dof);
    masters.push_back(master);
    weights.push_back(weight);
  }
};

/// Gauss' elimination: each normal gives its largest free component in terms of the others.
void tie_node(const DofLayout& layout, int node, const std::vector<Vec3>& normals,
              std::array<bool, 3> is_free, TieLists& ties) {
  // A normal with less than this left is held already.
  constexpr double least_pivot = 1e-3;
  constexpr double rounding = 1e-14;
  std::vector<std::pair<int, Vec3>> earlier;
  for (Vec3 normal : normals) {
    normal = normal / norm(normal);
    for (const auto& [c, other] : earlier) normal -= normal[c] * other;
    int pivot = -1;
    for (int c = 0; c < 3; ++c) {
      if (is_free[c] && std::abs(normal[c]) > (pivot < 0 ? least_pivot : std::abs(normal[pivot])))
        pivot = c;
    }
    if (pivot < 0) continue;
    normal = normal / normal[pivot];
    earlier.emplace_back(pivot, normal);
    is_free[pivot] = false;
    ties.add(layout.dof(node, pivot), -1, 0);
    for (int c = 0; c < layout.components.count; ++c) {
      if (c != pivot && std::abs(normal[c]) > rounding)
        ties.add(layout.dof(node, pivot), layout.dof(node, c), -normal[c]);
    }
  }
}

}  // namespace
}  // namespace detail

std::map<int, std::vector<Vec3>> node_normals(const Space& space,
                                              const std::vector<std::string>& groups) {
  return detail::NodeNormals(space, groups).sums;
}

LinearConstraints rollers(const Dirichlet& fixed, const std::vector<std::string>& groups) {
  using namespace detail;
  const Space& space = fixed.space();
  const Mesh& mesh = space.mesh();
  const DefaultExec& exec = fixed.exec();
  const DofLayout layout = space.restriction().layout();
  if (space.element().family != Family::lagrange || layout.components.count != mesh.dim() ||
      (mesh.dim() == 2 && !mesh.has_constant_z()))
    fail(
        "rollers: the space must be a Lagrange one with a component for each dimension, and a 2D "
        "mesh must have a constant z");
  if (mesh.ranks().size > 1) fail("rollers: the mesh is distributed, and ties need one rank");
  const auto is_fixed = to_host(exec, fixed.is_fixed());
  NodeNormals normals(space, groups);
  const double slack = free_all_slips(space, is_fixed, normals);
  TieLists ties;
  for (const auto& [node, sums] : normals.sums) {
    std::array<bool, 3> is_free{};
    for (int c = 0; c < layout.components.count; ++c)
      is_free[c] = is_fixed[layout.dof(node, c)] == 0;
    tie_node(layout, node, sums, is_free, ties);
  }
  const std::size_t size = ties.dofs.size();
  LinearConstraints result{exec, space.num_dofs(),
                           to_device<int*>(exec, "tenon::rollers::dofs", ties.dofs, size),
                           to_device<int*>(exec, "tenon::rollers::masters", ties.masters, size),
                           to_device<double*>(exec, "tenon::rollers::weights", ties.weights, size)};
  Access::data(result).slack = slack;
  return result;
}

}  // namespace tenon
