#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

#ifndef TENON_READ_VTU
MeshData parse_vtu(std::string_view /*bytes*/, const std::string& source) {
  fail(source, ": this build of Tenon does not read VTU; configure it with -DTENON_READ_VTU=ON");
}
#endif

MeshData parse_mesh(std::string_view bytes, const std::string& source) {
  Scanner in(bytes, source);
  const auto starts = [](std::string_view line, std::string_view start) {
    return same_ignoring_case(line.substr(0, start.size()), start);
  };
  while (!in.at_end()) {
    const std::string_view line = in.line("a line");
    if (starts(line, "# vtk")) return parse_legacy_vtk(bytes, source);
    if (starts(line, "#")) continue;
    if (starts(line, "*")) return parse_abaqus(bytes, source);
    if (starts(line, "<")) return parse_vtu(bytes, source);
    if (starts(line, "MFEM")) return parse_mfem(bytes, source);
    if (starts(line, "MeshVersionFormatted"))
      in.fail("Medit's .mesh format is not supported; convert the file with Gmsh");
    if (starts(line, "$") || in.skip_past_line("$MeshFormat")) return parse_gmsh(bytes, source);
  }
  fail(
      source,
      ": not a Gmsh, Abaqus, MFEM, VTK or VTU mesh: it has no $MeshFormat line, and does not start "
      "with *, MFEM, # vtk or <");
}

}  // namespace tenon::detail
