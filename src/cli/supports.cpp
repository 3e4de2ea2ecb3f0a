#include "supports.hpp"

#include <regex>

#include "choose_model.hpp"
#include "expression.hpp"

namespace tenon::cli {
namespace {

using detail::to_host;

/// A point on the axis of a body of revolution cannot leave it.
void hold_axis(Dirichlet& constraints, double axis) {
  const Space& space = constraints.space();
  const auto x = to_host(DefaultExec(), space.node_coordinates());
  std::vector<int> dofs;
  for (int node = 0; node < space.num_nodes(); ++node) {
    if (x[Index{3} * node] <= axis) dofs.push_back(detail::data_of(constraints).dofs.dof(node, 0));
  }
  constraints.fix_dofs(
      detail::to_device<int*>(DefaultExec(), "tenon::cli::axis", dofs, dofs.size()));
}

}  // namespace

Supports::Supports(const Run& run, const Space& space) : constraints_(DefaultExec(), space) {
  const bool is_solid = run.arguments.solves_solid();
  if (run.model.kind == Kind::axisymmetric && is_solid) hold_axis(constraints_, run.model.axis);
  for (const GroupValue& flag : run.arguments.fixes) fix(flag, is_solid);
  std::vector<std::string> groups;
  for (const std::string& group : run.arguments.rollers) {
    groups.push_back(narrowed(space.mesh(), group, 0));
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
  const Indices nodes =
      detail::nodes_to_fix(constraints_.space(), narrowed(constraints_.space().mesh(), group, 0));
  const auto x = to_host(DefaultExec(), constraints_.space().node_coordinates());
  std::vector<Vec3> values;
  for (const Index node : to_host(DefaultExec(), nodes))
    values.push_back(detail::as_vec3(value({x[3 * node], x[3 * node + 1], x[3 * node + 2]})));
  detail::fix_nodes(
      constraints_, nodes,
      detail::to_device<Vec3*>(DefaultExec(), "tenon::cli::fixed", values, values.size()), axes,
      false);

  // A group has one reaction, over all the axes that its flags fix.
  std::optional<std::string>& all = support_of(group).axes;
  all = all == "" || axes.empty() ? "" : all.value_or("") + axes;
}

std::vector<std::pair<std::string, Vec3>> Supports::reactions(const Vector& forces) const {
  const Space& space = constraints_.space();
  const detail::DofLayout layout = detail::data_of(constraints_).dofs;
  const std::vector<double> all = to_host(DefaultExec(), forces);
  const auto is_fixed = to_host(DefaultExec(), constraints_.is_fixed());
  const std::vector<bool> owned = detail::owned_nodes(space);
  std::vector<int> sharers(all.size());
  std::vector<std::vector<int>> held;
  for (const auto& [group, axes, rolls] : supports_) {
    held.emplace_back();
    for (const int dof : to_host(DefaultExec(), space.dofs(narrowed(space.mesh(), group, 0)))) {
      const bool is_along =
          axes && (axes->empty() || axes->find("xyz"[layout.component(dof)]) != std::string::npos);
      if ((is_along || (rolls && is_fixed[dof] == 0)) && owned[layout.node(dof)])
        ++sharers[held.back().emplace_back(dof)];
    }
  }
  std::vector<std::pair<std::string, Vec3>> sums;
  for (std::size_t k = 0; k < held.size(); ++k) {
    Vec3 sum;
    for (const int dof : held[k]) sum[layout.component(dof)] += all[dof] / sharers[dof];
    sums.emplace_back(supports_[k].group, detail::ranks_of(space.mesh()).sum(sum));
  }
  return sums;
}

}  // namespace tenon::cli
