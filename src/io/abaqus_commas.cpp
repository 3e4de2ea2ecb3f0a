// Weighs a node's digits, blanks and decimal points.
#include "abaqus_commas.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::detail {
namespace {

/// Whether these could be what stands before and after a decimal comma.
bool is_split_number(std::string_view whole, std::string_view fraction) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  return is_number(whole) && is_number(fraction.substr(0, fraction.find_first_of("eEdD")));
}

[[noreturn]] void refuse_commas(const Scanner& text) {
  text.fail("this node has more than 3 coordinates; is a comma a decimal point?");
}

}  // namespace

void DecimalCommas::check_line(const std::vector<std::string_view>& fields) {
  const auto has_point = [](std::string_view field) {
    return field.find('.') != std::string_view::npos;
  };
  const bool has_own_points = std::any_of(fields.begin(), fields.end(), has_point);
  has_points_ = has_points_ || has_own_points;
  const auto touches = [&](std::size_t k) {
    return fields[k - 1].data() + fields[k - 1].size() + 1 == fields[k].data();
  };
  bool may_be_split = false;
  bool is_tight = true;
  double surplus = 0;
  for (std::size_t k = 1; k < fields.size(); ++k) {
    is_tight = is_tight && touches(k);
    may_be_split =
        may_be_split || (k > 1 && touches(k) && is_split_number(fields[k - 1], fields[k]));
    if (k > 3) surplus = std::hypot(surplus, deck_.real(fields[k]));
  }
  if (!may_be_split) return;
  if (fields.size() == 4 && deck_.real(fields[3]) != 0 && !raised_line_)
    raised_line_ = deck_.text.mark();
  const bool has_normal =
      fields.size() == 7 &&
      (has_own_points || (std::abs(surplus - 1) < 1e-2 && touches(2) == touches(3)));
  if (fields.size() <= 4 || has_normal) return;
  if (surplus != 0 || has_own_points || !is_tight) refuse_commas(deck_.text);
  if (!doubtful_line_) doubtful_line_ = deck_.text.mark();
}

void DecimalCommas::check_deck(bool has_plane_cells) {
  if (has_points_) return;
  if (doubtful_line_) {
    deck_.text.seek(*doubtful_line_);
    refuse_commas(deck_.text);
  }
  if (!raised_line_ || !has_plane_cells || heights_.size() < 2) return;
  deck_.text.seek(*raised_line_);
  deck_.text.fail("this node of plane elements has a z of its own; is a comma a decimal point?");
}

}  // namespace tenon::detail
