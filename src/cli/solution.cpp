// Calls the solver that the flags choose, and sums up the energy, range, reactions and probes.
#include "solution.hpp"

#include <map>
#include <sstream>

#include "expression.hpp"
#include "with_petsc.hpp"

namespace tenon::cli {
namespace {

/// On a flat mesh, a point without z takes that of `point`.
Vec3 read_point(int dim, Vec3 point, const std::string& text) {
  int k = 0;
  for (const Expression& coordinate : expression_list("--probe", text, dim, 3))
    point[k++] = coordinate.number();
  return point;
}

/// The energy and the range, over all ranks.
SolutionReport summarise(const Field<Vec3>& field, const Vector& b) {
  const auto u = on_host(field.values());
  const auto load = on_host(b);
  const std::vector<bool> owned = field.space().owned_nodes();
  const Space& space = field.space();
  const int components = space.element().components.count;
  const Ranks ranks = field.space().mesh().ranks();
  double energy = 0;
  std::vector<double> low(components, HUGE_VAL);
  std::vector<double> high(components, -HUGE_VAL);
  for (int node = 0; node < space.num_nodes(); ++node) {
    for (int c = 0; c < components && owned[node]; ++c) {
      const int dof = space.dof(node, c);
      energy += u[dof] * load[dof];
      low[c] = std::min(low[c], u[dof]);
      high[c] = std::max(high[c], u[dof]);
    }
  }
  SolutionReport report;
  report.energy = ranks.sum(energy);
  for (int c = 0; c < components; ++c) {
    const auto lows = ranks.gather(std::vector{low[c]});
    const auto highs = ranks.gather(std::vector{high[c]});
    report.range.emplace_back(*std::min_element(lows.begin(), lows.end()),
                              *std::max_element(highs.begin(), highs.end()));
  }
  return report;
}

}  // namespace

Solution::Solution(Run& run, Assembler& assembler)
    : run_(run), assembler_(assembler), supports_(run, assembler.space()), u_(assembler.space()) {
  if (run.arguments.probes.empty()) return;
  const Space& space = assembler.space();
  const auto x = on_host(Kokkos::subview(space.node_coordinates(), 0, Kokkos::ALL));
  const Vec3 first{{x[0], x[1], x[2]}};
  for (const std::string& text : run.arguments.probes)
    probes_.push_back(read_point(space.mesh().dim(), first, text));
  probe_all(assembler, probes_, u_);
}

std::vector<double> Solution::components(const Vec3& vector) const {
  return {vector.entries, vector.entries + u_.space().element().components.count};
}

void Solution::refuse_unread_steps(const Vector& b) const {
  if (!run_.model.has_steps) return;
  const auto is_zero = [](const std::vector<double>& values) {
    return std::all_of(values.begin(), values.end(), [](double value) { return value == 0; });
  };
  const bool is_idle = is_zero(on_host(b)) && is_zero(on_host(supports_.constraints().values()));
  const Mesh& mesh = assembler_.space().mesh();
  if (mesh.ranks().sum(is_idle ? 0 : 1) > 0) return;
  throw Error(mesh.source(),
              ": a deck's steps are not read, and the flags give no load and no fixed value but 0; "
              "give the steps' loads and supports as flags");
}

void Solution::solve(const Operator& A, const Vector& b) {
  const Arguments& arguments = run_.arguments;
  refuse_unread_steps(b);
  SolveOptions options{arguments.tolerance, arguments.max_iterations,
                       arguments.solver == "direct" ? Method::direct : Method::automatic};
  // A run with no support at all and no load only tries the mesh.
  options.refuse_undetermined =
      !arguments.fixes.empty() || !arguments.rollers.empty() || !arguments.convections.empty();
  const std::map<std::string, Preconditioner> preconditioners{
      {"automatic", Preconditioner::automatic},
      {"multigrid", Preconditioner::multigrid},
      {"jacobi", Preconditioner::jacobi},
      {"block-jacobi", Preconditioner::block_jacobi},
      {"gauss-seidel", Preconditioner::gauss_seidel}};
  options.preconditioner = preconditioners.at(arguments.preconditioner);
  options.progress = [&](int iteration, double residual) {
    std::ostringstream text;
    text << "solve: iteration " << iteration << ", residual " << residual;
    run_.progress.show(text.str());
  };
  const SolveResult result = run_.timed("solve", [&] {
    if constexpr (has_petsc) {
      if (arguments.solver == "petsc")
        return solve_with_petsc(std::get<Matrix>(A), b, u_, supports_.constraints(), options);
    }
    if (const auto& ties = supports_.ties())
      return tenon::solve(std::get<Matrix>(A), b, u_, supports_.constraints(), *ties, options);
    return tenon::solve(A, b, u_, supports_.constraints(), options);
  });

  SolutionReport& report = run_.report.solution.emplace(summarise(u_, b));
  report.solver = result.solver;
  report.iterations = result.iterations;
  report.residual = result.residual;
  for (const auto& [group, sum] : supports_.reactions(residual(DefaultExec(), A, u_, b)))
    report.reactions.emplace_back(group, components(sum));
  if (probes_.empty()) return;
  auto x = probes_.begin();
  for (const Vec3& value : probe_all(assembler_, probes_, u_)) {
    report.probes.push_back({{(*x)[0], (*x)[1], (*x)[2]}, components(value)});
    ++x;
  }
}

}  // namespace tenon::cli
