// Meshes from files.
#pragma once

#include <filesystem>
#include <tenon/mesh/mesh.hpp>

namespace tenon {

/// Reads a Gmsh, Abaqus, Exodus, MFEM, Medit, legacy VTK or VTU file, with its groups. Its content
/// says which it is. Throws an Error that names the file and the line, the byte or the element.
Mesh read_mesh(const std::filesystem::path& path);

}  // namespace tenon
