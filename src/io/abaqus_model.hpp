// The nodes, elements and sets of an Abaqus model, as its keywords add them.
#pragma once

#include <tenon/io/detail/free_facets.hpp>
#include <tenon/io/detail/tag_index.hpp>

#include "abaqus_commas.hpp"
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

  void add_section(InputDeck::Section section, const std::string& set_name,
                   const AbaqusScope& scope);

  /// The sets become groups, numbered from 1. With one instance, their names need not have its.
  /// `deck` gets the types and the sections.
  MeshData finish(InputDeck deck) &&;

 private:
  enum class Kind { elements, surface, nodes, node_surface };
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
  /// Adds to a surface what a label names of one element.
  void add_faces(int element, const std::string& label, Set& surface);
  int add_face(int element, std::int64_t number, const std::string& label);
  int keep(const MeshBuilder::Added& element, int type);
  /// The instance that a field names in front of its dot, or else `scope`; and the rest of it.
  std::pair<AbaqusScope*, std::string_view> owner_of(AbaqusScope& scope, std::string_view field);
  int find_node(AbaqusScope& scope, std::string_view field, std::int64_t element);
  void read_lumps(const std::string& type, const AbaqusLump& lump, AbaqusScope& scope, Set* own);
  void add_group(Kind kind, const Set& own, const std::string& name);
  void describe_physics(InputDeck& deck);
  /// Whether a set of elements of the same name has exactly these nodes, as Gmsh writes them.
  bool repeats_elements(const std::string& key, const Set& nodes);

  AbaqusDeck& deck_;
  std::string source_;
  MeshBuilder mesh_;
  /// By prefix, in capitals.
  std::map<std::string, AbaqusScope> scopes_;
  std::vector<MeshBuilder::Added> elements_;
  /// For each of those, its place in `types_`, or -1 for a face or a lump.
  std::vector<int> type_of_;
  /// Where each node and each element stands in the deck.
  std::vector<std::size_t> node_places_;
  std::vector<std::size_t> element_places_;
  DecimalCommas commas_{deck_};
  std::string missing_member_;
  /// By type. They are in no mesh, but sets may list them.
  std::map<std::string, ElementList> lumps_;
  /// Each comes with its dimension.
  std::vector<std::pair<InputDeck::ElementType, int>> types_;
  /// The highest of those.
  int dim_ = 0;
  /// Each with its set, or null if that is not defined.
  std::vector<std::pair<InputDeck::Section, const Set*>> sections_;
  FreeFacets free_facets_{mesh_};
  /// The elements that `free_facets_` has seen.
  std::size_t counted_ = 0;
  /// By kind, and by name in capitals, with its prefix.
  std::map<std::pair<Kind, std::string>, Set> sets_;
};

}  // namespace tenon::detail
