// Exodus' element types, the order of their nodes, their sides, and the numbers of groups.
#pragma once

#include <set>
#include <string>
#include <tenon/element/detail/vtk_nodes.hpp>

namespace tenon::detail {

struct ExodusElement {
  NodeOrder order;
  /// A shell's or a beam's sides 1 and 2 are the element itself, and a shell's edges follow.
  bool is_shell = false;
};

/// As in Exodus' own library, the first three letters of the name say which shape it is.
std::optional<ExodusElement> find_exodus_element(std::string_view name, std::int64_t nodes);

/// Of the complete element of order 1 or 2.
std::string exodus_name(CellType type, int order, bool is_shell);
std::vector<int> exodus_nodes(CellType type, int order);

/// The corners of each side of an element that is no shell. They go round with the normal outward.
const std::vector<std::vector<int>>& exodus_sides(CellType type);

/// Exodus numbers its blocks and each kind of set apart, and Tenon the groups of each dimension.
/// So a number may be taken, and this finds another.
class GroupNumbers {
 public:
  /// No other group gets it in place of its own.
  void reserve(int number) { reserved_.insert(number); }

  int take(int kind, int number) {
    return taken_.emplace(kind, number).second ? number : take_new();
  }

  int take_new() {
    while (reserved_.contains(next_)) ++next_;
    return next_++;
  }

 private:
  std::set<int> reserved_;
  std::set<std::pair<int, int>> taken_;
  int next_ = 1;
};

}  // namespace tenon::detail
