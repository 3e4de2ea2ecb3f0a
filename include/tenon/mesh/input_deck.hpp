// What an input file says about its physics.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tenon {

/// What an Abaqus or CalculiX deck holds beside its mesh. The shape of a mesh does not need it, but
/// a solve does. An Exodus file has only the types and what is left out.
struct InputDeck {
  /// What an element type stands for.
  enum class Theory {
    solid,
    plane_stress,
    plane_strain,
    plane,  ///< In a plane, for heat or sound, so with no word on stress.
    axisymmetric,
    shell_or_plane,  ///< An Exodus shell, which some meshers also write for a plane element.
    structural,  ///< Shells, membranes, beams, trusses, and all else with a kinematics of its own.
  };

  struct ElementType {
    std::string name;
    Theory theory = Theory::solid;
  };

  /// One number of a material or a section. With neither member set, the deck does not give it.
  struct Value {
    std::optional<double> number = {};
    /// What the deck has that one number cannot stand for, such as "*ELASTIC with TYPE=ORTHO".
    std::string obstacle = {};
  };

  struct Material {
    std::string name;
    Value young = {};
    Value poisson_ratio = {};
    Value conductivity = {};
    Value density = {};
    Value expansion = {};
  };

  /// A card that gives some cells their material.
  struct Section {
    /// The number of their group.
    int group = 0;
    Material material = {};
    /// For lines it is their cross-section's area.
    Value thickness = {};
  };

  /// Those of the cells.
  std::vector<ElementType> types;
  std::vector<Section> sections;
  /// All that the deck defines, whether a section uses them or not.
  std::vector<Material> materials;
  /// What would change any solution, and is in no mesh: "*TIE", or stiffeners among the cells.
  std::vector<std::string> left_out;
  /// What would change a solid's solution but not one of heat, such as springs, if there is any.
  std::string more_stiffness;
  /// A card or an element that adds mass to that of the cells, if there is one.
  std::string more_mass;
  /// Whether it has loads or supports, which Tenon does not read.
  bool has_steps = false;
  /// A message about the first number in a set that is not defined, if there is one. It was
  /// skipped.
  std::string missing_member;
  /// The other files that were read.
  std::vector<std::string> included;
};

}  // namespace tenon
