// Results as an Exodus II file.
#pragma once

#include <filesystem>
#include <tenon/io/named_values.hpp>

namespace tenon {

/// Writes the space's cells with their groups, and the values as one step at the time 0. The order
/// is 1 or 2, there is one rank, and it needs `has_exodus`. An existing file is replaced only once
/// the new one is whole.
void write_exodus(const std::filesystem::path& path, const Space& space,
                  const std::vector<NamedValues>& by_node = {},
                  const std::vector<NamedValues>& by_cell = {});

namespace detail {

/// Throws as `write_exodus` would.
void require_exodus(const std::filesystem::path& path, int order, int ranks);

/// With a time, it goes on from the file's earlier steps.
void write_exodus_at(const std::filesystem::path& path, std::optional<double> time,
                     const Space& space, const std::vector<NamedValues>& by_node,
                     const std::vector<NamedValues>& by_cell);

}  // namespace detail
}  // namespace tenon
