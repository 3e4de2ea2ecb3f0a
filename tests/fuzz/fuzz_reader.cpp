// Any bytes give an Error that names the file, or a mesh that kernels can index safely.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <tenon/check/error.hpp>
#include <tenon/element/detail/lattice.hpp>
#include <tenon/io/detail/readers.hpp>

namespace tenon::detail {
namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

void check(const ElementList& list, std::size_t nodes) {
  require(!list.numbers.empty() && list.nodes.size() % list.numbers.size() == 0);
  const std::size_t width = list.nodes.size() / list.numbers.size();
  require(width == lattice(list.type, list.order).size() ||
          (list.order == 2 && static_cast<int>(width) == serendipity_nodes(list.type)));
  for (const int node : list.nodes) require(node >= 0 && static_cast<std::size_t>(node) < nodes);
}

void check(const MeshData& mesh) {
  const std::size_t nodes = mesh.coordinates.size() / 3;
  for (const double x : mesh.coordinates) require(std::isfinite(x));
  for (const ElementList& list : mesh.cells) check(list, nodes);
  for (const SeamData& seam : mesh.links) {
    check(seam.facets, nodes);
    check(seam.images, nodes);
  }
  for (const GroupData& group : mesh.groups) {
    for (const ElementList& list : group.elements) check(list, nodes);
    require(group.cells.size() <= mesh.cells.size());
    for (std::size_t b = 0; b < group.cells.size(); ++b) {
      require(std::is_sorted(group.cells[b].begin(), group.cells[b].end()));
      for (const int cell : group.cells[b])
        require(cell >= 0 && cell < std::ssize(mesh.cells[b].numbers));
    }
  }
}

/// A deck's files are all in the input: each that it includes is what follows one more form feed.
[[maybe_unused]] MeshData parse_abaqus(std::string_view bytes, const std::string& source) {
  std::string_view rest = bytes;
  const auto next = [&](const std::filesystem::path& path) {
    if (rest.empty()) fail(path.string(), ": there is no such file");
    const std::string_view part = rest.substr(0, rest.find('\f'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    return std::string(part);
  };
  try {
    return detail::parse_abaqus(next(source), source, next);
  } catch (const Error& error) {
    // It may start with the name of an included file.
    if (rest.size() + bytes.substr(0, bytes.find('\f')).size() + 1 >= bytes.size()) throw;
    fail(source, ": ", error.what());
  }
}

}  // namespace
}  // namespace tenon::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tenon::detail;
  try {
    check(TENON_PARSE({reinterpret_cast<const char*>(data), size}, "fuzzed"));
  } catch (const tenon::Error& error) {
    require(std::string_view(error.what()).starts_with("fuzzed"));
  }
  return 0;
}
