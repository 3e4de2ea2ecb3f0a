// Decodes VTK's number types, and builds a mesh with groups from an unstructured grid's arrays.
#include "vtk_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <tenon/io/detail/mesh_builder.hpp>
#include <tenon/io/detail/scanner.hpp>
#include <tenon/io/detail/shortest.hpp>
#include <tenon/io/detail/vtk_cells.hpp>

namespace tenon::detail {
namespace {

constexpr double most_int = std::numeric_limits<int>::max();

bool is_whole(double value, double least, double most) {
  return value >= least && value <= most && value == std::floor(value);
}

void add_points(const VtkGrid& grid, const std::string& source, MeshBuilder& mesh) {
  for (std::size_t k = 0; k + 2 < grid.points.size(); k += 3) {
    const Position x{grid.points[k], grid.points[k + 1], grid.points[k + 2]};
    for (const double own : x) {
      if (!std::isfinite(own)) fail(source, ": point ", k / 3, " has the coordinate ", own);
    }
    mesh.add_node(x);
  }
}

void name_groups(const VtkGrid& grid, int dim, MeshBuilder& mesh) {
  const std::size_t count =
      std::min({grid.group_names.size(), grid.group_numbers.size(), grid.group_dims.size()});
  for (std::size_t k = 0; k < count; ++k) {
    if (grid.group_dims[k] == dim && is_whole(grid.group_numbers[k], -most_int - 1, most_int))
      mesh.name_group(dim, static_cast<int>(grid.group_numbers[k]), grid.group_names[k]);
  }
}

void add_further_groups(const VtkGrid& grid, std::size_t cell, const MeshBuilder::Added& added,
                        const std::string& source, MeshBuilder& mesh) {
  std::size_t most = grid.sets.size() / 2;
  for (double set = grid.cell_sets[cell]; set != 0; set = grid.sets[2 * most + 1]) {
    const bool is_listed = is_whole(set, 1, static_cast<double>(most));
    most = is_listed ? static_cast<std::size_t>(set) - 1 : 0;
    if (!is_listed || !is_whole(grid.sets[2 * most], -most_int - 1, most_int))
      fail(source, ": cell ", cell, " is in the group_set ", shortest(set),
           ", which group_sets does not define; the file is damaged");
    mesh.add_to_group(added, static_cast<int>(grid.sets[2 * most]));
  }
}

}  // namespace

std::optional<NumberType> find_number_type(std::string_view name) {
  using enum NumberType::Kind;
  static const std::vector<std::pair<NumberType, std::vector<std::string_view>>> all{
      {{signed_integer, 1}, {"Int8", "char", "signed_char"}},
      {{signed_integer, 2}, {"Int16", "short"}},
      {{signed_integer, 4}, {"Int32", "int", "vtkIdType"}},
      {{signed_integer, 8}, {"Int64", "long"}},
      {{unsigned_integer, 1}, {"UInt8", "unsigned_char"}},
      {{unsigned_integer, 2}, {"UInt16", "unsigned_short"}},
      {{unsigned_integer, 4}, {"UInt32", "unsigned_int"}},
      {{unsigned_integer, 8}, {"UInt64", "unsigned_long"}},
      {{real, 4}, {"Float32", "float"}},
      {{real, 8}, {"Float64", "double"}}};
  constexpr std::string_view prefix = "vtktype";
  if (starts_ignoring_case(name, prefix)) name.remove_prefix(prefix.size());
  for (const auto& [type, names] : all) {
    for (const std::string_view known : names) {
      if (same_ignoring_case(name, known)) return type;
    }
  }
  return std::nullopt;
}

std::vector<double> decode_numbers(std::string_view bytes, NumberType type, bool is_big_endian) {
  std::vector<double> values(bytes.size() / type.bytes);
  const std::size_t spare = 64 - 8 * type.bytes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint64_t bits = 0;
    for (std::size_t k = 0; k < type.bytes; ++k)
      bits = bits << 8 | static_cast<unsigned char>(
                             bytes[i * type.bytes + (is_big_endian ? k : type.bytes - 1 - k)]);
    if (type.kind == NumberType::real) {
      values[i] = spare == 0 ? std::bit_cast<double>(bits)
                             : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    } else if (type.kind == NumberType::signed_integer) {
      values[i] = static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare);
    } else {
      values[i] = static_cast<double>(bits);
    }
  }
  return values;
}

bool is_group_array(std::string_view name) {
  const auto known = {"group",      "gmsh:physical", "CellEntityIds", "material", "attribute",
                      "MaterialID", "MaterialIDs",   "mat_id",        "medit:ref"};
  return std::any_of(known.begin(), known.end(),
                     [&](const char* own) { return same_ignoring_case(name, own); });
}

MeshData mesh_of(const VtkGrid& grid, const std::string& source) {
  const std::size_t cells = grid.types.size();
  if (grid.ends.size() != cells)
    fail(source, ": there are ", grid.ends.size(), " cells, but ", cells, " cell types");
  if (!grid.group_array.empty() && grid.groups.size() != cells)
    fail(source, ": there are ", cells, " cells, but ", grid.groups.size(), " values of '",
         grid.group_array, "'");
  MeshBuilder mesh(source, grid.connectivity.size());
  add_points(grid, source, mesh);
  const std::size_t points = grid.points.size() / 3;
  // In some arrays 0 is a material, and in others it means none.
  const int least_group = same_ignoring_case(grid.group_array, "group") ||
                                  same_ignoring_case(grid.group_array, "gmsh:physical")
                              ? 1
                              : 0;
  std::map<std::pair<std::int64_t, std::size_t>, std::optional<NodeOrder>> kinds;
  std::vector<int> nodes;
  int dim = 0;
  for (std::size_t cell = 0, next = 0; cell < cells; ++cell) {
    if (!is_whole(grid.ends[cell], static_cast<double>(next),
                  static_cast<double>(grid.connectivity.size())) ||
        !is_whole(grid.types[cell], 0, most_int)) {
      fail(source, ": cell ", cell, " has the type ", shortest(grid.types[cell]), " and ends at ",
           shortest(grid.ends[cell]), " of ", grid.connectivity.size(),
           " nodes; the file is damaged");
    }
    for (nodes.clear(); next < static_cast<std::size_t>(grid.ends[cell]); ++next) {
      if (!is_whole(grid.connectivity[next], 0, static_cast<double>(points) - 1))
        fail(source, ": cell ", cell, " uses point ", shortest(grid.connectivity[next]),
             ", but there are ", points);
      nodes.push_back(static_cast<int>(grid.connectivity[next]));
    }
    const auto code = static_cast<std::int64_t>(grid.types[cell]);
    auto& kind = kinds[{code, nodes.size()}];
    if (!kind) kind = find_vtk_cell(code, std::ssize(nodes), grid.is_old);
    if (!kind)
      fail(source, ": cell ", cell, " is of ", describe_vtk_cell(code), " with ", nodes.size(),
           " nodes, which is not supported");
    dim = std::max(dim, dimension(kind->type));
    const auto added = mesh.add_element(*kind, static_cast<std::int64_t>(cell), nodes);
    if (!grid.cell_sets.empty()) add_further_groups(grid, cell, added, source, mesh);
    if (grid.groups.empty()) continue;
    if (!is_whole(grid.groups[cell], -most_int - 1, most_int))
      fail(source, ": cell ", cell, " has the ", grid.group_array, ' ', shortest(grid.groups[cell]),
           ", which is no group's number");
    if (grid.groups[cell] >= least_group)
      mesh.add_to_group(added, static_cast<int>(grid.groups[cell]));
  }
  name_groups(grid, dim, mesh);
  return std::move(mesh).finish();
}

}  // namespace tenon::detail
