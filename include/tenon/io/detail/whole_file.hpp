// Files that are either whole or not there.
#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <tenon/parallel/ranks.hpp>

namespace tenon::detail {

/// Calls `write` on a new file beside `path`, which takes its place only once it is whole. Throws
/// an Error that names the path and the cause, and then leaves an existing file as it was.
void write_whole_file(const std::filesystem::path& path,
                      const std::function<void(std::ostream&)>& write);

/// The same for a library that opens the file itself, by the name that it is given.
void make_whole_file(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path&)>& make);

/// The same for a file on each rank. None takes its place until all are whole.
void write_whole_files(const Ranks& ranks, const std::filesystem::path& path,
                       const std::function<void(std::ostream&)>& write);

/// Throws as `write_whole_file` would for a place that cannot be written. It changes nothing.
void require_writable(const std::filesystem::path& path);

/// Removes the unfinished file that is being written, if there is one. A signal handler may call
/// it.
void remove_draft();

}  // namespace tenon::detail
