// Takes linear isotropic constants and thicknesses from a deck, and notes what Tenon cannot model.
#include "abaqus_physics.hpp"

#include <algorithm>

namespace tenon::detail {
namespace {

/// Keywords as the manuals spell them, by their names without blanks.
class Cards {
 public:
  Cards(std::initializer_list<const char*> names) {
    for (const char* const name : names) spelled_[as_key(name)] = concatenate('*', name);
  }

  std::optional<std::string> find(const Keyword& keyword) const {
    const auto found = spelled_.find(keyword.name);
    return found == spelled_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::map<std::string, std::string> spelled_;
};

/// Those that join, part or hold cells in ways that the mesh does not show.
const Cards& connections() {
  static const Cards cards{"TIE",
                           "EQUATION",
                           "MPC",
                           "RIGID BODY",
                           "COUPLING",
                           "KINEMATIC COUPLING",
                           "DISTRIBUTING COUPLING",
                           "SHELL TO SOLID COUPLING",
                           "CONTACT PAIR",
                           "CONTACT",
                           "EMBEDDED ELEMENT",
                           "CYCLIC SYMMETRY MODEL",
                           "PRE-TENSION SECTION",
                           "FASTENER",
                           "FOUNDATION",
                           "MODEL CHANGE",
                           "REBAR",
                           "REBAR LAYER",
                           "SUBMODEL",
                           "SYMMETRIC MODEL GENERATION"};
  return cards;
}

const Cards& masses() {
  static const Cards cards{"MASS", "NONSTRUCTURAL MASS", "ROTARY INERTIA"};
  return cards;
}

/// Those that make a material other than linear and elastic.
const Cards& other_behaviours() {
  static const Cards cards{"HYPERELASTIC",
                           "ANISOTROPIC HYPERELASTIC",
                           "HYPERFOAM",
                           "LOW DENSITY FOAM",
                           "HYPOELASTIC",
                           "POROUS ELASTIC",
                           "SUPERELASTIC",
                           "VISCOELASTIC",
                           "VISCOUS",
                           "CREEP",
                           "PLASTIC",
                           "DEFORMATION PLASTICITY",
                           "CAP PLASTICITY",
                           "CLAY PLASTICITY",
                           "CAST IRON PLASTICITY",
                           "DRUCKER PRAGER",
                           "MOHR COULOMB",
                           "CRUSHABLE FOAM",
                           "CONCRETE",
                           "CONCRETE DAMAGED PLASTICITY",
                           "BRITTLE CRACKING",
                           "DAMAGE INITIATION",
                           "NO COMPRESSION",
                           "NO TENSION",
                           "EOS",
                           "USER MATERIAL"};
  return cards;
}

/// An obstacle stays, whichever card comes first.
void update(InputDeck::Value& value, const InputDeck::Value& given) {
  if (value.obstacle.empty()) value = given;
}

}  // namespace

bool AbaqusPhysics::is_section(const Keyword& keyword) {
  return keyword.name.ends_with("SECTION") && keyword.name != "SURFACESECTION" && keyword["ELSET"];
}

InputDeck::Value AbaqusPhysics::read_number(std::string_view field, const std::string& card) const {
  try {
    return {deck_.real(field)};
  } catch (const Error&) {
    return {{},
            concatenate(card, " with ", deck_.text.is_foreign() ? "text" : excerpt(field),
                        ", which is no number")};
  }
}

std::vector<InputDeck::Value> AbaqusPhysics::read_constants(const Keyword& keyword,
                                                            std::size_t count) {
  const std::string card = '*' + keyword.name;
  // It is the first constant that a flag must replace. The others are then not given.
  const auto refused = [&](const std::string& why) {
    std::vector<InputDeck::Value> values(count);
    values.front().obstacle = card + why;
    return values;
  };
  const std::string type = in_capitals(keyword["TYPE"].value_or("ISO"));
  if (type != "ISO" && type != "ISOTROPIC") return refused(" with TYPE=" + type);
  if (keyword["INPUT"]) return refused(" with INPUT");
  std::vector<InputDeck::Value> values;
  while (const auto* const fields = deck_.next_data()) {
    if (fields->size() > count + 1)
      return refused(
          " with more than its constants and a temperature on a line; is a comma a decimal point?");
    for (std::size_t k = 0; k < count; ++k) {
      const InputDeck::Value value = read_number(k < fields->size() ? (*fields)[k] : "", card);
      if (values.size() == k) values.push_back(value);
      if (value.number != values[k].number)
        values[k] = {{}, card + " that changes with the temperature"};
    }
  }
  return values.empty() ? refused(" with no values") : values;
}

void AbaqusPhysics::note(const Keyword& keyword) {
  std::vector<std::string>& left_out = result_.left_out;
  if (const auto card = connections().find(keyword);
      card && std::count(left_out.begin(), left_out.end(), *card) == 0)
    left_out.push_back(*card);
  if (const auto card = masses().find(keyword)) result_.more_mass = *card;
  if (keyword.name == "STEP" || keyword.name == "BOUNDARY") result_.has_steps = true;
  if (keyword.name == "MATERIAL") {
    const std::string name = keyword["NAME"].value_or("");
    places_[in_capitals(name)] = result_.materials.size();
    result_.materials.push_back({name});
  }
  const bool is_constant = keyword.name == "ELASTIC" || keyword.name == "CONDUCTIVITY" ||
                           keyword.name == "DENSITY" || keyword.name == "EXPANSION";
  if (is_constant && result_.materials.empty()) result_.materials.emplace_back();
  if (result_.materials.empty()) return;
  InputDeck::Material& material = result_.materials.back();
  if (keyword.name == "ELASTIC") {
    const std::vector<InputDeck::Value> values = read_constants(keyword, 2);
    update(material.young, values[0]);
    material.poisson_ratio = values[1];
  }
  if (keyword.name == "CONDUCTIVITY") update(material.conductivity, read_constants(keyword, 1)[0]);
  if (keyword.name == "DENSITY") update(material.density, read_constants(keyword, 1)[0]);
  if (keyword.name == "EXPANSION") update(material.expansion, read_constants(keyword, 1)[0]);
  if (const auto card = other_behaviours().find(keyword)) {
    const bool is_thermal = in_capitals(keyword["TYPE"].value_or("")) == "THERMAL";
    update(is_thermal ? material.conductivity : material.young, {{}, *card});
  }
}

InputDeck::Section AbaqusPhysics::read_section(const Keyword& keyword) {
  const std::string card =
      concatenate('*', keyword.name.substr(0, keyword.name.rfind("SECTION")), " SECTION");
  const std::string name = keyword["MATERIAL"].value_or("");
  InputDeck::Section section;
  if (const auto place = places_.find(in_capitals(name)); place != places_.end() && !name.empty()) {
    section.material = result_.materials[place->second];
  } else {
    const InputDeck::Value unknown{
        {},
        keyword["COMPOSITE"] ? card + " with COMPOSITE" : card + " whose material is not defined"};
    section.material = {name, unknown, {}, unknown, unknown, unknown};
  }
  const bool has_thickness = keyword.name == "SOLIDSECTION" || keyword.name == "SHELLSECTION" ||
                             keyword.name == "MEMBRANESECTION";
  if (!has_thickness || keyword["COMPOSITE"] || keyword["NODALTHICKNESS"]) {
    section.thickness.obstacle =
        has_thickness ? card + " with layers or a thickness by node" : card;
  } else if (const auto* const fields = deck_.next_data();
             fields != nullptr && !fields->front().empty()) {
    section.thickness = read_number(fields->front(), card);
    if (keyword.name == "SOLIDSECTION" && fields->size() > 1)
      section.thickness = {{}, card + " with several numbers; is a comma a decimal point?"};
  } else {
    section.thickness.number = 1;
  }
  return section;
}

InputDeck AbaqusPhysics::finish() && { return std::move(result_); }

}  // namespace tenon::detail
