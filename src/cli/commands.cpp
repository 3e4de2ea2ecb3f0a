#include "commands.hpp"

#include <charconv>
#include <iostream>
#include <map>
#include <numeric>
#include <tenon/io/detail/whole_file.hpp>

#include "problems.hpp"
#include "with_petsc.hpp"

namespace tenon::cli {
namespace {

using detail::fail;

/// Refuses an output that would fail, or destroy the mesh, before any long work.
void check_output(const Arguments& arguments) {
  if (!arguments.output) return;
  std::error_code absent;
  if (std::filesystem::equivalent(*arguments.output, arguments.mesh, absent))
    fail("--output: '", *arguments.output, "' is the mesh itself");
  if (std::filesystem::is_regular_file(*arguments.output, absent) &&
      std::filesystem::equivalent(*arguments.output, "/dev/stdout", absent))
    fail("--output: '", *arguments.output, "' is where the report goes");
  if (arguments.output->empty()) fail("--output: the name is empty");
  detail::require_writable(*arguments.output);
}

Mesh load_mesh(const std::string& name) {
  if (!name.starts_with("box:")) return read_mesh(name);
  const std::map<std::string, CellType> boxes{
      {"box:line:", CellType::line},       {"box:prism:", CellType::prism},
      {"box:tri:", CellType::triangle},    {"box:quad:", CellType::quadrilateral},
      {"box:tet:", CellType::tetrahedron}, {"box:hex:", CellType::hexahedron}};
  const std::size_t digits = name.rfind(':') + 1;
  const auto box = boxes.find(name.substr(0, digits));
  int n = 0;
  const auto [end, error] = std::from_chars(name.data() + digits, name.data() + name.size(), n);
  if (box == boxes.end() || error != std::errc() || *end != '\0') {
    fail("'", name,
         "' is not a box; write box:CELL:N, with CELL one of line, tri, quad, tet, hex and prism, "
         "and N the cells a side");
  }
  return make_box(box->second, n);
}

void info(const Mesh& mesh, Report& report) {
  report.groups.emplace();
  const std::vector<double> measures = group_measures(mesh);
  for (const Group& group : mesh.groups()) {
    report.groups->push_back(
        {group.name, group.number, group.dim, group.size(), measures[report.groups->size()]});
  }
}

void assemble(Run& run, const Mesh& mesh) {
  const Arguments& arguments = run.arguments;
  Assembler assembler = run.make_assembler(mesh, arguments.form == "elasticity" ? mesh.dim() : 1);
  const auto A = std::get<Matrix>(run.make_operator(assembler));
  std::vector<double> seconds;
  for (int i = 0; i < arguments.repeat; ++i) {
    run.progress.show(detail::concatenate("assemble ", i + 1, " of ", arguments.repeat));
    const Kokkos::Timer timer;
    if (arguments.form == "elasticity") {
      assembler.assemble(A, Elasticity{.plane_stress = arguments.plane_stress});
    } else if (arguments.form == "mass") {
      assembler.assemble(A, Mass{});
    } else {
      assembler.assemble(A, Diffusion{});
    }
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  run.report.seconds.emplace_back(
      "assemble", std::midpoint(seconds[(seconds.size() - 1) / 2], seconds[seconds.size() / 2]));
  if (arguments.output) run.timed("write", [&] { write_matrix_market(*arguments.output, A); });
}

Mesh prepare_mesh(const Arguments& arguments) {
  const auto load = [&] {
    const Mesh coarse = load_mesh(arguments.mesh);
    return refine(arguments.periodic ? make_periodic(coarse) : coarse, arguments.refine);
  };
  if constexpr (has_petsc) {
    if (arguments.solver == "petsc") return distribute_to_all(load);
  }
  return load();
}

Report work(const Arguments& arguments) {
  check_output(arguments);
  Run state{arguments};
  Report& report = state.report;
  report.backend = DefaultExec::name();
  report.threads = DefaultExec().concurrency();
  const Mesh mesh = state.timed("read", [&] { return prepare_mesh(arguments); });
  const detail::Ranks ranks = detail::ranks_of(mesh);
  report.ranks = ranks.size;
  report.dim = mesh.dim();
  report.cells = mesh.num_cells();
  if (const detail::Part* const part = detail::data_of(mesh).part.get())
    report.cells = ranks.sum(std::count(part->owners.begin(), part->owners.end(), ranks.rank));
  report.measure = measure(mesh);
  switch (arguments.command) {
    case Command::info:
      info(mesh, report);
      break;
    case Command::assemble:
      assemble(state, mesh);
      break;
    case Command::solve_poisson:
      solve_poisson(state, mesh);
      break;
    case Command::solve_elasticity:
      solve_elasticity(state, mesh);
      break;
  }
  return report;
}

void print(const Arguments& arguments, const Report& report) {
  for (const std::string& warning : report.warnings)
    std::cerr << "tenon: warning: " << warning << '\n';
  (arguments.json ? print_json : print_table)(std::cout, report);
  if (!std::cout.flush()) fail("the results could not be written");
}

}  // namespace

int run(const Arguments& arguments) {
  // Before version 4, Kokkos writes its advice on thread binding to stdout, among the results.
  std::vector<std::string> words{"tenon", "--kokkos-disable-warnings"};
  for (const std::string& flag : arguments.kokkos) words.push_back(detail::kokkos_flag(flag));
  words.insert(words.end(), arguments.petsc.begin(), arguments.petsc.end());
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(),
                 [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(words.size());
  if constexpr (has_petsc) {
    if (arguments.solver == "petsc") {
      return run_with_petsc(
          argc, argv.data(), [&] { return work(arguments); },
          [&](const Report& report) { print(arguments, report); });
    }
  }
  const Kokkos::ScopeGuard kokkos(argc, argv.data());
  if (argc > 1) throw BadUsage(detail::concatenate("this Kokkos has no flag ", argv[1]));
  print(arguments, work(arguments));
  return 0;
}

}  // namespace tenon::cli
