// From a file's name to a mesh on the device.
#include <cerrno>
#include <fstream>
#include <system_error>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/read_mesh.hpp>
#include <tenon/mesh/detail/cell_faults.hpp>

namespace tenon {
namespace detail {
namespace {

std::string read_bytes(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail(path.string(), ": ", std::generic_category().message(errno));
  if (std::filesystem::is_directory(path))
    fail(path.string(), ": this is a folder, not a mesh file");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

/// A deck may name a pipe or a device, which might never end.
std::string read_included(const std::filesystem::path& path) {
  std::error_code absent;
  if (std::filesystem::is_other(path, absent)) fail(path.string(), ": this is no regular file");
  return read_bytes(path);
}

}  // namespace
}  // namespace detail

Mesh read_mesh(const std::filesystem::path& path) {
  const detail::ProfilingRegion region("tenon::read_mesh");
  Mesh mesh(detail::parse_mesh(detail::read_bytes(path), path.string(), detail::read_included));
  detail::refuse_overlaps(mesh);
  return mesh;
}

}  // namespace tenon
