// From the bytes of a file to a mesh. Each reader throws an Error that starts with `source`, or
// with the name of a file that it includes.
#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <tenon/mesh/detail/mesh_data.hpp>

namespace tenon::detail {

/// Gives the bytes of a file that a deck includes, or throws an Error that starts with its name.
using ReadFile = std::function<std::string(const std::filesystem::path&)>;

/// Any of the others, as the bytes say.
MeshData parse_mesh(std::string_view bytes, const std::string& source, const ReadFile& read);

MeshData parse_gmsh(std::string_view bytes, const std::string& source);
MeshData parse_abaqus(std::string_view bytes, const std::string& source, const ReadFile& read);
MeshData parse_exodus(std::string_view bytes, const std::string& source);
MeshData parse_medit(std::string_view bytes, const std::string& source);
MeshData parse_mfem(std::string_view bytes, const std::string& source);
MeshData parse_legacy_vtk(std::string_view bytes, const std::string& source);
MeshData parse_vtu(std::string_view bytes, const std::string& source);

/// Whether text that starts as no other format does is a deck.
bool is_abaqus(std::string_view bytes);
/// Whether the bytes start as a netCDF file does, which an Exodus file is.
inline bool is_netcdf(std::string_view bytes) {
  return bytes.starts_with("\x89HDF") ||
         (bytes.size() > 3 && bytes.starts_with("CDF") && bytes[3] < 6);
}

}  // namespace tenon::detail
