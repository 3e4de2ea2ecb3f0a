// For a program that takes the name of its output from its user.
#pragma once

#include <filesystem>
#include <tenon/io/named_values.hpp>

namespace tenon {

/// `write_exodus` for a name that ends as Exodus' do, and otherwise `write_vtu`.
void write_results(const std::filesystem::path& path, const Space& space,
                   const std::vector<NamedValues>& by_node = {},
                   const std::vector<NamedValues>& by_cell = {});

/// The files that `write_results` writes for this name.
std::vector<std::filesystem::path> result_files(const std::filesystem::path& path, int ranks = 1);

/// Throws the Error that `write_results` would for this name and a space of this order, so that a
/// mistake shows before any long work. It changes no file.
void check_results_name(const std::filesystem::path& path, int order = 1, int ranks = 1);

/// The same for `write_matrix_market`.
void check_matrix_name(const std::filesystem::path& path);

/// Removes the unfinished file that a writer is at, if there is one. A signal handler may call it.
void remove_unfinished_file();

}  // namespace tenon
