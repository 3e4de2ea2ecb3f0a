#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace tenon::cli {

enum class Command { info, assemble, solve_poisson };

/// GROUP[=EXPR]
struct GroupValue {
  std::string group;
  std::string expression = "0";
};

struct Arguments {
  Command command = Command::info;
  std::string mesh;
  bool json = false;
  int refine = 0;
  int order = 1;
  std::optional<int> quadrature;
  std::string form = "diffusion";
  int repeat = 1;
  std::string source = "0";
  std::vector<GroupValue> fixes;
  double tolerance = 1e-10;
  int max_iterations = 100'000;
  /// The words that start with "--kokkos-".
  std::vector<std::string> kokkos;
};

struct ExitStatus {
  static constexpr int bad_input = 1;
  static constexpr int bad_usage = 2;
  int code = 0;
};

/// For bad usage, --help and --version, prints what is due and returns the status.
std::variant<Arguments, ExitStatus> parse_arguments(const std::vector<std::string>& words);

}  // namespace tenon::cli
