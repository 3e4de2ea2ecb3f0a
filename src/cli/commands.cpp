// Checks the output path, loads and refines the mesh, runs the subcommand and prints its report.
#include "commands.hpp"

#include <charconv>
#include <csignal>
#include <iostream>
#include <map>
#include <numeric>

#include "choose_model.hpp"
#include "problems.hpp"
#include "with_petsc.hpp"

namespace tenon::cli {
namespace {

std::vector<std::filesystem::path> output_paths(const Arguments& arguments, int ranks) {
  if (!arguments.output) return {};
  if (arguments.command == Command::assemble) return {*arguments.output};
  return result_files(*arguments.output, ranks);
}

void refuse_to_overwrite(const Arguments& arguments, int ranks, const std::string& input,
                         const char* what) {
  for (const auto& path : output_paths(arguments, ranks)) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, input, absent))
      throw Error("--output: it would write '", path.string(), "', which is ", what);
  }
}

/// Refuses an output that would fail, or destroy the mesh, before any long work.
void check_output(const Arguments& arguments, int ranks) {
  if (!arguments.output) return;
  if (arguments.output->empty()) throw Error("--output: the name is empty");
  refuse_to_overwrite(arguments, ranks, arguments.mesh, "the mesh itself");
  for (const auto& path : output_paths(arguments, ranks)) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(path, absent) &&
        std::filesystem::equivalent(path, "/dev/stdout", absent))
      throw Error("--output: '", path.string(), "' is where the report goes");
  }
  if (arguments.command == Command::assemble) return check_matrix_name(*arguments.output);
  check_results_name(*arguments.output, 1, ranks);
}

extern "C" void end_on_signal(int signal) {
  remove_unfinished_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// A signal that was ignored, as under nohup, stays so.
void clean_up_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ}) {
    if (std::signal(signal, end_on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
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
    throw Error(
        "'", name,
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
  const auto fill = assembly_of(run, assembler, A);
  std::vector<double> seconds;
  for (int i = 0; i < arguments.repeat; ++i) {
    run.progress.show("assemble " + std::to_string(i + 1) + " of " +
                      std::to_string(arguments.repeat));
    const Kokkos::Timer timer;
    fill();
    seconds.push_back(timer.seconds());
  }
  std::sort(seconds.begin(), seconds.end());
  run.report.seconds.emplace_back(
      "assemble", std::midpoint(seconds[(seconds.size() - 1) / 2], seconds[seconds.size() / 2]));
  if (arguments.output) run.timed("write", [&] { write_matrix_market(*arguments.output, A); });
}

/// The rank that reads the mesh also chooses the model, since only it has all of the file.
Mesh prepare_mesh(Run& run, int ranks) {
  const Arguments& arguments = run.arguments;
  const auto load = [&] {
    const Mesh coarse = load_mesh(arguments.mesh);
    if (const InputDeck* const deck = coarse.deck()) {
      for (const std::string& file : deck->included)
        refuse_to_overwrite(arguments, ranks, file, "included by the mesh");
    }
    run.model = choose_model(arguments, coarse, run.report);
    if (arguments.output && arguments.command != Command::assemble)
      check_results_name(*arguments.output, run.model.order, ranks);
    return refine(arguments.periodic ? make_periodic(coarse) : coarse, arguments.refine);
  };
  if constexpr (has_petsc) {
    if (arguments.solver == "petsc") {
      Mesh part = distribute_to_all(load);
      run.model = model_from(part.ranks().broadcast(to_bytes(run.model)));
      return part;
    }
  }
  return load();
}

Report work(const Arguments& arguments, int num_ranks) {
  clean_up_on_signals();
  check_output(arguments, num_ranks);
  Run state{arguments};
  Report& report = state.report;
  report.backend = DefaultExec::name();
  report.threads = DefaultExec().concurrency();
  const Mesh mesh = state.timed("read", [&] { return prepare_mesh(state, num_ranks); });
  const Ranks ranks = mesh.ranks();
  report.ranks = ranks.size;
  report.dim = mesh.dim();
  report.cells = ranks.sum(mesh.num_owned_cells());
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
    case Command::solve_modes:
      solve_modes(state, mesh);
      break;
  }
  return report;
}

void print(const Arguments& arguments, const Report& report) {
  for (const std::string& warning : report.warnings)
    std::cerr << "tenon: warning: " << warning << '\n';
  (arguments.json ? print_json : print_table)(std::cout, report);
  if (!std::cout.flush()) throw Error("the results could not be written");
}

}  // namespace

int run(const Arguments& arguments) {
  // Before version 4, Kokkos writes its advice on thread binding to stdout, among the results.
  std::vector<std::string> words{"tenon", "--kokkos-disable-warnings"};
  for (const std::string& flag : arguments.kokkos) words.push_back(kokkos_flag(flag));
  words.insert(words.end(), arguments.petsc.begin(), arguments.petsc.end());
  std::vector<char*> argv(words.size() + 1);
  std::transform(words.begin(), words.end(), argv.begin(),
                 [](std::string& word) { return word.data(); });
  int argc = static_cast<int>(words.size());
  if constexpr (has_petsc) {
    if (arguments.solver == "petsc") {
      return run_with_petsc(
          argc, argv.data(), [&](int ranks) { return work(arguments, ranks); },
          [&](const Report& report) { print(arguments, report); });
    }
  }
  const Kokkos::ScopeGuard kokkos(argc, argv.data());
  if (argc > 1) throw BadUsage(std::string("this Kokkos has no flag ") + argv[1]);
  print(arguments, work(arguments, 1));
  return 0;
}

}  // namespace tenon::cli
