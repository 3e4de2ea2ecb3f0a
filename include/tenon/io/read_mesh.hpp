#pragma once

#include <filesystem>
#include <tenon/mesh/mesh.hpp>

namespace tenon {

/// Reads a Gmsh file of version 2.2 or 4.1, ASCII or binary, with its physical groups.
/// Throws an Error that names the file and the line, the byte or the element.
Mesh read_mesh(const std::filesystem::path& path);

}  // namespace tenon
