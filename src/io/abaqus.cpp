// The parts and instances of an Abaqus input file.
#include <cmath>
#include <numbers>
#include <set>
#include <tenon/io/detail/readers.hpp>
#include <utility>

#include "abaqus_includes.hpp"
#include "abaqus_model.hpp"
#include "abaqus_physics.hpp"

namespace tenon::detail {
namespace {

/// Where the keywords of one part or instance start: those of nodes, of elements, of sets and of
/// sections. They are read in that order, so each may stand anywhere.
struct Section {
  std::array<std::vector<std::size_t>, 4> steps;
  std::size_t bytes = 0;
};

struct Instance {
  std::size_t position;
  Section own = {};
};

class AbaqusParser {
 public:
  AbaqusParser(const WholeDeck& whole, const std::string& source)
      : deck_(whole.text, whole.origins),
        most_bytes_(most_copied_bytes(whole.bytes_read)),
        model_(deck_, source, whole.text.size()) {}

  MeshData parse() && {
    survey();
    AbaqusScope& whole = model_.add_scope("");
    for (const Instance& instance : instances_) read_instance(instance);
    // Without an assembly, each part stands once, where it is.
    for (auto part = parts_.begin(); part != parts_.end() && instances_.empty(); ++part)
      read({&part->second.second}, model_.add_scope(part->second.first));
    read({&outside_}, whole);
    return std::move(model_).finish(std::move(physics_).finish());
  }

 private:
  void refuse_unsupported(const Keyword& keyword) {
    static const std::set<std::string> makers{"NGEN",  "NFILL",  "NCOPY",  "NMAP",
                                              "ELGEN", "ELCOPY", "IMPORT", "PARAMETER"};
    if (makers.contains(keyword.name) ||
        (keyword.name == "SYSTEM" && deck_.next_data() != nullptr)) {
      deck_.text.fail(
          '*', keyword.name,
          " is not supported; give Tenon a deck that lists every node and element as it is");
    }
  }

  static std::optional<int> step_of(const Keyword& keyword) {
    if (keyword.name == "NODE") return 0;
    if (keyword.name == "ELEMENT") return 1;
    if (keyword.name == "NSET" || keyword.name == "ELSET" || keyword.name == "SURFACE") return 2;
    if (AbaqusPhysics::is_section(keyword)) return 3;
    return std::nullopt;
  }

  void survey() {
    Section* section = &outside_;
    for (std::size_t before = 0; deck_.find_keyword();) {
      const std::size_t position = deck_.text.position();
      section->bytes += position - std::exchange(before, position);
      const Keyword keyword = deck_.read_keyword();
      refuse_unsupported(keyword);
      physics_.note(keyword);
      if (const auto step = step_of(keyword)) {
        section->steps[*step].push_back(position);
      } else if (keyword.name == "PART") {
        const std::string name = keyword["NAME"].value_or("");
        if (name.empty() || parts_.contains(in_capitals(name)))
          deck_.text.fail("a part needs a name of its own");
        section = &(parts_[in_capitals(name)] = {name, {}}).second;
      } else if (keyword.name == "INSTANCE") {
        instances_.push_back({position});
        section = &instances_.back().own;
      } else if (keyword.name == "ENDPART" || keyword.name == "ENDINSTANCE") {
        section = &outside_;
      }
    }
    if (section != &outside_)
      deck_.text.fail("a part or an instance has no end; is the file cut short?");
  }

  void read(const std::vector<const Section*>& sections, AbaqusScope& scope) {
    for (std::size_t step = 0; step < 4; ++step) {
      for (const Section* const section : sections) {
        for (const std::size_t position : section->steps[step]) {
          deck_.text.seek(position);
          const Keyword keyword = deck_.read_keyword();
          if (step == 3) {
            model_.add_section(physics_.read_section(keyword), *keyword["ELSET"], scope);
            continue;
          }
          const auto reader = step == 0                   ? &AbaqusModel::read_nodes
                              : step == 1                 ? &AbaqusModel::read_elements
                              : keyword.name == "SURFACE" ? &AbaqusModel::read_surface
                                                          : &AbaqusModel::read_set;
          (model_.*reader)(keyword, scope);
        }
      }
    }
  }

  void read_instance(const Instance& instance) {
    deck_.text.seek(instance.position);
    const Keyword keyword = deck_.read_keyword();
    const auto part = parts_.find(in_capitals(keyword["PART"].value_or("")));
    if (part == parts_.end())
      deck_.text.fail("an instance is of the part ", excerpt(keyword["PART"].value_or("")),
                      ", which is not defined");
    const std::size_t bytes = part->second.second.bytes;
    copied_bytes_ += bytes;
    if (copied_bytes_ > most_bytes_)
      deck_.text.fail("the instances copy more than ", most_bytes_,
                      " bytes of parts, which is the limit for a file of this size");
    model_.allow_for(bytes);
    AbaqusScope& scope = model_.add_scope(keyword["NAME"].value_or(part->second.first));
    place(scope);
    read({&part->second.second, &instance.own}, scope);
  }

  /// An instance is shifted, and then turned about the line from a to b.
  void place(AbaqusScope& scope) {
    const auto values = [&](std::size_t count) {
      std::vector<double> all;
      const auto* const fields = deck_.next_data();
      if (fields == nullptr) return all;
      if (fields->size() > count)
        deck_.text.fail(
            "an instance has a line of 3 numbers that shift it, and then one of 7 that turn it");
      for (const std::string_view field : *fields) all.push_back(deck_.real(field));
      all.resize(count);
      return all;
    };
    const std::vector<double> shift = values(3);
    std::copy(shift.begin(), shift.end(), scope.shift.begin());
    const std::vector<double> line = values(7);
    if (line.empty() || line[6] == 0) return;
    Position axis{line[3] - line[0], line[4] - line[1], line[5] - line[2]};
    const double length = std::hypot(axis[0], axis[1], axis[2]);
    if (!(length > 0)) deck_.text.fail("an instance turns about a line that has no length");
    for (double& part : axis) part /= length;
    const double angle = line[6] * std::numbers::pi / 180;
    for (int i = 0; i < 3; ++i) {
      scope.shift[i] = line[i];
      for (int j = 0; j < 3; ++j) {
        const double across = i == j
                                  ? std::cos(angle)
                                  : (j == (i + 1) % 3 ? -1 : 1) * axis[3 - i - j] * std::sin(angle);
        scope.turn[i][j] = across + (1 - std::cos(angle)) * axis[i] * axis[j];
        scope.shift[i] += scope.turn[i][j] * (shift[j] - line[j]);
      }
    }
  }

  AbaqusDeck deck_;
  std::size_t most_bytes_;
  std::size_t copied_bytes_ = 0;
  AbaqusModel model_;
  AbaqusPhysics physics_{deck_};
  Section outside_;
  /// By name in capitals: the name as it was typed, and the keywords.
  std::map<std::string, std::pair<std::string, Section>> parts_;
  std::vector<Instance> instances_;
};

}  // namespace

MeshData parse_abaqus(std::string_view bytes, const std::string& source, const ReadFile& read) {
  WholeDeck whole = with_includes(bytes, source, read);
  MeshData data = AbaqusParser(whole, source).parse();
  data.deck->included = std::move(whole.included);
  return data;
}

}  // namespace tenon::detail
