// What the flags and the mesh file together say about the body: its kind, its order and its
// materials.
#pragma once

#include <string>
#include <vector>

namespace tenon::cli {

/// How the cells stand for a body.
enum class Kind { line, plane, plane_strain, plane_stress, axisymmetric, solid };

/// As the report has it.
const char* name(Kind kind);

/// One value of a material, in a group of cells.
struct Assignment {
  /// The place in the mesh's groups, or -1 for all cells.
  int group = -1;
  /// The flag or the card, for a message.
  std::string origin;
  std::string expression;
  /// False for what a file has that is no number. A Model has none of those.
  bool is_usable = true;
};

/// The first is for all cells, and each later one wins over those before it.
using Assignments = std::vector<Assignment>;

struct Model {
  Kind kind = Kind::solid;
  int order = 1;
  /// In a body of revolution, the radius up to which a point is on the axis.
  double axis = 0;
  /// Those that the command does not use are empty.
  Assignments conductivity;
  Assignments young;
  Assignments poisson_ratio;
  Assignments expansion;
  Assignments density;
  Assignments thickness;
  /// Whether the file has loads or supports of its own, which are not read.
  bool has_steps = false;
};

/// For the way from the rank that reads the mesh to the others.
std::string to_bytes(const Model& model);
Model model_from(const std::string& bytes);

}  // namespace tenon::cli
