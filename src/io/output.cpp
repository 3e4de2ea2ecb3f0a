// Picks a writer by a file's name, and checks that name early.
#include <tenon/io/detail/output_names.hpp>
#include <tenon/io/detail/whole_file.hpp>
#include <tenon/io/exodus.hpp>
#include <tenon/io/output.hpp>
#include <tenon/io/vtu.hpp>

namespace tenon {

void write_results(const std::filesystem::path& path, const Space& space,
                   const std::vector<NamedValues>& by_node,
                   const std::vector<NamedValues>& by_cell) {
  if (detail::names_exodus(path)) return write_exodus(path, space, by_node, by_cell);
  write_vtu(path, space, by_node, by_cell);
}

std::vector<std::filesystem::path> result_files(const std::filesystem::path& path, int ranks) {
  return detail::names_exodus(path) ? std::vector{path} : detail::vtu_paths(path, ranks);
}

void check_results_name(const std::filesystem::path& path, int order, int ranks) {
  for (const auto& file : result_files(path, ranks)) detail::require_writable(file);
  if (detail::names_exodus(path)) return detail::require_exodus(path, order, ranks);
  detail::refuse_other_format(path, "VTU");
}

void check_matrix_name(const std::filesystem::path& path) {
  detail::require_writable(path);
  detail::refuse_other_format(path, "Matrix Market");
}

void remove_unfinished_file() { detail::remove_draft(); }

}  // namespace tenon
