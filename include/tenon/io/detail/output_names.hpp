// The names of the files that Tenon writes.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tenon::detail {

/// Throws an Error if the name ends as the files of another known format than `format` do. That is
/// "VTU", "Exodus", "a ParaView collection" or "Matrix Market".
void refuse_other_format(const std::filesystem::path& path, std::string_view format);

/// Whether the name ends as an Exodus file's does.
bool names_exodus(const std::filesystem::path& path);

/// "NAME_3.vtu", beside the list "NAME.pvtu" or "NAME.pvd".
std::filesystem::path piece_path(const std::filesystem::path& list, std::size_t piece);

/// What `write_vtu` writes for this name: the file to open, and then each rank's piece, if it lists
/// some.
std::vector<std::filesystem::path> vtu_paths(const std::filesystem::path& path, int ranks);

}  // namespace tenon::detail
