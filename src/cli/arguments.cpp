#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>
#include <tenon/element/detail/quadrature.hpp>

namespace tenon::cli {
namespace {

constexpr int most = std::numeric_limits<int>::max();

/// Splits at the first '=' that is not part of ==, <=, >= or !=.
GroupValue split_group_value(const std::string& text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::string_view("=<>!").find(text[i]) != std::string_view::npos && text[i + 1] == '=') {
      ++i;
    } else if (text[i] == '=') {
      return {CLI::detail::trim_copy(text.substr(0, i)), text.substr(i + 1)};
    }
  }
  return {text};
}

CLI::App* add_mesh_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                           Arguments& arguments) {
  CLI::App* const command = parent.add_subcommand(name, purpose);
  command
      ->add_option("MESH", arguments.mesh,
                   "A Gmsh file, or box:CELL:N with CELL one of tri, quad, tet, hex")
      ->required();
  command->add_flag("--json", arguments.json, "Print one JSON object");
  command->add_option("--refine", arguments.refine, "Halve every edge this many times")
      ->check(CLI::Range(0, most));
  return command;
}

void add_space_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--order", arguments.order, "The Lagrange order")
      ->check(CLI::Range(1, 4))
      ->capture_default_str();
  command
      .add_option("--quadrature", arguments.quadrature,
                  "The degree of the rule; twice the order by default")
      ->check(CLI::Range(0, detail::max_quadrature_degree));
}

}  // namespace

std::variant<Arguments, ExitStatus> parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  std::vector<std::string> fixes;
  CLI::App app("Finite-element assembly on Kokkos.", "tenon");
  app.footer("Kokkos' own flags, such as --kokkos-num-threads=4, may stand anywhere.");
  app.require_subcommand(1);
  app.fallthrough();
  app.set_version_flag("--version", "tenon " TENON_VERSION);

  add_mesh_command(app, "info", "Describe a mesh and its groups", arguments);

  CLI::App* const assemble = add_mesh_command(app, "assemble", "Assemble a matrix", arguments);
  add_space_options(*assemble, arguments);
  assemble->add_option("--form", arguments.form, "The bilinear form")
      ->check(CLI::IsMember({"diffusion", "mass", "elasticity"}))
      ->capture_default_str();
  assemble
      ->add_option("--repeat", arguments.repeat, "Assemble this many times, and report the median")
      ->check(CLI::Range(1, most));

  CLI::App* const solve = app.add_subcommand("solve", "Solve a problem")->require_subcommand(1);
  CLI::App* const poisson =
      add_mesh_command(*solve, "poisson", "Solve -div grad u = source", arguments);
  add_space_options(*poisson, arguments);
  poisson->add_option("--source", arguments.source, "A number, or an expression in x, y and z")
      ->type_name("EXPR")
      ->capture_default_str();
  poisson
      ->add_option("--fix", fixes, "Fix u on a group, or on @boundary; the value is 0 by default")
      ->type_name("GROUP[=EXPR]")
      ->allow_extra_args(false);
  poisson
      ->add_option("--tolerance", arguments.tolerance,
                   "On the residual, relative to its first value")
      ->capture_default_str();
  poisson->add_option("--max-iterations", arguments.max_iterations, "Of conjugate gradients")
      ->check(CLI::Range(0, most))
      ->capture_default_str();

  std::vector<std::string> reversed;
  for (const std::string& word : words) {
    if (word.starts_with("--kokkos-")) {
      arguments.kokkos.push_back(word);
    } else {
      reversed.insert(reversed.begin(), word);
    }
  }
  try {
    app.parse(reversed);
    if (!(arguments.tolerance > 0 && arguments.tolerance < 1)) {
      throw CLI::ValidationError("--tolerance", "it must lie between 0 and 1");
    }
  } catch (const CLI::Success& request) {
    return ExitStatus{app.exit(request)};
  } catch (const CLI::ParseError& error) {
    std::cerr << "tenon: " << error.what() << "; see tenon --help\n";
    return ExitStatus{ExitStatus::bad_usage};
  }
  if (assemble->parsed()) arguments.command = Command::assemble;
  if (poisson->parsed()) arguments.command = Command::solve_poisson;
  for (const std::string& fix : fixes) arguments.fixes.push_back(split_group_value(fix));
  return arguments;
}

}  // namespace tenon::cli
