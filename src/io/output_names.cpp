// Tells formats by their suffixes, and names the pieces of a list.
#include <tenon/io/detail/output_names.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

namespace {

/// Empty for a suffix that no known format has.
std::string_view format_named_by(const std::filesystem::path& path) {
  static const std::vector<std::pair<std::string_view, std::vector<std::string_view>>> formats{
      {"VTU", {".vtu", ".pvtu"}},
      {"a ParaView collection", {".pvd"}},
      {"Matrix Market", {".mtx", ".mm"}},
      {"Gmsh", {".msh", ".msh2", ".msh4", ".geo", ".pos"}},
      {"Abaqus or CalculiX", {".inp", ".odb", ".frd"}},
      {"MFEM or Medit", {".mesh", ".meshb"}},
      {"legacy VTK", {".vtk"}},
      {"another VTK dataset", {".vtp", ".vts", ".vtr", ".vti", ".vtm", ".vtkhdf"}},
      {"Exodus", {".exo", ".ex2", ".exii", ".e", ".g", ".gen"}},
      {"Nastran", {".bdf", ".nas"}},
      {"another mesh or CAD format",
       {".xdmf", ".xmf", ".h5", ".cgns", ".med", ".unv", ".cdb", ".stl", ".obj", ".ply", ".step",
        ".stp", ".iges", ".igs", ".brep"}}};
  const std::string ending = path.extension().string();
  for (const auto& [name, endings] : formats) {
    for (const std::string_view known : endings) {
      if (same_ignoring_case(ending, known)) return name;
    }
  }
  return {};
}

}  // namespace

bool names_exodus(const std::filesystem::path& path) { return format_named_by(path) == "Exodus"; }

void refuse_other_format(const std::filesystem::path& path, std::string_view format) {
  const std::string_view named = format_named_by(path);
  if (named.empty() || named == format) return;
  fail(path.string(), ": '", path.extension().string(), "' is the suffix of ", named,
       ", but the output is ", format, "; give it another name");
}

std::filesystem::path piece_path(const std::filesystem::path& list, std::size_t piece) {
  return list.parent_path() / (list.stem().string() + '_' + std::to_string(piece) + ".vtu");
}

std::vector<std::filesystem::path> vtu_paths(const std::filesystem::path& path, int ranks) {
  if (ranks == 1 && path.extension() != ".pvtu") return {path};
  std::filesystem::path list = path;
  if (list.extension() == ".vtu" || list.extension() == ".pvtu") list.replace_extension();
  std::vector paths{list += ".pvtu"};
  for (int rank = 0; rank < ranks; ++rank) paths.push_back(piece_path(list, rank));
  return paths;
}

}  // namespace tenon::detail
