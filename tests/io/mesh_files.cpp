// Loads, edits and parses mesh files in memory, and sums up a mesh as a string to compare.
#include "mesh_files.hpp"

#include <fstream>
#include <regex>
#include <tenon/io/detail/readers.hpp>

namespace tenon::test {

std::string bytes_of(const std::string& name) {
  std::ifstream file(mesh_path(name), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string replaced(const std::string& text, const std::string& pattern, const std::string& by) {
  std::string result = std::regex_replace(text, std::regex(pattern), by);
  EXPECT_NE(result, text) << pattern;
  return result;
}

Mesh parse_text(const std::string& text, const std::string& source, const Files& others) {
  const auto read = [&](const std::filesystem::path& path) {
    const auto found = others.find(path.lexically_normal());
    if (found == others.end()) detail::fail(path.string(), ": there is no such file");
    return found->second;
  };
  return Mesh(detail::parse_mesh(text, source, read));
}

std::string summary(const Mesh& mesh) {
  std::ostringstream text;
  const auto points = positions(mesh.coordinates());
  for (const CellBlock& block : mesh.cells()) {
    for (const int node : host_vector(block.nodes)) text << testing::PrintToString(points[node]);
  }
  const std::vector<double> measures = group_measures(mesh);
  for (std::size_t g = 0; g < measures.size(); ++g) {
    for (const unsigned char c : mesh.groups()[g].name) text << static_cast<char>(std::tolower(c));
    text << ' ' << mesh.groups()[g].size() << ' ' << measures[g] << '|';
  }
  for (const detail::Seam& link : mesh.links()) text << link.facets.size() << '|';
  return text.str();
}

}  // namespace tenon::test
