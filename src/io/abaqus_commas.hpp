// Tells decimal commas from surplus fields on a deck's lines of nodes.
//
// "8,0,1,2,0" could be the node (0, 1, 2) with a field too many, or the node (0, 1.2, 0).
#pragma once

#include <set>

#include "abaqus_deck.hpp"

namespace tenon::detail {

class DecimalCommas {
 public:
  explicit DecimalCommas(AbaqusDeck& deck) : deck_(deck) {}

  /// Refuses the node that was just read, if its own line suggests decimal commas.
  void check_line(const std::vector<std::string_view>& fields);
  void note_height(double z) {
    if (heights_.size() < 2) heights_.insert(z);
  }

  /// Once all nodes are read: refuses what only a decimal point somewhere would have made clear.
  void check_deck(bool has_plane_cells);

 private:
  AbaqusDeck& deck_;
  bool has_points_ = false;
  /// Where the first line stands that has a surplus of 0.
  std::optional<std::size_t> doubtful_line_;
  /// Where the first stands whose z could be a decimal fraction of its y.
  std::optional<std::size_t> raised_line_;
  /// Up to two of the values that z has.
  std::set<double> heights_;
};

}  // namespace tenon::detail
