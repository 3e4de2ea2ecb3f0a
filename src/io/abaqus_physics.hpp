// Reads the cards of an Abaqus deck that bear on a solution: materials, sections, ties and steps.
//
// None of them makes a file unreadable. What Tenon cannot use is kept by name, for a solve to
// refuse.
#pragma once

#include <tenon/mesh/input_deck.hpp>

#include "abaqus_deck.hpp"

namespace tenon::detail {

class AbaqusPhysics {
 public:
  explicit AbaqusPhysics(AbaqusDeck& deck) : deck_(deck) {}

  static bool is_section(const Keyword& keyword);

  /// Takes each keyword of the file in turn, and may read its data lines.
  void note(const Keyword& keyword);

  /// Once all keywords are noted. The section's group is left to the caller.
  InputDeck::Section read_section(const Keyword& keyword);

  /// All but the types and the sections.
  InputDeck finish() &&;

 private:
  /// The first `count` numbers of a material's card, which one temperature may follow.
  std::vector<InputDeck::Value> read_constants(const Keyword& keyword, std::size_t count);
  InputDeck::Value read_number(std::string_view field, const std::string& card) const;

  AbaqusDeck& deck_;
  InputDeck result_;
  /// By name in capitals, the place in `result_.materials`.
  std::map<std::string, std::size_t> places_;
};

}  // namespace tenon::detail
