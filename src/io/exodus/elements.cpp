// The tables of Exodus' elements.
#include "elements.hpp"

#include <algorithm>
#include <map>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

std::vector<int> exodus_nodes(CellType type, int order) {
  const std::vector<int> vtk = vtk_nodes(type, order);
  std::vector<int> nodes = vtk;
  if (order < 2 || (type != CellType::hexahedron && type != CellType::prism)) return nodes;
  // The upright edges come before those of the top, and in VTK after them.
  const int corners = num_vertices(type) / 2;
  const auto top = nodes.begin() + std::ptrdiff_t{3} * corners;
  std::swap_ranges(top, top + corners, top + corners);
  if (type == CellType::prism) return nodes;
  // The centre, and then the faces at the low and the high end of z, x and y.
  const std::array from{26, 24, 25, 20, 21, 22, 23};
  for (std::size_t k = 0; k < from.size(); ++k) nodes[20 + k] = vtk[from[k]];
  return nodes;
}

std::optional<ExodusElement> find_exodus_element(std::string_view name, std::int64_t nodes) {
  using enum CellType;
  // A shell may have any of three shapes, which its count of nodes tells.
  static const std::vector<std::pair<std::string_view, CellType>> shapes{
      {"SPH", point},         {"CIR", point},         {"BAR", line},      {"BEA", line},
      {"EDG", line},          {"ROD", line},          {"TRU", line},      {"TRI", triangle},
      {"QUA", quadrilateral}, {"SHE", quadrilateral}, {"SHE", triangle},  {"TET", tetrahedron},
      {"PYR", pyramid},       {"WED", prism},         {"HEX", hexahedron}};
  const auto starts = [&](std::string_view start) { return starts_ignoring_case(name, start); };
  if (starts("SHE") && nodes == 2) return ExodusElement{{line, 1, {0, 1}}, true};
  const bool is_shell = starts("SHE") || starts("BEA") || starts("TRISHELL") || starts("QUADSHELL");
  for (const auto& [start, type] : shapes) {
    for (int order = 1; order <= 2 && starts(start); ++order) {
      std::vector<int> listed = exodus_nodes(type, order);
      if (order == 2 && nodes == serendipity_nodes(type)) listed.resize(nodes);
      if (std::ssize(listed) == nodes) return ExodusElement{{type, order, listed}, is_shell};
    }
  }
  return std::nullopt;
}

std::string exodus_name(CellType type, int order, bool is_shell) {
  constexpr std::array names{"SPHERE", "BAR", "TRI", "QUAD", "TETRA", "HEX", "WEDGE", "PYRAMID"};
  const char* const shell = type == CellType::triangle ? "TRISHELL" : "SHELL";
  return concatenate(is_shell ? shell : names.at(static_cast<std::size_t>(type)),
                     lattice(type, order).size());
}

const std::vector<std::vector<int>>& exodus_sides(CellType type) {
  using enum CellType;
  static const std::map<CellType, std::vector<std::vector<int>>> all{
      {point, {{0}}},
      {line, {{0}, {1}}},
      {triangle, {{0, 1}, {1, 2}, {2, 0}}},
      {quadrilateral, {{0, 1}, {1, 2}, {2, 3}, {3, 0}}},
      {tetrahedron, {{0, 1, 3}, {1, 2, 3}, {0, 3, 2}, {0, 2, 1}}},
      {pyramid, {{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {0, 4, 3}, {0, 3, 2, 1}}},
      {prism, {{0, 1, 4, 3}, {1, 2, 5, 4}, {0, 3, 5, 2}, {0, 2, 1}, {3, 4, 5}}},
      {hexahedron,
       {{0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {0, 3, 2, 1}, {4, 5, 6, 7}}}};
  return all.at(type);
}

}  // namespace tenon::detail
