// Gives each cell its material: from a flag for its group, a flag for all cells, the file's
// sections, or else the default. The default holds only where no cell has been given another value.
#include <charconv>
#include <map>
#include <set>
#include <tenon/check/error.hpp>

#include "choose_model.hpp"
#include "expression.hpp"
#include "host_copies.hpp"

namespace tenon::cli {
namespace {

/// Spelled out in a declaration, nvcc would add brackets that g++ warns of.
template <class Owner, class Type>
using Member = Type Owner::*;

/// One number of a material, and where it may come from.
struct Quantity {
  const char* flag;
  /// In the report.
  const char* key;
  /// Null if it has no default.
  const char* otherwise;
  Member<Arguments, std::vector<GroupValue>> given;
  Member<Model, Assignments> chosen;
  /// Null for the thickness, which a section has itself.
  Member<InputDeck::Material, InputDeck::Value> in_deck;
};

constexpr Quantity conductivity_quantity{
    "--conductivity",           "conductivity",       "1",
    &Arguments::conductivities, &Model::conductivity, &InputDeck::Material::conductivity};
constexpr Quantity young_quantity{"--young",          "young",       "1",
                                  &Arguments::youngs, &Model::young, &InputDeck::Material::young};
constexpr Quantity poisson_ratio_quantity{
    "--poisson-ratio",          "poisson_ratio",       "0.3",
    &Arguments::poisson_ratios, &Model::poisson_ratio, &InputDeck::Material::poisson_ratio};
constexpr Quantity expansion_quantity{"--expansion",     "expansion",
                                      nullptr,           &Arguments::expansions,
                                      &Model::expansion, &InputDeck::Material::expansion};
constexpr Quantity density_quantity{"--density",     "density",
                                    nullptr,         &Arguments::densities,
                                    &Model::density, &InputDeck::Material::density};
constexpr Quantity thickness_quantity{"--thickness",           "thickness",       "1",
                                      &Arguments::thicknesses, &Model::thickness, nullptr};

/// Calls `visit(cell)` for a group's cells, which are counted through all blocks.
template <class Visit>
void for_each_cell(const Mesh& mesh, const Group& group, const Visit& visit) {
  std::size_t first = 0;
  for (std::size_t b = 0; b < group.cells.size(); first += mesh.cells()[b++].size()) {
    for (const int cell : on_host(group.cells[b])) visit(first + cell);
  }
}

std::int64_t number_of_cell(const Mesh& mesh, Index cell) {
  auto block = mesh.cells().begin();
  for (; cell >= block->size(); ++block) cell -= block->size();
  return on_host(block->numbers)[cell];
}

/// Enough to read back as the same number.
std::string digits_of(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

class Chooser {
 public:
  Chooser(const Arguments& arguments, const Mesh& mesh)
      : arguments_(arguments),
        mesh_(mesh),
        deck_(arguments.command == Command::assemble ? nullptr : mesh.deck()) {
    for (int g = 0; g < std::ssize(mesh.groups()); ++g) {
      if (mesh.groups()[g].dim == mesh.dim()) places_[mesh.groups()[g].number] = g;
    }
  }

  Assignments choose(const Quantity& quantity) const {
    const std::vector<GroupValue>& given = arguments_.*quantity.given;
    Assignments all{{-1, quantity.flag, quantity.otherwise != nullptr ? quantity.otherwise : "1"}};
    bool is_for_all = false;
    for (const auto& [selector, text] : given) {
      if (selector.empty()) all.front().expression = text;
      is_for_all = is_for_all || selector.empty();
    }
    if (deck_ != nullptr && !is_for_all) add_sections(quantity, all);
    for (const auto& [selector, text] : given) {
      if (!selector.empty())
        all.push_back({group_for(quantity.flag, selector),
                       std::string(quantity.flag) + ' ' + selector, text});
    }
    if (!is_for_all) check_cover(quantity, all);
    return all;
  }

 private:
  int group_for(const char* flag, const std::string& selector) const {
    const Group group = mesh_.group(disambiguated(mesh_, selector, mesh_.dim()));
    if (group.dim != mesh_.dim()) {
      throw Error(flag, ": the group '", selector, "' has dimension ", group.dim,
                  "; a material needs cells, of dimension ", mesh_.dim());
    }
    if (group.size() == 0)
      throw Error(flag, ": the group '", selector, "' is empty, so no cell would get this value");
    return places_.at(group.number);
  }

  void add_sections(const Quantity& quantity, Assignments& all) const {
    const auto assign = [&](int group, const std::string& material, const InputDeck::Value& value) {
      const std::string origin = mesh_.source() + ": the material '" + material + "'";
      if (value.number) all.push_back({group, origin, digits_of(*value.number)});
      if (value.obstacle.empty()) return;
      all.push_back({group, origin + " has " + value.obstacle, "", false});
    };
    for (const InputDeck::Section& section : deck_->sections) {
      const auto place = places_.find(section.group);
      if (place == places_.end()) continue;
      assign(place->second, section.material.name,
             quantity.in_deck != nullptr ? section.material.*quantity.in_deck : section.thickness);
    }
    if (!deck_->sections.empty() || quantity.in_deck == nullptr) return;
    for (const InputDeck::Material& material : deck_->materials) {
      const InputDeck::Value& value = material.*quantity.in_deck;
      if (value.number || !value.obstacle.empty())
        assign(-1, material.name, {{}, "values that no section card gives to any cell"});
    }
  }

  /// Throws for a cell whose value cannot be used, or that has none while others do. Then drops
  /// what cannot be used, since it holds nowhere.
  void check_cover(const Quantity& quantity, Assignments& all) const {
    if (all.size() == 1 && quantity.otherwise == nullptr)
      throw Error(mesh_.source(), ": the material has no ", quantity.key, "; give ", quantity.flag);
    const std::vector<int> choice = choice_by_cell(mesh_, all);
    for (std::size_t cell = 0; cell < choice.size(); ++cell) {
      const Assignment& own = all[choice[cell]];
      if (!own.is_usable)
        throw Error(own.origin, ", which Tenon cannot use; give ", quantity.flag, " in its place");
      if (choice[cell] != 0 || all.size() == 1) continue;
      throw Error(mesh_.source(), ": element ", number_of_cell(mesh_, static_cast<Index>(cell)),
                  " has no ", quantity.key, ", though other cells have; give ", quantity.flag,
                  " for its group too, or with no group for all other cells");
    }
    std::erase_if(all, [](const Assignment& own) { return !own.is_usable; });
  }

  const Arguments& arguments_;
  const Mesh& mesh_;
  const InputDeck* deck_;
  /// By number, the place of each group of cells.
  std::map<int, int> places_;
};

/// Adds one quantity to the material of each group of cells, and of the cells that are in none.
void report_values(const Mesh& mesh, const Quantity& quantity, const Assignments& all,
                   std::vector<MaterialReport>& materials) {
  const std::vector<int> choice = choice_by_cell(mesh, all);
  std::vector<bool> is_in_group(choice.size());
  std::size_t place = 0;
  const auto add = [&](const std::string& name, const std::set<int>& chosen) {
    if (chosen.empty()) return;
    if (place == materials.size()) materials.push_back({name, {}});
    std::set<MaterialValue> values;
    for (const int k : chosen) {
      const std::optional<double> number = Expression(all[k].origin, all[k].expression).constant();
      values.insert(number ? MaterialValue(*number) : all[k].expression);
    }
    materials[place++].values.emplace_back(quantity.key, std::vector(values.begin(), values.end()));
  };
  std::set<std::string> names;
  for (const Group& group : mesh.groups()) {
    std::set<int> chosen;
    for_each_cell(mesh, group, [&](std::size_t cell) {
      chosen.insert(choice[cell]);
      is_in_group[cell] = true;
    });
    const bool has_own_name =
        !chosen.empty() && !group.name.empty() && names.insert(group.name).second;
    add(has_own_name ? group.name : std::to_string(group.number), chosen);
  }
  std::set<int> chosen;
  for (std::size_t cell = 0; cell < choice.size(); ++cell) {
    if (!is_in_group[cell]) chosen.insert(choice[cell]);
  }
  add("@ungrouped", chosen);
}

}  // namespace

std::vector<int> choice_by_cell(const Mesh& mesh, const Assignments& assignments) {
  std::vector<int> choice(mesh.num_cells());
  for (int k = 0; k < std::ssize(assignments); ++k) {
    if (assignments[k].group < 0) {
      std::fill(choice.begin(), choice.end(), k);
    } else {
      for_each_cell(mesh, mesh.groups()[assignments[k].group],
                    [&](std::size_t cell) { choice[cell] = k; });
    }
  }
  return choice;
}

void choose_materials(const Arguments& arguments, const Mesh& mesh, Model& model, Report& report) {
  std::vector<const Quantity*> quantities;
  if (arguments.command == Command::solve_poisson) quantities = {&conductivity_quantity};
  if (arguments.solves_solid()) quantities = {&young_quantity, &poisson_ratio_quantity};
  if (arguments.temperature) quantities.push_back(&expansion_quantity);
  if (arguments.command == Command::solve_modes) quantities.push_back(&density_quantity);
  if (model.kind != Kind::solid && model.kind != Kind::axisymmetric) {
    quantities.push_back(&thickness_quantity);
  } else if (!arguments.thicknesses.empty()) {
    throw Error("--thickness: it is for a plane or a line, but the model is ", name(model.kind));
  }
  const Chooser chooser(arguments, mesh);
  for (const Quantity* const quantity : quantities) {
    model.*quantity->chosen = chooser.choose(*quantity);
    report_values(mesh, *quantity, model.*quantity->chosen, report.model->materials);
  }
}

}  // namespace tenon::cli
