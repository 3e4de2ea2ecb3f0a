// Decodes element names such as C3D20R into a cell type and node order, and tabulates their faces.
#include "abaqus_elements.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace tenon::detail {
namespace {

/// A name is a family, a count of nodes, and letters that do not change the shape.
struct AbaqusFamily {
  int dim;
  InputDeck::Theory theory;
  std::vector<std::string_view> prefixes;
};

std::optional<NodeOrder> order_of(int dim, int nodes) {
  using enum CellType;
  static const std::map<std::pair<int, int>, CellType> types{
      {{1, 2}, line},          {{1, 3}, line},          {{2, 3}, triangle},
      {{2, 6}, triangle},      {{2, 4}, quadrilateral}, {{2, 8}, quadrilateral},
      {{2, 9}, quadrilateral}, {{3, 4}, tetrahedron},   {{3, 10}, tetrahedron},
      {{3, 5}, pyramid},       {{3, 13}, pyramid},      {{3, 6}, prism},
      {{3, 15}, prism},        {{3, 8}, hexahedron},    {{3, 20}, hexahedron},
      {{3, 27}, hexahedron}};
  const auto type = types.find({dim, nodes});
  if (type == types.end()) return std::nullopt;
  auto order = vtk_order(type->second, nodes);
  std::vector<int>& own = order->lattice_nodes;
  if (dim == 1 && nodes == 3) std::swap(own[1], own[2]);
  if (nodes == 27) {
    // The centre, and then the faces S1 to S6.
    const std::vector<int> vtk = own;
    const std::array from{26, 24, 25, 22, 21, 23, 20};
    for (std::size_t k = 0; k < from.size(); ++k) own[20 + k] = vtk[from[k]];
  }
  return order;
}

/// As Abaqus numbers the vertices, from 0. A solid's go round with the normal inward.
std::vector<std::vector<int>> face_vertices(CellType type) {
  switch (type) {
    case CellType::triangle:
      return {{0, 1}, {1, 2}, {2, 0}};
    case CellType::quadrilateral:
      return {{0, 1}, {1, 2}, {2, 3}, {3, 0}};
    case CellType::tetrahedron:
      return {{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}};
    case CellType::pyramid:
      return {{0, 1, 2, 3}, {0, 4, 1}, {1, 4, 2}, {2, 4, 3}, {3, 4, 0}};
    case CellType::prism:
      return {{0, 1, 2}, {3, 5, 4}, {0, 3, 4, 1}, {1, 4, 5, 2}, {2, 5, 3, 0}};
    case CellType::hexahedron:
      return {{0, 1, 2, 3}, {4, 7, 6, 5}, {0, 4, 5, 1}, {1, 5, 6, 2}, {2, 6, 7, 3}, {3, 7, 4, 0}};
    default:
      return {};
  }
}

}  // namespace

std::optional<AbaqusElement> find_abaqus_element(std::string_view name) {
  using enum InputDeck::Theory;
  static const std::vector<AbaqusFamily> families{
      {3, solid, {"C3D", "DC3D", "DCC3D", "AC3D", "EC3D", "Q3D", "F3D", "EMC3D"}},
      {3, structural, {"SC"}},
      {2, plane_stress, {"CPS"}},
      {2, plane_strain, {"CPE"}},
      {2, plane, {"DC2D", "AC2D", "EMC2D"}},
      {2, axisymmetric, {"CAX", "CGAX", "DCAX", "ACAX"}},
      {2, structural, {"CPEG", "S", "DS", "M3D", "R3D", "SFM3D", "STRI"}},
      {1, structural, {"T2D", "T3D", "DC1D", "AC1D", "R2D"}}};
  if (name == "STRI65") name = "STRI6";
  // In a beam's name the last digit is the order, and 3 has two nodes.
  if (name.size() >= 3 && (name.starts_with("B2") || name.starts_with("B3")) && name[2] >= '1' &&
      name[2] <= '3')
    return AbaqusElement{*order_of(1, name[2] == '2' ? 3 : 2), structural};
  for (const AbaqusFamily& family : families) {
    for (const std::string_view prefix : family.prefixes) {
      int nodes = 0;
      if (!name.starts_with(prefix)) continue;
      const char* const end =
          std::from_chars(name.data() + prefix.size(), name.data() + name.size(), nodes).ptr;
      // C3D15V has any number of nodes from 15 to 18.
      if (end != name.data() + name.size() && *end == 'V') continue;
      if (const auto order = order_of(family.dim, nodes))
        return AbaqusElement{*order, family.theory};
    }
  }
  return std::nullopt;
}

std::optional<AbaqusLump> find_abaqus_lump(std::string_view name) {
  using enum AbaqusLump::Adds;
  static const std::map<std::string_view, AbaqusLump> lumps{{"MASS", {1, mass}},
                                                            {"ROTARYI", {1, mass}},
                                                            {"SPRING1", {1, stiffness}},
                                                            {"SPRING2", {2, stiffness}},
                                                            {"SPRINGA", {2, stiffness}},
                                                            {"DASHPOT1", {1, nothing_static}},
                                                            {"DASHPOT2", {2, nothing_static}},
                                                            {"DASHPOTA", {2, nothing_static}},
                                                            {"HEATCAP", {1, nothing_static}},
                                                            {"GAPUNI", {2, connection}},
                                                            {"DCOUP2D", {1, connection}},
                                                            {"DCOUP3D", {1, connection}},
                                                            {"CONN2D2", {2, connection}},
                                                            {"CONN3D2", {2, connection}},
                                                            {"JOINTC", {2, connection}},
                                                            {"D", {3, connection}}};
  const auto found = lumps.find(name);
  return found == lumps.end() ? std::nullopt : std::optional(found->second);
}

std::vector<int> abaqus_face(CellType type, std::int64_t number) {
  const auto all = face_vertices(type);
  if (number < 1 || number > std::ssize(all)) return {};
  std::vector<int> vertices = all[number - 1];
  if (vertices.size() > 2) std::reverse(vertices.begin(), vertices.end());
  return vertices;
}

}  // namespace tenon::detail
