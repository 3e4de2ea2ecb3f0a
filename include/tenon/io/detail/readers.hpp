// From the bytes of a file to a mesh. Each throws an Error that starts with `source`.
#pragma once

#include <string_view>
#include <tenon/mesh/detail/mesh_data.hpp>

namespace tenon::detail {

/// Any of the others, as the first bytes say.
MeshData parse_mesh(std::string_view bytes, const std::string& source);

MeshData parse_gmsh(std::string_view bytes, const std::string& source);
MeshData parse_abaqus(std::string_view bytes, const std::string& source);
MeshData parse_mfem(std::string_view bytes, const std::string& source);
MeshData parse_legacy_vtk(std::string_view bytes, const std::string& source);
MeshData parse_vtu(std::string_view bytes, const std::string& source);

}  // namespace tenon::detail
