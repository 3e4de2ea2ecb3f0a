// Writes a VTU file's tags with its arrays appended as raw bytes, and the index of parallel pieces.
#include "vtu_writer.hpp"

#include <bit>
#include <tenon/check/error.hpp>

namespace tenon::detail {
namespace {

void open_vtk_file(std::ostream& out, const char* type) {
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"" << type
      << R"(" version="2.2" header_type="UInt64" byte_order=")"
      << (std::endian::native == std::endian::little ? "Little" : "Big") << "Endian\">\n";
}

}  // namespace

std::string escaped(const std::string& text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("&<>\"\t\n\r").find(c) != std::string_view::npos) {
      result += concatenate("&#", int{c}, ';');
    } else if (c >= 0 && c < ' ') {
      fail("write_vtu: the name '", text, "' has a control character, which XML cannot hold");
    } else {
      result += c;
    }
  }
  return result;
}

void VtuWriter::tag(const std::string& name) {
  is_in_tag_ = !name.starts_with('/');
  xml << '<' << name << ">\n";
  summary_ += is_in_tag_ ? "<P" + name + ">\n" : "</P" + name.substr(1) + ">\n";
}

void VtuWriter::add(const char* type, const std::string& name, int components,
                    std::string_view bytes) {
  const std::string start = concatenate("DataArray type=\"", type, "\" Name=\"", escaped(name),
                                        "\" NumberOfComponents=\"", components, '"');
  xml << '<' << start << R"( format="appended" offset=")" << raw_.size() << "\"/>\n";
  if (is_in_tag_) summary_ += "<P" + start + "/>\n";
  const std::uint64_t size = bytes.size();
  raw_.append(reinterpret_cast<const char*>(&size), sizeof size);
  raw_.append(bytes);
}

void VtuWriter::write(std::ostream& out) const {
  open_vtk_file(out, "UnstructuredGrid");
  out << "<UnstructuredGrid>\n"
      << xml.str() << "</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_" << raw_
      << "\n</AppendedData>\n</VTKFile>\n";
}

void VtuWriter::write_list(std::ostream& out, const std::filesystem::path& path, int pieces) const {
  open_vtk_file(out, "PUnstructuredGrid");
  out << "<PUnstructuredGrid GhostLevel=\"0\">\n" << summary_;
  for (int piece = 0; piece < pieces; ++piece)
    out << "<Piece Source=\"" << escaped(piece_path(path, piece).filename().string()) << "\"/>\n";
  out << "</PUnstructuredGrid>\n</VTKFile>\n";
}

}  // namespace tenon::detail
