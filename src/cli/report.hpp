// The results that `tenon` prints: sizes, materials, reactions, probes, frequencies and times.
#pragma once

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace tenon::cli {

struct GroupReport {
  std::string name;
  int number = 0;
  int dim = 0;
  std::int64_t count = 0;
  double measure = 0;
};

struct MatrixReport {
  std::int64_t dofs = 0;
  std::int64_t nnz = 0;
  int max_connectivity = 0;
};

/// A number, or a formula as it was typed.
using MaterialValue = std::variant<double, std::string>;

struct MaterialReport {
  std::string group;
  /// By quantity: each value that the group's cells have.
  std::vector<std::pair<std::string, std::vector<MaterialValue>>> values;
};

struct ModelReport {
  std::string name;
  int order = 1;
  std::vector<MaterialReport> materials = {};
};

struct ProbeReport {
  std::vector<double> point;
  std::vector<double> value;
  /// xx, yy, zz, xy, yz and xz, for elasticity.
  std::vector<double> stress = {};
};

/// Each list of numbers has one for each component.
struct SolutionReport {
  double energy = 0;
  std::vector<std::pair<double, double>> range;
  std::string solver;
  int iterations = 0;
  double residual = 0;
  std::vector<std::pair<std::string, std::vector<double>>> reactions;
  std::vector<ProbeReport> probes;
};

/// What a command found.
struct Report {
  std::string backend;
  int threads = 1;
  int ranks = 1;
  int dim = 0;
  std::int64_t cells = 0;
  double measure = 0;
  std::optional<std::vector<GroupReport>> groups;
  std::optional<ModelReport> model;
  std::optional<MatrixReport> matrix;
  std::optional<SolutionReport> solution;
  /// In cycles for each unit of time.
  std::vector<double> frequencies;
  std::vector<std::pair<std::string, double>> seconds;
  std::vector<std::string> warnings;
};

void print_json(std::ostream& out, const Report& report);
void print_table(std::ostream& out, const Report& report);

}  // namespace tenon::cli
