// What the user asked for on the command line, once it is parsed, and the exit statuses.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace tenon::cli {

inline constexpr bool has_petsc = TENON_WITH_PETSC;

enum class Command { info, assemble, solve_poisson, solve_elasticity, solve_modes };

/// GROUP=EXPR. Where the flag lets the group be left out, it is then empty.
struct GroupValue {
  std::string group;
  std::string expression;
};

struct Arguments {
  Command command = Command::info;
  std::string mesh;
  bool json = false;
  int refine = 0;
  bool periodic = false;
  std::optional<int> order;
  std::optional<int> quadrature;
  std::string form = "diffusion";
  int repeat = 1;
  std::optional<std::string> output;
  std::vector<GroupValue> fixes;
  std::vector<std::string> probes;

  std::string source = "0";
  std::vector<GroupValue> conductivities;
  std::vector<GroupValue> fluxes;
  std::vector<GroupValue> convections;

  std::vector<GroupValue> youngs;
  std::vector<GroupValue> poisson_ratios;
  std::vector<GroupValue> tractions;
  std::vector<GroupValue> pressures;
  std::optional<std::string> body_force;
  std::vector<GroupValue> forces;
  std::vector<std::string> rollers;
  std::vector<GroupValue> expansions;
  std::optional<std::string> temperature;

  int count = 6;
  std::vector<GroupValue> densities;

  bool plane_stress = false;
  bool plane_strain = false;
  bool axisymmetric = false;
  std::vector<GroupValue> thicknesses;

  std::string preconditioner = "automatic";
  bool matrix_free = false;
  double tolerance = 1e-10;
  int max_iterations = 100'000;
  /// The words that start with "--kokkos-".
  std::vector<std::string> kokkos;

  std::string solver = "builtin";
  /// PETSc's own options, and their values.
  std::vector<std::string> petsc;

  bool solves_solid() const {
    return command == Command::solve_elasticity || command == Command::solve_modes;
  }
};

struct ExitStatus {
  static constexpr int bad_input = 1;
  static constexpr int bad_usage = 2;
  int code = 0;
};

/// Bad usage that shows only after parsing.
class BadUsage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// For bad usage, --help and --version, prints what is due and returns the status.
std::variant<Arguments, ExitStatus> parse_arguments(const std::vector<std::string>& words);

}  // namespace tenon::cli
