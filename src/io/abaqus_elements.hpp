// Abaqus' element types, the order of their nodes, and their faces.
#pragma once

#include <string_view>
#include <tenon/element/detail/vtk_nodes.hpp>
#include <tenon/mesh/input_deck.hpp>

namespace tenon::detail {

struct AbaqusElement {
  NodeOrder order;
  InputDeck::Theory theory = InputDeck::Theory::solid;
};

/// `name` is in capitals.
std::optional<AbaqusElement> find_abaqus_element(std::string_view name);

/// An element that is no cell of any mesh, such as a spring.
struct AbaqusLump {
  enum class Adds { mass, stiffness, nothing_static, connection };
  int nodes;
  Adds adds;
};

std::optional<AbaqusLump> find_abaqus_lump(std::string_view name);

/// The vertices of a solid's face or of a flat element's edge, counted from 1. They go round with
/// the normal outward. Empty if there is no such face.
std::vector<int> abaqus_face(CellType type, std::int64_t number);

}  // namespace tenon::detail
