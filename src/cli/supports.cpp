// Turns `--fix` and `--roller` into constraints, and splits a shared node's reaction among them.
#include "supports.hpp"

#include <regex>

#include "choose_model.hpp"
#include "expression.hpp"

namespace tenon::cli {
namespace {

/// A point on the axis of a body of revolution cannot leave it.
void hold_axis(Dirichlet& constraints, double axis) {
  const Space& space = constraints.space();
  const auto x = on_host(space.node_coordinates());
  std::vector<int> dofs;
  for (int node = 0; node < space.num_nodes(); ++node) {
    if (x[Index{3} * node] <= axis) dofs.push_back(space.dof(node, 0));
  }
  constraints.fix_dofs(upload(dofs));
}

struct NodeComponent {
  int node;
  int component;
};

/// With no `axes`, every component.
std::vector<NodeComponent> held_by(const Space& space, const std::string& group,
                                   const std::string& axes) {
  std::vector<NodeComponent> all;
  for (const int node : on_host(space.nodes(group))) {
    for (int c = 0; c < space.element().components.count; ++c) {
      if (axes.empty() || axes.find("xyz"[c]) != std::string::npos) all.push_back({node, c});
    }
  }
  return all;
}

/// One direction in which a support holds a node. It has the length 1.
struct Hold {
  std::size_t support;
  Vec3 along;
};

void add_roller(const Space& space, const std::string& group, std::size_t support,
                std::map<int, std::vector<Hold>>& by_node) {
  for (const auto& [node, normals] : node_normals(space, {group})) {
    for (const Vec3& normal : normals) by_node[node].push_back({support, normal / norm(normal)});
  }
}

/// Adds each hold's part of a node's `force` to its support's sum. Of all ways to split it, this is
/// the one with the least squares.
void split_force(Vec3 force, const std::vector<Hold>& holds, std::vector<Vec3>& sums) {
  // The holds need not span space. This keeps their matrix regular, and more rounds make up for it.
  constexpr double softening = 1e-6;
  constexpr int rounds = 6;
  Mat3 matrix = softening * identity();
  for (const Hold& hold : holds) matrix += outer(hold.along, hold.along);
  const Mat3 inverted = inverse(matrix);
  for (int round = 0; round < rounds; ++round) {
    const Vec3 solved = inverted * force;
    for (const auto& [support, along] : holds) {
      sums[support] += dot(solved, along) * along;
      force -= dot(solved, along) * along;
    }
  }
}

}  // namespace

Supports::Supports(const Run& run, const Space& space) : constraints_(DefaultExec(), space) {
  const bool is_solid = run.arguments.solves_solid();
  if (run.model.kind == Kind::axisymmetric && is_solid) hold_axis(constraints_, run.model.axis);
  for (const GroupValue& flag : run.arguments.fixes) fix(flag, is_solid);
  std::vector<std::string> groups;
  for (const std::string& group : run.arguments.rollers) {
    groups.push_back(disambiguated(space.mesh(), group, 0));
    support_of(group).rolls = true;
  }
  if (!groups.empty()) ties_ = rollers(constraints_, groups);
}

Supports::Support& Supports::support_of(const std::string& group) {
  const auto same = std::find_if(supports_.begin(), supports_.end(),
                                 [&](const Support& other) { return other.group == group; });
  return same != supports_.end() ? *same : supports_.emplace_back(Support{group, {}});
}

void Supports::fix(const GroupValue& flag, bool has_axes) {
  const auto& groups = constraints_.space().mesh().groups();
  const bool is_name = std::any_of(groups.begin(), groups.end(),
                                   [&](const Group& each) { return each.name == flag.group; });
  std::string group = flag.group;
  std::string axes;
  std::smatch parts;
  if (has_axes && !is_name &&
      std::regex_match(flag.group, parts, std::regex("(.*[^ ]) *: *([xyzXYZ][xyzXYZ, ]*)"))) {
    group = parts[1];
    axes = parts[2];
    std::erase_if(axes, [](char c) { return c == ',' || c == ' '; });
    for (char& axis : axes) axis = static_cast<char>(std::tolower(axis));
  }
  const Expression value("--fix " + flag.group, flag.expression);
  const Space& space = constraints_.space();
  const std::string selector = disambiguated(space.mesh(), group, 0);
  constraints_.fix(selector, 0.0, axes);  // It checks the group and the axes.
  const auto x = on_host(space.node_coordinates());
  std::vector<int> dofs;
  std::vector<double> values;
  for (const auto [node, c] : held_by(space, selector, axes)) {
    const double* const at = &x[Index{3} * node];
    dofs.push_back(space.dof(node, c));
    values.push_back(value({at[0], at[1], at[2]}));
  }
  constraints_.fix_dofs(upload(dofs), upload(values));

  // A group has one reaction, over all the axes that its flags fix.
  std::optional<std::string>& all = support_of(group).axes;
  all = all == "" || axes.empty() ? "" : all.value_or("") + axes;
}

std::vector<std::pair<std::string, Vec3>> Supports::reactions(const Vector& forces) const {
  const Space& space = constraints_.space();
  const int components = space.element().components.count;
  const std::vector<double> all = on_host(forces);
  const auto is_fixed = on_host(constraints_.is_fixed());
  const std::vector<bool> owned = space.owned_nodes();
  std::map<int, std::vector<Hold>> rolling;
  std::vector<int> sharers(all.size());
  std::vector<std::vector<NodeComponent>> held(supports_.size());
  for (std::size_t k = 0; k < supports_.size(); ++k) {
    const auto& [group, axes, rolls] = supports_[k];
    const std::string selector = disambiguated(space.mesh(), group, 0);
    if (rolls) add_roller(space, selector, k, rolling);
    if (!axes) continue;
    held[k] = held_by(space, selector, *axes);
    std::erase_if(held[k], [&](const NodeComponent& own) { return !owned[own.node]; });
    for (const auto [node, c] : held[k]) ++sharers[space.dof(node, c)];
  }
  // The last is for the axis of a body of revolution.
  std::vector<Vec3> sums(supports_.size() + 1);
  for (std::size_t k = 0; k < held.size(); ++k) {
    for (const auto [node, c] : held[k]) {
      const int dof = space.dof(node, c);
      const auto shared = rolling.find(node);
      if (shared == rolling.end()) sums[k][c] += all[dof] / sharers[dof];
      if (shared != rolling.end()) shared->second.push_back({k, identity()[c]});
    }
  }
  for (auto& [node, holds] : rolling) {
    Vec3 force;
    for (int c = 0; c < components; ++c) {
      const int dof = space.dof(node, c);
      force[c] = all[dof];
      if (is_fixed[dof] != 0 && sharers[dof] == 0)
        holds.push_back({supports_.size(), identity()[c]});
    }
    split_force(force, holds, sums);
  }
  std::vector<std::pair<std::string, Vec3>> named;
  for (const Support& support : supports_)
    named.emplace_back(support.group, space.mesh().ranks().sum(sums[named.size()]));
  return named;
}

}  // namespace tenon::cli
