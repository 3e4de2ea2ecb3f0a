// Tells a mesh file's format from its content.
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

#ifndef TENON_READ_VTU
MeshData parse_vtu(std::string_view /*bytes*/, const std::string& source) {
  fail(source, ": this build of Tenon does not read VTU; configure it with -DTENON_READ_VTU=ON");
}
#endif

#ifndef TENON_READ_EXODUS
MeshData parse_exodus(std::string_view /*bytes*/, const std::string& source) {
  fail(source,
       ": this build of Tenon does not read Exodus; configure it with -DTENON_WITH_EXODUS=ON");
}
#endif

MeshData parse_mesh(std::string_view bytes, const std::string& source, const ReadFile& read) {
  using namespace std::string_view_literals;
  if (is_netcdf(bytes)) return parse_exodus(bytes, source);
  Scanner in(bytes, source);
  if (in.at_end()) fail(source, ": the file is empty");
  while (!in.at_end()) {
    const std::string_view line = in.line("a line");
    const auto starts = [&](std::string_view start) { return starts_ignoring_case(line, start); };
    if (starts("# vtk")) return parse_legacy_vtk(bytes, source);
    if (starts("#")) continue;
    if (starts("*") || starts("<*")) break;
    if (starts("<")) return parse_vtu(bytes, source);
    if (starts("MFEM")) return parse_mfem(bytes, source);
    if (starts("MeshVersionFormatted")) return parse_medit(bytes, source);
    if ((starts("$") && !starts("$*")) || in.skip_past_line("$MeshFormat"))
      return parse_gmsh(bytes, source);
  }
  if (is_abaqus(bytes)) return parse_abaqus(bytes, source, read);
  if (bytes.starts_with("\1\0\0\0"sv) && source.ends_with(".meshb"))
    fail(source, ": Medit's binary format is not supported; save the mesh as ASCII");
  fail(source,
       ": not a Gmsh, Abaqus, Exodus, MFEM, Medit, VTK or VTU mesh: it has no $MeshFormat or *NODE "
       "line, is no netCDF file, and does not start with MFEM, MeshVersionFormatted, # vtk or <");
}

}  // namespace tenon::detail
