// Abaqus' element types, the order of their nodes, and their faces.
#pragma once

#include <string_view>
#include <tenon/element/detail/vtk_nodes.hpp>

namespace tenon::detail {

struct AbaqusElement {
  NodeOrder order;
  /// A beam may list one more node, which only orients it.
  bool is_beam = false;
};

/// `name` is in capitals.
std::optional<AbaqusElement> find_abaqus_element(std::string_view name);

struct AbaqusFace {
  /// In its own lattice's order, with the normal outward.
  NodeOrder order;
  /// Those nodes, in the element's lattice.
  std::vector<int> nodes;
};

/// Face S1, S2 and so on, from 1, or that edge of a shell.
std::optional<AbaqusFace> find_abaqus_face(CellType type, int order, int nodes,
                                           std::int64_t number);

}  // namespace tenon::detail
