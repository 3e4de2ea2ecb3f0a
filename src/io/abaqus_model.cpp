// Reads the data lines of nodes, elements, sets and surfaces.
#include "abaqus_model.hpp"

#include <algorithm>

namespace tenon::detail {
namespace {

/// Whether an element's line has a surplus that is more likely a wrong type, or a second element.
bool is_other_shape(const NodeOrder& order, const std::vector<std::string_view>& fields) {
  const std::size_t width = order.lattice_nodes.size();
  const std::size_t listed = fields.size() - 1;
  if (listed <= width || fields.back() == "0") return false;
  // A quadrilateral of 9 nodes, typed as one of 4, has as many as two elements do.
  if (listed == 2 * width + 1)
    return order.type != CellType::quadrilateral && order.type != CellType::line;
  const bool is_new = std::count(fields.begin() + 1, fields.end(), fields.back()) == 1;
  return is_new && order.order == 1 &&
         listed == (order.type == CellType::triangle ? 4
                    : dimension(order.type) == 3     ? 8
                                                     : 0);
}

}  // namespace

AbaqusScope& AbaqusModel::add_scope(const std::string& name) {
  const std::string prefix = name.empty() ? "" : name + '.';
  const auto place_in = [this](const std::vector<std::size_t>& places) {
    return [this, &places](int index) {
      deck_.text.seek(places[index]);
      return deck_.text.place();
    };
  };
  const auto [scope, is_new] =
      scopes_.try_emplace(in_capitals(prefix), AbaqusScope{prefix,
                                                           {place_in(node_places_), "node"},
                                                           {place_in(element_places_), "element"}});
  if (!is_new) deck_.text.fail("the instance ", excerpt(name), " is defined twice");
  return scope->second;
}

AbaqusModel::Set& AbaqusModel::set(Kind kind, const AbaqusScope& scope, const std::string& name) {
  if (name.empty()) deck_.text.fail("a set or a surface needs a name");
  if (sets_.size() > MeshBuilder::max_groups)
    deck_.text.fail("there are more than ", MeshBuilder::max_groups, " sets");
  const std::string whole = scope.prefix + name;
  return sets_
      .try_emplace({kind, in_capitals(whole)},
                   Set{whole, scope.prefix.size(), static_cast<int>(sets_.size()) + 1})
      .first->second;
}

void AbaqusModel::read_nodes(const Keyword& keyword, AbaqusScope& scope) {
  if (in_capitals(keyword["SYSTEM"].value_or("R")) != "R")
    deck_.text.fail("*NODE with SYSTEM=", excerpt(*keyword["SYSTEM"]),
                    " is not supported; give rectangular coordinates");
  Set* const own = keyword["NSET"] ? &set(Kind::nodes, scope, *keyword["NSET"]) : nullptr;
  while (const auto* const fields = deck_.next_data()) {
    const std::int64_t tag = deck_.text.integer(fields->front(), "a node's number");
    commas_.check_line(*fields);
    node_places_.push_back(deck_.text.mark());
    Position x = scope.shift;
    for (const double own_shift : x) deck_.text.coordinate(own_shift, tag);
    for (std::size_t a = 0; a < 3 && a + 1 < fields->size(); ++a) {
      const double given = deck_.real((*fields)[a + 1]);
      for (int k = 0; k < 3; ++k)
        x[k] = deck_.text.coordinate(x[k] + scope.turn[k][a] * given, tag);
    }
    commas_.note_height(x[2]);
    const int index = mesh_.add_node(x);
    scope.nodes.add(tag, index);
    if (own != nullptr) own->members.push_back(index);
  }
}

std::pair<AbaqusScope*, std::string_view> AbaqusModel::owner_of(AbaqusScope& scope,
                                                                std::string_view field) {
  const std::size_t dot = field.rfind('.');
  const auto instance = dot == std::string_view::npos
                            ? scopes_.end()
                            : scopes_.find(in_capitals(field.substr(0, dot + 1)));
  if (instance == scopes_.end()) return {&scope, field};
  return {&instance->second, field.substr(dot + 1)};
}

int AbaqusModel::find_node(AbaqusScope& scope, std::string_view field, std::int64_t element) {
  const auto [owner, tag] = owner_of(scope, field);
  const auto node = owner->nodes.find(deck_.text.integer(tag, "a node's number"));
  if (!node) deck_.text.fail("element ", element, " uses node ", field, ", which is not defined");
  return *node;
}

void AbaqusModel::read_lumps(const std::string& type, const AbaqusLump& lump, AbaqusScope& scope,
                             Set* own) {
  while (const auto* const fields = deck_.next_data()) {
    const std::int64_t number = deck_.text.integer(fields->front(), "an element's number");
    std::vector<int> nodes;
    for (int k = 1; k < std::ssize(*fields) && k <= lump.nodes; ++k) {
      // No node stands for the ground.
      if (!(*fields)[k].empty() && (*fields)[k] != "0")
        nodes.push_back(find_node(scope, (*fields)[k], number));
    }
    if (nodes.empty()) deck_.text.fail("element ", number, " has no nodes");
    nodes.resize(lump.nodes, int{nodes.front()});
    ElementList& list = lumps_[type];
    list.nodes.insert(list.nodes.end(), nodes.begin(), nodes.end());
    list.numbers.push_back(number);
    const int element = keep({&list, static_cast<int>(list.numbers.size()) - 1}, -1);
    scope.elements.add(number, element);
    if (own != nullptr) own->members.push_back(element);
  }
}

void AbaqusModel::read_elements(const Keyword& keyword, AbaqusScope& scope) {
  const std::string type = in_capitals(keyword["TYPE"].value_or(""));
  Set* const own = keyword["ELSET"] ? &set(Kind::elements, scope, *keyword["ELSET"]) : nullptr;
  if (const auto lump = find_abaqus_lump(type)) return read_lumps(type, *lump, scope, own);
  const auto kind = find_abaqus_element(type);
  if (!kind) {
    deck_.text.fail(
        "the element type ", excerpt(type),
        " is not supported; Tenon reads solids, plane elements, "
        "shells, membranes, trusses and beams, and passes over masses, springs and dashpots");
  }
  const auto known = std::find_if(types_.begin(), types_.end(),
                                  [&](const auto& other) { return other.first.name == type; });
  const auto type_index = static_cast<int>(known - types_.begin());
  const std::size_t width = kind->order.lattice_nodes.size();
  std::vector<int> nodes;
  while (const auto* fields = deck_.next_data()) {
    const std::int64_t number = deck_.text.integer(fields->front(), "an element's number");
    nodes.clear();
    // The nodes may go on over more lines.
    for (std::size_t first = 1; fields != nullptr; first = 0, fields = deck_.next_data()) {
      // CalculiX ignores a surplus. But a later line that has one is more likely the next
      // element's.
      if (first == 0 && nodes.size() + fields->size() > width) break;
      if (first == 1 && is_other_shape(kind->order, *fields)) break;
      for (std::size_t k = first; k < fields->size() && nodes.size() < width; ++k)
        nodes.push_back(find_node(scope, (*fields)[k], number));
      if (nodes.size() == width) break;
    }
    if (nodes.size() != width)
      deck_.text.fail("element ", number, " does not have the ", width, " nodes of a ", type);
    scope.elements.add(number, static_cast<int>(elements_.size()));
    if (own != nullptr) own->members.push_back(static_cast<int>(elements_.size()));
    if (type_index == std::ssize(types_))
      types_.push_back({{type, kind->theory}, dimension(kind->order.type)});
    dim_ = std::max(dim_, dimension(kind->order.type));
    keep(mesh_.add_element(kind->order, number, nodes), type_index);
  }
}

int AbaqusModel::keep(const MeshBuilder::Added& element, int type) {
  elements_.push_back(element);
  type_of_.push_back(type);
  element_places_.push_back(deck_.text.mark());
  return static_cast<int>(elements_.size()) - 1;
}

std::vector<int> AbaqusModel::members_of(Kind kind, AbaqusScope& scope, std::string_view field) {
  const char* const noun = kind == Kind::nodes ? "node" : "element";
  const auto [owner, tag] = owner_of(scope, field);
  if (is_number(tag)) {
    const auto index = (kind == Kind::nodes ? owner->nodes : owner->elements)
                           .find(deck_.text.integer(tag, "a number"));
    if (index) return {*index};
    if (missing_member_.empty())
      missing_member_ = concatenate(deck_.text.place(), ": a set lists ", noun, ' ', tag,
                                    ", which is not defined");
    return {};
  }
  const auto found = sets_.find({kind, in_capitals(owner->prefix + std::string(tag))});
  if (found == sets_.end())
    deck_.text.fail("there is no ", noun, " set ", excerpt(field), " before this line");
  mesh_.count_members(found->second.members.size());
  return found->second.members;
}

void AbaqusModel::add_range(Kind kind, AbaqusScope& scope,
                            const std::vector<std::string_view>& fields, Set& to) {
  if (fields.size() < 2 || fields.size() > 3)
    deck_.text.fail("GENERATE takes a first number, a last one and a step");
  const std::int64_t first = deck_.text.integer(fields[0], "a number");
  const std::int64_t last = deck_.text.integer(fields[1], "a number");
  const std::int64_t step = fields.size() == 3 ? deck_.text.integer(fields[2], "a step") : 1;
  if (first < 0 || last < first || step < 1)
    deck_.text.fail("GENERATE cannot go from ", first, " to ", last, " in steps of ", step);
  const auto all = (kind == Kind::nodes ? scope.nodes : scope.elements).between(first, last);
  mesh_.count_members(all.size());
  for (const auto& [tag, index] : all) {
    if ((tag - first) % step == 0) to.members.push_back(index);
  }
}

void AbaqusModel::read_set(const Keyword& keyword, AbaqusScope& scope) {
  const Kind kind = keyword.name == "NSET" ? Kind::nodes : Kind::elements;
  Set& own = set(kind, scope, keyword[keyword.name].value_or(""));
  AbaqusScope* listed = &scope;
  if (const auto instance = keyword["INSTANCE"]) {
    const auto found = scopes_.find(in_capitals(*instance + '.'));
    if (found == scopes_.end()) deck_.text.fail("there is no instance ", excerpt(*instance));
    listed = &found->second;
  }
  const bool of_elements = kind == Kind::nodes && keyword["ELSET"];
  for (const int element :
       of_elements ? members_of(Kind::elements, *listed, *keyword["ELSET"]) : std::vector<int>()) {
    const auto nodes = elements_[element].nodes();
    mesh_.count_members(nodes.size());
    own.members.insert(own.members.end(), nodes.begin(), nodes.end());
  }
  const bool generates = keyword["GENERATE"].has_value();
  while (const auto* const fields = deck_.next_data()) {
    if (generates) add_range(kind, *listed, *fields, own);
    for (std::size_t k = 0; k < fields->size() && !generates; ++k) {
      if ((*fields)[k].empty()) continue;
      const std::vector<int> more = members_of(kind, *listed, (*fields)[k]);
      own.members.insert(own.members.end(), more.begin(), more.end());
    }
  }
}

int AbaqusModel::add_face(int element, std::int64_t number, const std::string& label) {
  const MeshBuilder::Added cell = elements_[element];
  const ElementList& list = *cell.list;
  const std::vector<int> corners = abaqus_face(list.type, number);
  if (corners.empty())
    deck_.text.fail("element ", list.numbers[cell.index], ", a ", name(list.type), ", has no face ",
                    excerpt(label));
  return keep(mesh_.add_side(cell, corners), -1);
}

void AbaqusModel::add_faces(int element, const std::string& label, Set& surface) {
  if (type_of_[element] < 0) return;
  const MeshBuilder::Added cell = elements_[element];
  const int dim = dimension(cell.list->type);
  const InputDeck::ElementType& type = types_[type_of_[element]].first;
  // A shell's first two faces are its sides, as in CalculiX, and its edges follow. All of a
  // beam's are the beam.
  const bool has_sides =
      dim < 3 && type.theory == InputDeck::Theory::structural && !type.name.starts_with("CPEG");
  const bool is_numbered = label.size() == 2 && (label[0] == 'S' || (label[0] == 'E' && dim == 2));
  const int number = is_numbered ? label[1] - '0' - (has_sides && label[0] == 'S' ? 2 : 0) : 0;
  const bool is_side =
      label == "SPOS" || label == "SNEG" || label == "SP" || label == "SN" ||
      (has_sides && is_numbered && label[0] == 'S' && (dim == 1 || label == "S1" || label == "S2"));
  if (dim < 3 && (is_side || (label.empty() && (has_sides || dim < dim_)))) {
    surface.members.push_back(element);
  } else if (!label.empty()) {
    surface.members.push_back(add_face(element, number, label));
  } else {
    for (; counted_ < elements_.size(); ++counted_) {
      if (type_of_[counted_] >= 0) free_facets_.count(elements_[counted_]);
    }
    for (const auto& facet : free_facets_.add_those_of(cell))
      surface.members.push_back(keep(facet, -1));
  }
}

void AbaqusModel::add_section(InputDeck::Section section, const std::string& set_name,
                              const AbaqusScope& scope) {
  const auto found = sets_.find({Kind::elements, in_capitals(scope.prefix + set_name)});
  if (found != sets_.end()) mesh_.count_members(found->second.members.size());
  sections_.emplace_back(std::move(section), found == sets_.end() ? nullptr : &found->second);
}

void AbaqusModel::describe_physics(InputDeck& deck) {
  std::vector<bool> is_stiff(types_.size());
  bool lacks_set = false;
  for (auto& [section, own] : sections_) {
    lacks_set = lacks_set || own == nullptr;
    if (own == nullptr) continue;
    for (const int element : own->members) {
      if (type_of_[element] >= 0) is_stiff[type_of_[element]] = true;
    }
    section.group = own->number;
    deck.sections.push_back(std::move(section));
  }
  for (const auto& [type, list] : lumps_) {
    const AbaqusLump::Adds adds = find_abaqus_lump(type)->adds;
    if (adds == AbaqusLump::Adds::mass) deck.more_mass = type + " elements";
    if (adds == AbaqusLump::Adds::stiffness) deck.more_stiffness = type + " elements";
    if (adds == AbaqusLump::Adds::connection) deck.left_out.push_back(type + " elements");
  }
  deck.missing_member = missing_member_;
  if (lacks_set) deck.left_out.emplace_back("a section on an element set that is not defined");
  for (std::size_t k = 0; k < types_.size(); ++k) {
    const auto& [type, dim] = types_[k];
    if (dim == dim_) deck.types.push_back(type);
    if (dim < dim_ && is_stiff[k])
      deck.left_out.push_back(type.name +
                              " elements with a section, beside cells of more dimensions");
  }
}

void AbaqusModel::read_surface(const Keyword& keyword, AbaqusScope& scope) {
  for (const char* const parameter : {"COMBINE", "CROP"}) {
    if (keyword[parameter])
      deck_.text.fail("*SURFACE with ", parameter, " is not supported; list its faces");
  }
  const std::string type = in_capitals(keyword["TYPE"].value_or("ELEMENT"));
  if (type != "ELEMENT" && type != "NODE") return;  // The others are no part of the mesh.
  Set& own =
      set(type == "NODE" ? Kind::node_surface : Kind::surface, scope, keyword["NAME"].value_or(""));
  while (const auto* const fields = deck_.next_data()) {
    const std::string label = fields->size() > 1 ? in_capitals((*fields)[1]) : "";
    const std::vector<int> members =
        members_of(type == "NODE" ? Kind::nodes : Kind::elements, scope, fields->front());
    if (members.empty() && type != "NODE" &&
        is_number(fields->front().substr(fields->front().rfind('.') + 1)))
      deck_.text.fail("a surface lists element ", fields->front(), ", which is not defined");
    for (const int member : members)
      type == "NODE" ? own.members.push_back(member) : add_faces(member, label, own);
  }
}

bool AbaqusModel::repeats_elements(const std::string& key, const Set& nodes) {
  const auto same = sets_.find({Kind::elements, key});
  if (same == sets_.end()) return false;
  std::vector<int> theirs;
  for (const int element : same->second.members) {
    if (type_of_[element] < 0) continue;
    const auto own = elements_[element].nodes();
    theirs.insert(theirs.end(), own.begin(), own.end());
  }
  make_distinct(theirs);
  return theirs == nodes.members;
}

void AbaqusModel::add_group(Kind kind, const Set& own, const std::string& name) {
  if (kind == Kind::nodes || kind == Kind::node_surface) {
    if (!own.members.empty()) mesh_.add_node_set(own.number, name, own.members);
    return;
  }
  std::array<bool, 4> has_dim{};
  for (const int member : own.members) {
    const int dim = dimension(elements_[member].list->type);
    if (dim == 0 && kind == Kind::elements) continue;  // It is a lump.
    mesh_.add_to_group(elements_[member], own.number);
    has_dim[dim] = true;
  }
  for (int dim = 0; dim <= 3; ++dim) {
    if (has_dim[dim]) mesh_.name_group(dim, own.number, name);
  }
}

MeshData AbaqusModel::finish(InputDeck deck) && {
  const auto is_plane = [](const auto& type) {
    return type.second == 2 && type.first.theory != InputDeck::Theory::structural;
  };
  commas_.check_deck(dim_ == 2 && std::any_of(types_.begin(), types_.end(), is_plane));
  if (elements_.empty()) fail(source_, ": the file has no *ELEMENT lines");
  if (types_.empty())
    fail(source_, ": the file has only elements such as ", lumps_.begin()->first,
         ", which are no cells");
  for (auto& [prefix, scope] : scopes_)
    scope.elements.find(0);  // It throws for a number that came twice.
  for (auto& [key, own] : sets_) {
    make_distinct(own.members);
    const Kind kind = key.first;
    const bool has_nodes = kind == Kind::nodes || kind == Kind::node_surface;
    if (has_nodes && repeats_elements(key.second, own)) continue;
    const auto node_set = sets_.find({Kind::nodes, key.second});
    if (kind == Kind::node_surface && node_set != sets_.end() &&
        node_set->second.members == own.members)
      continue;
    const std::string bare = own.name.substr(own.prefix_size);
    const bool is_unique = scopes_.size() <= 2 && !sets_.contains({kind, in_capitals(bare)});
    add_group(kind, own, is_unique ? bare : own.name);
  }
  describe_physics(deck);
  MeshData data = std::move(mesh_).finish();
  data.deck = std::move(deck);
  return data;
}

}  // namespace tenon::detail
