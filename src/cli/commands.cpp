#include "commands.hpp"

#include <charconv>
#include <map>
#include <numeric>
#include <tenon/tenon.hpp>

#include "expression.hpp"

namespace tenon::cli {
namespace {

using detail::fail;
using detail::to_host;

/// Runs one step, and adds its time to the report.
template <class Step>
auto timed(Report& report, const char* name, const Step& step) {
  const Kokkos::Timer timer;
  auto result = step();
  report.seconds.emplace_back(name, timer.seconds());
  return result;
}

Mesh load_mesh(const std::string& name) {
  if (!name.starts_with("box:")) return read_mesh(name);
  const std::map<std::string, CellType> boxes{{"box:tri:", CellType::triangle},
                                              {"box:quad:", CellType::quadrilateral},
                                              {"box:tet:", CellType::tetrahedron},
                                              {"box:hex:", CellType::hexahedron}};
  const std::size_t digits = name.rfind(':') + 1;
  const auto box = boxes.find(name.substr(0, digits));
  int n = 0;
  const auto [end, error] = std::from_chars(name.data() + digits, name.data() + name.size(), n);
  if (box == boxes.end() || error != std::errc() || *end != '\0') {
    fail("'", name,
         "' is not a box; write box:CELL:N, with CELL one of tri, quad, tet and hex, and N the "
         "cells a side");
  }
  return make_box(box->second, n);
}

Assembler make_assembler(const Arguments& arguments, const Mesh& mesh, int components,
                         Report& report) {
  const Space space = timed(report, "space", [&] {
    return Space(mesh, {arguments.order, {components}});
  });
  return timed(report, "pattern",
               [&] { return Assembler(DefaultExec(), space, arguments.quadrature); });
}

MatrixReport describe(const Space& space, const Matrix& A) {
  return {space.num_dofs(), A.nnz(), space.restriction().max_connectivity()};
}

void info(const Mesh& mesh, Report& report) {
  report.groups.emplace();
  const std::vector<double> measures = group_measures(mesh);
  for (const Group& group : mesh.groups()) {
    report.groups->push_back(
        {group.name, group.number, group.dim, group.size(), measures[report.groups->size()]});
  }
}

void assemble(const Arguments& arguments, const Mesh& mesh, Report& report) {
  Assembler assembler =
      make_assembler(arguments, mesh, arguments.form == "elasticity" ? mesh.dim() : 1, report);
  const Matrix A = assembler.make_matrix();
  std::vector<double> seconds;
  for (int i = 0; i < arguments.repeat; ++i) {
    const Kokkos::Timer timer;
    if (arguments.form == "elasticity") {
      assembler.assemble(A, Elasticity{});
    } else if (arguments.form == "mass") {
      assembler.assemble(A, Mass{});
    } else {
      assembler.assemble(A, Diffusion{});
    }
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  report.seconds.emplace_back(
      "assemble", std::midpoint(seconds[(seconds.size() - 1) / 2], seconds[seconds.size() / 2]));
  report.matrix = describe(assembler.space(), A);
}

/// The fixed dofs, and a solution that has their values.
struct Supports {
  std::vector<std::vector<int>> dofs_by_fix;
  Indices dofs;
  Vector start;
};

/// Where two groups meet, the later one gives the value.
Supports apply_fixes(const Space& space, const std::vector<std::pair<Group, Expression>>& fixes) {
  const DefaultExec exec;
  const auto x = to_host(exec, space.node_coordinates());
  std::vector<double> start(space.num_dofs());
  std::vector<int> all;
  Supports supports;
  for (const auto& [group, value] : fixes) {
    supports.dofs_by_fix.push_back(to_host(exec, space.dofs(group)));
    for (const std::size_t dof : supports.dofs_by_fix.back()) {
      start[dof] = value({x[3 * dof], x[3 * dof + 1], x[3 * dof + 2]});
      all.push_back(static_cast<int>(dof));
    }
  }
  supports.dofs = detail::to_device<int*>(exec, "tenon::cli::fixed", all, all.size());
  supports.start = detail::to_device<double*>(exec, "tenon::cli::solution", start, start.size());
  return supports;
}

void require_support(const Space& space, const Matrix& A, const Vector& b, const Indices& fixed) {
  const DefaultExec exec;
  const auto dof = find_unsupported_load(exec, A, b, fixed);
  if (!dof) return;
  const auto x = to_host(exec, Kokkos::subview(space.node_coordinates(), *dof, Kokkos::ALL));
  fail(space.mesh().source(), ": the piece of the mesh at (", x[0], ", ", x[1], ", ", x[2],
       ") has a source, but nothing on it is fixed; add --fix for one of its groups, or --fix "
       "@boundary");
}

void solve_poisson(const Arguments& arguments, const Mesh& mesh, Report& report) {
  const DefaultExec exec;
  const Expression source("--source", arguments.source);
  std::vector<std::pair<Group, Expression>> fixes;
  for (const GroupValue& fix : arguments.fixes) {
    fixes.emplace_back(mesh.group(fix.group), Expression("--fix " + fix.group, fix.expression));
    if (fixes.back().first.size() == 0)
      fail(mesh.source(), ": the group '", fix.group, "' is empty, so it fixes nothing");
  }

  Assembler assembler = make_assembler(arguments, mesh, 1, report);
  const Space& space = assembler.space();
  const Matrix A = assembler.make_matrix();
  const Vector b = assembler.make_vector();
  const Supports supports = timed(report, "assemble", [&] {
    assembler.assemble(A, Diffusion{});
    const auto constant = source.constant();
    assembler.assemble(b, constant ? Source{*constant} : Source{source});
    return apply_fixes(space, fixes);
  });
  const Vector& u = supports.start;
  const SolveResult result = timed(report, "solve", [&] {
    require_support(space, A, b, supports.dofs);
    return conjugate_gradient(exec, A, b, u, supports.dofs,
                              {arguments.tolerance, arguments.max_iterations});
  });

  const auto values = to_host(exec, u);
  const auto forces = to_host(exec, residual(exec, A, u, b));
  const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
  const double energy =
      std::inner_product(values.begin(), values.end(), to_host(exec, b).begin(), 0.0);
  report.matrix = describe(space, A);
  report.solution = {energy, *lowest, *highest, result.iterations, result.residual, {}};
  for (std::size_t i = 0; i < fixes.size(); ++i) {
    double sum = 0;
    for (const int dof : supports.dofs_by_fix[i]) sum += forces[dof];
    report.solution->reactions.emplace_back(arguments.fixes[i].group, sum);
  }
}

}  // namespace

Report run(const Arguments& arguments) {
  // Before version 4, Kokkos writes its advice on thread binding to stdout, among the results.
  std::vector<std::string> words{"tenon", "--kokkos-disable-warnings"};
  for (const std::string& flag : arguments.kokkos) words.push_back(detail::kokkos_flag(flag));
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(),
                 [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(words.size());
  const Kokkos::ScopeGuard kokkos(argc, argv.data());

  Report report;
  report.backend = DefaultExec::name();
  report.threads = DefaultExec().concurrency();
  const Mesh mesh =
      timed(report, "read", [&] { return refine(load_mesh(arguments.mesh), arguments.refine); });
  report.dim = mesh.dim();
  report.cells = mesh.num_cells();
  report.measure = measure(mesh);
  switch (arguments.command) {
    case Command::info:
      info(mesh, report);
      break;
    case Command::assemble:
      assemble(arguments, mesh, report);
      break;
    case Command::solve_poisson:
      solve_poisson(arguments, mesh, report);
      break;
  }
  return report;
}

}  // namespace tenon::cli
