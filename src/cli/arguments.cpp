// Defines the subcommands and flags of `tenon`, with their help, and refuses those that conflict.
#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>
#include <regex>
#include <tenon/element/element.hpp>

#include "foreign_flags.hpp"

namespace tenon::cli {
namespace {

/// The work grows with the square of their number.
constexpr int most_modes = 200;

/// It drops leading zeros, after which CLI11 would read the digits as octal.
CLI::Validator whole_number(int low, int high = std::numeric_limits<int>::max()) {
  const CLI::Range range(low, high);
  return {[range](std::string& text) {
            std::smatch parts;
            if (!std::regex_match(text, parts, std::regex("([-+]?)0*([0-9]{1,20})")))
              return "'" + text + "' is not a whole number in digits";
            text = parts.str(1) + parts.str(2);
            return range(text);
          },
          range.get_description()};
}

/// Which side of GROUP=EXPR may be left out.
enum class Optional { neither, group, value };

/// Splits at the first '=' that is not part of ==, <=, >= or !=.
GroupValue split_group_value(const std::string& flag, const std::string& text, Optional optional) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::string_view("=<>!").find(text[i]) != std::string_view::npos && text[i + 1] == '=') {
      ++i;
    } else if (text[i] == '=') {
      GroupValue both{CLI::detail::trim_copy(text.substr(0, i)), text.substr(i + 1)};
      if (both.group.empty())
        throw CLI::ValidationError(flag, "'" + text + "' has no group before its '='");
      return both;
    }
  }
  if (optional == Optional::neither)
    throw CLI::ValidationError(flag, "'" + text + "' needs a group, '=' and a value");
  return optional == Optional::group ? GroupValue{"", text}
                                     : GroupValue{CLI::detail::trim_copy(text), "0"};
}

void add_group_option(CLI::App& command, const std::string& flag, const std::string& form,
                      const std::string& purpose, std::vector<GroupValue>& values) {
  const Optional optional = form.starts_with('[') ? Optional::group
                            : form.ends_with(']') ? Optional::value
                                                  : Optional::neither;
  const auto take = [flag, optional, &values](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) values.push_back(split_group_value(flag, text, optional));
  };
  command.add_option_function<std::vector<std::string>>(flag, take, purpose)
      ->type_name(form)
      ->allow_extra_args(false);
}

void add_general_options(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print one JSON object");
  command.add_option("--refine", arguments.refine, "Halve every edge this many times")
      ->transform(whole_number(0));
}

void add_output(CLI::App& command, const std::string& form, const std::string& purpose,
                Arguments& arguments) {
  command.add_option("--output", arguments.output, purpose)
      ->type_name(form)
      ->check([](const std::string& name) {
        return name.starts_with("--") ? "it needs a file's name, and '" + name + "' is a flag" : "";
      });
}

void add_plane_stress(CLI::App& command, Arguments& arguments) {
  command.add_flag("--plane-stress", arguments.plane_stress, "In 2D: a thin plate")
      ->excludes("--plane-strain", "--axisymmetric");
}

CLI::App* add_mesh_command(CLI::App& parent, const std::string& name, const std::string& purpose,
                           Arguments& arguments) {
  CLI::App* const command = parent.add_subcommand(name, purpose);
  command
      ->add_option("MESH", arguments.mesh,
                   "A Gmsh, Abaqus, Exodus, MFEM, Medit, VTK or VTU file, or box:CELL:N with CELL "
                   "one of line, "
                   "tri, quad, tet, hex, prism")
      ->required();
  add_general_options(*command, arguments);
  return command;
}

void add_space_options(CLI::App& command, Arguments& arguments) {
  command
      .add_option(
          "--order", arguments.order,
          "The Lagrange order; by default the geometry's in a solve, and at least 2 for elasticity")
      ->transform(whole_number(1, Element::max_order));
  command
      .add_option("--quadrature", arguments.quadrature,
                  "The degree of the rule; by default twice the order, or the geometry's")
      ->transform(whole_number(0, Element::max_quadrature_degree));
  command.add_flag("--periodic", arguments.periodic, "Join the sides that the file links");
  command.add_flag("--axisymmetric", arguments.axisymmetric,
                   "In 2D: a body of revolution, with x as the radius");
  command
      .add_flag("--plane-strain", arguments.plane_strain,
                "In 2D: a slice of a long body; the default unless the file has another")
      ->excludes("--axisymmetric");
  add_group_option(command, "--thickness", "[GROUP=]T",
                   "In 2D the thickness, and in 1D the area; 1 by default", arguments.thicknesses);
}

CLI::App* add_problem(CLI::App& solve, const std::string& name, const std::string& purpose,
                      Arguments& arguments) {
  CLI::App* const command = add_mesh_command(solve, name, purpose, arguments);
  add_space_options(*command, arguments);
  add_output(*command, "FILE.vtu", "Write the solution for ParaView, or as Exodus to FILE.exo",
             arguments);
  command->add_option("--probe", arguments.probes, "Report the solution at a point")
      ->type_name("X,Y[,Z]")
      ->allow_extra_args(false);
  command
      ->add_option("--tolerance", arguments.tolerance,
                   "On the error of the solution, relative to its size")
      ->capture_default_str();
  command->add_option("--max-iterations", arguments.max_iterations, "Of the solver")
      ->transform(whole_number(0))
      ->capture_default_str();
  command->add_option("--preconditioner", arguments.preconditioner, "Of the built-in solver")
      ->check(CLI::IsMember({"automatic", "multigrid", "jacobi", "block-jacobi", "gauss-seidel"}))
      ->capture_default_str();
  command->add_flag("--matrix-free", arguments.matrix_free,
                    "Keep data at quadrature points in place of a matrix");
  command
      ->add_option("--solver", arguments.solver,
                   "builtin picks multigrid or the direct solver; petsc runs on several ranks")
      ->check(CLI::IsMember({"builtin", "direct", "petsc"}))
      ->capture_default_str();
  return command;
}

CLI::App* add_poisson(CLI::App& solve, Arguments& arguments) {
  CLI::App& command = *add_problem(solve, "poisson", "Solve -div (k grad u) = source", arguments);
  command.add_option("--source", arguments.source, "A number, or an expression in x, y and z")
      ->type_name("EXPR")
      ->capture_default_str();
  add_group_option(command, "--conductivity", "[GROUP=]EXPR",
                   "k, in all cells or in a group; 1 by default", arguments.conductivities);
  add_group_option(command, "--fix", "GROUP[=EXPR]",
                   "Fix u on a group, or on @boundary; the value is 0 by default", arguments.fixes);
  add_group_option(command, "--flux", "GROUP=EXPR", "k du/dn; a positive one flows in",
                   arguments.fluxes);
  add_group_option(command, "--convection", "GROUP=H,T", "k du/dn = H (T - u)",
                   arguments.convections);
  return &command;
}

void add_solid_options(CLI::App& command, Arguments& arguments) {
  add_group_option(command, "--young", "[GROUP=]E", "Young's modulus; 1 by default",
                   arguments.youngs);
  add_group_option(command, "--poisson-ratio", "[GROUP=]NU", "Poisson's ratio; 0.3 by default",
                   arguments.poisson_ratios);
  add_group_option(command, "--fix", "GROUP[:AXES][=EXPR]",
                   "Fix some of xyz, or all; the value is 0 by default", arguments.fixes);
  command
      .add_option("--roller", arguments.rollers, "Allow no motion along the normal of these facets")
      ->type_name("GROUP")
      ->allow_extra_args(false);
  add_plane_stress(command, arguments);
}

CLI::App* add_modes(CLI::App& solve, Arguments& arguments) {
  CLI::App& command =
      *add_mesh_command(solve, "modes", "Find a solid's lowest natural frequencies", arguments);
  add_space_options(command, arguments);
  add_solid_options(command, arguments);
  add_output(command, "FILE.vtu", "Write the shapes for ParaView, or as Exodus to FILE.exo",
             arguments);
  command.add_option("--count", arguments.count, "How many")
      ->transform(whole_number(1, most_modes))
      ->capture_default_str();
  add_group_option(command, "--density", "[GROUP=]RHO", "The mass of a unit of volume",
                   arguments.densities);
  command.add_option("--tolerance", arguments.tolerance, "On the relative error of each frequency")
      ->capture_default_str();
  return &command;
}

CLI::App* add_elasticity(CLI::App& solve, Arguments& arguments) {
  CLI::App& command = *add_problem(solve, "elasticity",
                                   "Solve for the displacement of an isotropic solid", arguments);
  add_solid_options(command, arguments);
  add_group_option(command, "--force", "GROUP=FX,FY,FZ",
                   "A total force, shared over a group of any dimension", arguments.forces);
  add_group_option(command, "--traction", "GROUP=TX,TY,TZ", "A force for each area",
                   arguments.tractions);
  add_group_option(command, "--pressure", "GROUP=EXPR", "A positive one pushes on the surface",
                   arguments.pressures);
  command.add_option("--body-force", arguments.body_force, "A force for each volume")
      ->type_name("FX,FY,FZ");
  command
      .add_option("--temperature", arguments.temperature, "The rise over the state with no stress")
      ->type_name("EXPR");
  add_group_option(command, "--expansion", "[GROUP=]ALPHA", "The strain for each degree",
                   arguments.expansions);
  command.get_option("--expansion")->needs("--temperature");
  return &command;
}

void check_solver(const Arguments& arguments, bool has_preconditioner) {
  if (!arguments.rollers.empty() && (arguments.matrix_free || arguments.solver == "petsc"))
    throw CLI::ValidationError(
        "--roller",
        "it excludes --matrix-free and --solver petsc; along an axis, use --fix GROUP:AXES");
  if (arguments.solver == "direct") {
    if (arguments.matrix_free)
      throw CLI::ValidationError("--matrix-free", "the direct solver needs a matrix");
    if (has_preconditioner)
      throw CLI::ValidationError("--preconditioner", "the direct solver takes none");
  }
  if (arguments.solver != "petsc") {
    if (!arguments.petsc.empty())
      throw CLI::ValidationError(arguments.petsc.front(), "PETSc's options need --solver petsc");
    if (!Launch().is_alone)
      throw CLI::ValidationError("several ranks need solve and --solver petsc");
    return;
  }
  if (!has_petsc)
    throw CLI::ValidationError("--solver",
                               "this tenon has no PETSc; build it with TENON_WITH_PETSC");
  if (arguments.matrix_free) throw CLI::ValidationError("--matrix-free", "PETSc needs a matrix");
  if (has_preconditioner)
    throw CLI::ValidationError("--preconditioner", "with PETSc, choose one by -pc_type");
}

}  // namespace

std::variant<Arguments, ExitStatus> parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  CLI::App app("Finite-element assembly on Kokkos.", "tenon");
  app.footer(
      "Kokkos' own flags, such as --kokkos-num-threads=4, may stand anywhere.\n"
      "PETSc's own options, such as -ksp_monitor or -pc_type hypre, may follow MESH.");
  app.require_subcommand(1);
  app.fallthrough();
  app.set_version_flag("--version", "tenon " TENON_VERSION_TEXT);
  add_general_options(app, arguments);

  add_mesh_command(app, "info", "Describe a mesh and its groups", arguments);

  CLI::App* const assemble = add_mesh_command(app, "assemble", "Assemble a matrix", arguments);
  add_space_options(*assemble, arguments);
  assemble->add_option("--form", arguments.form, "The bilinear form")
      ->check(CLI::IsMember({"diffusion", "mass", "elasticity"}))
      ->capture_default_str();
  assemble
      ->add_option("--repeat", arguments.repeat, "Assemble this many times, and report the median")
      ->transform(whole_number(1));
  add_output(*assemble, "FILE.mtx", "Write the matrix, as Matrix Market", arguments);
  add_plane_stress(*assemble, arguments);

  CLI::App* const solve = app.add_subcommand("solve", "Solve a problem")->require_subcommand(1);
  add_general_options(*solve, arguments);
  const CLI::App* const poisson = add_poisson(*solve, arguments);
  const CLI::App* const elasticity = add_elasticity(*solve, arguments);
  const CLI::App* const modes = add_modes(*solve, arguments);

  // Every rank finds the same mistake. The others end quietly, so that mpirun lets the first speak.
  const bool speaks = Launch().is_first;
  const auto refuse = [&](const char* cause) {
    if (!speaks) return ExitStatus{};
    std::cerr << "tenon: " << cause << "; see tenon --help\n";
    return ExitStatus{ExitStatus::bad_usage};
  };
  try {
    const std::vector<std::string> own = take_foreign_flags(words, arguments);
    app.parse(std::vector(own.rbegin(), own.rend()));
    check_solver(arguments,
                 poisson->count("--preconditioner") + elasticity->count("--preconditioner") > 0);
    if (assemble->parsed() && arguments.plane_stress && arguments.form != "elasticity")
      throw CLI::ValidationError("--plane-stress", "it needs --form elasticity");
    if (arguments.matrix_free && arguments.preconditioner == "gauss-seidel")
      throw CLI::ValidationError(
          "--matrix-free", "it takes multigrid, jacobi or block-jacobi, and not gauss-seidel");
    if (!(arguments.tolerance > 0 && arguments.tolerance < 1)) {
      throw CLI::ValidationError("--tolerance", "it must lie between 0 and 1");
    }
  } catch (const CLI::Success& request) {
    return ExitStatus{speaks ? app.exit(request) : 0};
  } catch (const BadUsage& error) {
    return refuse(error.what());
  } catch (const CLI::ParseError& error) {
    const bool no_command = dynamic_cast<const CLI::RequiredError*>(&error) != nullptr &&
                            (solve->parsed() ? *solve : app).get_subcommands().empty();
    return refuse(
        no_command
            ? "the commands are info, assemble, solve poisson, solve elasticity and solve modes"
            : error.what());
  }
  if (assemble->parsed()) arguments.command = Command::assemble;
  if (poisson->parsed()) arguments.command = Command::solve_poisson;
  if (elasticity->parsed()) arguments.command = Command::solve_elasticity;
  if (modes->parsed()) arguments.command = Command::solve_modes;
  return arguments;
}

}  // namespace tenon::cli
