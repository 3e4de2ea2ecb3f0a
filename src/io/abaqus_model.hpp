// The nodes, elements and sets of an Abaqus model, as its keywords add them.
#pragma once

#include <tenon/io/detail/mesh_builder.hpp>
#include <tenon/io/detail/tag_index.hpp>

#include "abaqus_deck.hpp"
#include "abaqus_elements.hpp"

namespace tenon::detail {

/// An instance of a part, or the model outside all parts. Each numbers its nodes and elements anew.
struct AbaqusScope {
  /// "NAME." for an instance.
  std::string prefix;
  TagIndex nodes;
  TagIndex elements;
  /// A node x goes to `turn` x + `shift`.
  std::array<Position, 3> turn{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Position shift{};
};

class AbaqusModel {
 public:
  AbaqusModel(AbaqusDeck& deck, const std::string& source, std::size_t bytes)
      : deck_(deck), source_(source), mesh_(source, bytes) {}

  AbaqusScope& add_scope(const std::string& name);
  /// An instance's copy of its part counts towards the size of the file.
  void allow_for(std::size_t bytes) { mesh_.allow_for(bytes); }

  /// Each reads its keyword's data lines.
  void read_nodes(const Keyword& keyword, AbaqusScope& scope);
  void read_elements(const Keyword& keyword, AbaqusScope& scope);
  void read_set(const Keyword& keyword, AbaqusScope& scope);
  void read_surface(const Keyword& keyword, AbaqusScope& scope);

  /// The sets become groups, numbered from 1. With one instance, their names need not have its.
  MeshData finish() &&;

 private:
  enum class Kind { elements, surface, nodes };
  struct Set {
    std::string name;
    std::size_t prefix_size;
    int number;
    /// Indices of nodes, or of `elements_`.
    std::vector<int> members = {};
  };

  Set& set(Kind kind, const AbaqusScope& scope, const std::string& name);
  /// What a number or a set's name stands for. Either may have an instance's name in front.
  std::vector<int> members_of(Kind kind, AbaqusScope& scope, std::string_view field);
  void add_range(Kind kind, AbaqusScope& scope, const std::vector<std::string_view>& fields,
                 Set& to);
  int add_face(int element, const std::string& label);
  /// Whether a set of elements of the same name has exactly these nodes, as Gmsh writes them.
  bool repeats_elements(const std::string& key, const Set& nodes);

  AbaqusDeck& deck_;
  std::string source_;
  MeshBuilder mesh_;
  /// By prefix, in capitals.
  std::map<std::string, AbaqusScope> scopes_;
  std::vector<MeshBuilder::Added> elements_;
  /// By kind, and by name in capitals, with its prefix.
  std::map<std::pair<Kind, std::string>, Set> sets_;
  std::map<std::pair<const ElementList*, std::int64_t>, std::optional<AbaqusFace>> faces_;
};

}  // namespace tenon::detail
