// Results as VTK's files.
#pragma once

#include <filesystem>
#include <tenon/io/named_values.hpp>

namespace tenon {

/// Writes the space's cells, at its order, with their groups. An existing file is replaced only
/// once the new one is whole.
///
/// On several ranks, or for a name that ends in ".pvtu", each rank writes its own cells to
/// "NAME_RANK.vtu", and "NAME.pvtu" lists them. It returns the file to open.
std::filesystem::path write_vtu(const std::filesystem::path& path, const Space& space,
                                const std::vector<NamedValues>& by_node = {},
                                const std::vector<NamedValues>& by_cell = {});

}  // namespace tenon
