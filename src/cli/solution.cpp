#include "solution.hpp"

#include <map>
#include <regex>

#include "choose_model.hpp"
#include "expression.hpp"
#include "with_petsc.hpp"

namespace tenon::cli {
namespace {

using detail::to_host;

/// On a flat mesh, a point without z takes the mesh's.
Vec3 read_point(const Dirichlet& constraints, const std::string& text) {
  const int dim = constraints.space().mesh().dim();
  Vec3 point;
  for (int k = dim; k < 3; ++k)
    point[k] = detail::entry_on_host(DefaultExec(), constraints.space().node_coordinates(), k);
  int k = 0;
  for (const Expression& coordinate : expression_list("--probe", text, dim, 3))
    point[k++] = coordinate.number();
  return point;
}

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

/// The energy and the range, over all ranks.
SolutionReport summarise(const Field<Vec3>& field, const Vector& b) {
  const auto u = to_host(DefaultExec(), field.values());
  const auto load = to_host(DefaultExec(), b);
  const std::vector<bool> owned = detail::owned_nodes(field.space());
  const detail::DofLayout dofs = detail::data_of(field.space().restriction()).dofs;
  const detail::Ranks ranks = detail::ranks_of(field.space().mesh());
  double energy = 0;
  Vec3 low = detail::as_vec3(HUGE_VAL);
  Vec3 high = detail::as_vec3(-HUGE_VAL);
  for (int dof = 0; dof < dofs.size(); ++dof) {
    if (!owned[dofs.node(dof)]) continue;
    const int c = dofs.component(dof);
    energy += u[dof] * load[dof];
    low[c] = std::min(low[c], u[dof]);
    high[c] = std::max(high[c], u[dof]);
  }
  SolutionReport report;
  report.energy = ranks.sum(energy);
  for (int c = 0; c < dofs.components.count; ++c) {
    const auto lows = ranks.gather(std::vector{low[c]});
    const auto highs = ranks.gather(std::vector{high[c]});
    report.range.emplace_back(*std::min_element(lows.begin(), lows.end()),
                              *std::max_element(highs.begin(), highs.end()));
  }
  return report;
}

}  // namespace

Solution::Solution(Run& run, Assembler& assembler)
    : run_(run),
      assembler_(assembler),
      constraints_(DefaultExec(), assembler.space()),
      u_(assembler.space()) {
  if (run.model.kind == Kind::axisymmetric && run.arguments.command == Command::solve_elasticity)
    hold_axis(constraints_, run.model.axis);
  for (const GroupValue& flag : run.arguments.fixes) fix(flag);
  for (const std::string& text : run.arguments.probes)
    probe(assembler, probes_.emplace_back(read_point(constraints_, text)), u_);
}

void Solution::fix(const GroupValue& flag) {
  const auto& groups = assembler_.space().mesh().groups();
  const bool is_name = std::any_of(groups.begin(), groups.end(),
                                   [&](const Group& group) { return group.name == flag.group; });
  Support support{flag.group, ""};
  std::smatch parts;
  if (run_.arguments.command == Command::solve_elasticity && !is_name &&
      std::regex_match(flag.group, parts, std::regex("(.*[^ ]) *: *([xyzXYZ][xyzXYZ, ]*)"))) {
    support = {parts[1], parts[2]};
    std::erase_if(support.axes, [](char c) { return c == ',' || c == ' '; });
    for (char& axis : support.axes) axis = static_cast<char>(std::tolower(axis));
  }
  const Expression value("--fix " + flag.group, flag.expression);
  const Indices nodes = detail::nodes_to_fix(
      constraints_.space(), narrowed(constraints_.space().mesh(), support.group, 0));
  const auto x = to_host(DefaultExec(), constraints_.space().node_coordinates());
  std::vector<Vec3> values;
  for (const Index node : to_host(DefaultExec(), nodes))
    values.push_back(detail::as_vec3(value({x[3 * node], x[3 * node + 1], x[3 * node + 2]})));
  detail::fix_nodes(
      constraints_, nodes,
      detail::to_device<Vec3*>(DefaultExec(), "tenon::cli::fixed", values, values.size()),
      support.axes, false);

  // A group has one reaction, over all the axes that its flags fix.
  const auto same = std::find_if(supports_.begin(), supports_.end(), [&](const Support& other) {
    return other.group == support.group;
  });
  if (same == supports_.end()) {
    supports_.push_back(support);
  } else {
    same->axes = same->axes.empty() || support.axes.empty() ? "" : same->axes + support.axes;
  }
}

std::vector<double> Solution::components(const Vec3& vector) const {
  return {vector.entries, vector.entries + detail::data_of(constraints_).dofs.components.count};
}

void Solution::refuse_unread_steps(const Vector& b) const {
  if (!run_.model.has_steps) return;
  const auto is_zero = [](const std::vector<double>& values) {
    return std::all_of(values.begin(), values.end(), [](double value) { return value == 0; });
  };
  const bool is_idle =
      is_zero(to_host(DefaultExec(), b)) && is_zero(to_host(DefaultExec(), constraints_.values()));
  const Mesh& mesh = assembler_.space().mesh();
  if (detail::ranks_of(mesh).sum(is_idle ? 0 : 1) > 0) return;
  detail::fail(
      mesh.source(),
      ": a deck's steps are not read, and the flags give no load and no fixed value but 0; "
      "give the steps' loads and supports as flags");
}

void Solution::report_reactions(const Vector& forces) {
  const Space& space = constraints_.space();
  const detail::DofLayout layout = detail::data_of(constraints_).dofs;
  const std::vector<double> all = to_host(DefaultExec(), forces);
  const std::vector<bool> owned = detail::owned_nodes(space);
  std::vector<int> sharers(all.size());
  std::vector<std::vector<int>> held;
  for (const auto& [group, axes] : supports_) {
    held.emplace_back();
    for (const int dof : to_host(DefaultExec(), space.dofs(narrowed(space.mesh(), group, 0)))) {
      const bool is_along =
          axes.empty() || axes.find("xyz"[layout.component(dof)]) != std::string::npos;
      if (is_along && owned[layout.node(dof)]) ++sharers[held.back().emplace_back(dof)];
    }
  }
  for (std::size_t k = 0; k < held.size(); ++k) {
    Vec3 sum;
    for (const int dof : held[k]) sum[layout.component(dof)] += all[dof] / sharers[dof];
    run_.report.solution->reactions.emplace_back(
        supports_[k].group, components(detail::ranks_of(space.mesh()).sum(sum)));
  }
}

void Solution::solve(const Operator& A, const Vector& b) {
  const Arguments& arguments = run_.arguments;
  refuse_unread_steps(b);
  SolveOptions options{arguments.tolerance, arguments.max_iterations,
                       arguments.solver == "direct" ? Method::direct : Method::automatic};
  // A run with no support at all and no load only tries the mesh.
  options.refuse_undetermined = !arguments.fixes.empty() || !arguments.convections.empty();
  const std::map<std::string, Preconditioner> preconditioners{
      {"automatic", Preconditioner::automatic},
      {"multigrid", Preconditioner::multigrid},
      {"jacobi", Preconditioner::jacobi},
      {"block-jacobi", Preconditioner::block_jacobi},
      {"gauss-seidel", Preconditioner::gauss_seidel}};
  options.preconditioner = preconditioners.at(arguments.preconditioner);
  options.progress = [&](int iteration, double residual) {
    run_.progress.show(
        detail::concatenate("solve: iteration ", iteration, ", residual ", residual));
  };
  const SolveResult result = run_.timed("solve", [&] {
    if constexpr (has_petsc) {
      if (arguments.solver == "petsc")
        return solve_with_petsc(std::get<Matrix>(A), b, u_, constraints_, options);
    }
    return tenon::solve(A, b, u_, constraints_, options);
  });

  SolutionReport& report = run_.report.solution.emplace(summarise(u_, b));
  report.solver = result.solver;
  report.iterations = result.iterations;
  report.residual = result.residual;
  report_reactions(residual(DefaultExec(), A, u_, b));
  for (const Vec3& x : probes_)
    report.probes.push_back({{x[0], x[1], x[2]}, components(probe(assembler_, x, u_))});
}

}  // namespace tenon::cli
