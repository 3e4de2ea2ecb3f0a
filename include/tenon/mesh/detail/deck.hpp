// What an Abaqus deck says about its physics. The shape of a mesh does not need it, but a solve
// does.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tenon::detail {

/// What an element type stands for.
enum class Theory {
  solid,
  plane_stress,
  plane_strain,
  /// In a plane, for heat or sound, so with no word on stress.
  plane,
  axisymmetric,
  /// Shells, membranes, beams, trusses, and all else that has a kinematics of its own.
  structural,
};

struct DeckElementType {
  std::string name;
  Theory theory = Theory::solid;
};

/// One number of a material or a section. With neither member set, the deck does not give it.
struct DeckValue {
  std::optional<double> number = {};
  /// What the deck has that one number cannot stand for, such as "*ELASTIC with TYPE=ORTHO".
  std::string obstacle = {};
};

struct DeckMaterial {
  std::string name;
  DeckValue young = {};
  DeckValue poisson_ratio = {};
  DeckValue conductivity = {};
  DeckValue density = {};
  DeckValue expansion = {};
};

/// A card that gives some cells their material.
struct DeckSection {
  /// The number of their group.
  int group = 0;
  DeckMaterial material = {};
  /// For lines it is their cross-section's area.
  DeckValue thickness = {};
};

struct Deck {
  /// Those of the cells.
  std::vector<DeckElementType> types;
  std::vector<DeckSection> sections;
  /// All that the deck defines, whether a section uses them or not.
  std::vector<DeckMaterial> materials;
  /// What would change any solution, and is in no mesh: "*TIE", or stiffeners among the cells.
  std::vector<std::string> left_out;
  /// What would change a solid's solution but not one of heat, such as springs, if there is any.
  std::string more_stiffness;
  /// A card or an element that adds mass to that of the cells, if there is one.
  std::string more_mass;
  bool has_steps = false;
  /// The other files that were read.
  std::vector<std::string> included;
};

}  // namespace tenon::detail
