#pragma once

#include <string_view>
#include <tenon/mesh/detail/mesh_data.hpp>

namespace tenon::detail {

struct GmshElement {
  CellType type;
  int order;
  /// For each node as Gmsh lists them, its index in the lattice.
  std::vector<int> lattice_nodes;
};

/// Null for an element type that Tenon does not read.
const GmshElement* find_gmsh_element(std::int64_t code);

/// What people call an element type that Tenon does not read.
std::string unsupported_gmsh_element(std::int64_t code);

MeshData parse_gmsh(std::string_view bytes, const std::string& source);

}  // namespace tenon::detail
