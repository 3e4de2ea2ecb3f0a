// Looks up the cell type and the node order that a Gmsh element number stands for.
#pragma once

#include <string>
#include <tenon/element/detail/vtk_nodes.hpp>

namespace tenon::detail {

/// Null for an element type that Tenon does not read.
const NodeOrder* find_gmsh_element(std::int64_t code);

/// What people call an element type that Tenon does not read.
std::string unsupported_gmsh_element(std::int64_t code);

}  // namespace tenon::detail
