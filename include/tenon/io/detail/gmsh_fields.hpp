// Reads a Gmsh file's format header, and then its numbers, in ASCII and binary alike.
#pragma once

#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

/// The numbers of a Gmsh file, as text or in binary, whichever its header says.
class GmshFields {
 public:
  GmshFields(std::string_view bytes, const std::string& source) : text(bytes, source) {}

  /// For the parts that are text in every file.
  Scanner text;

  /// Reads the body of $MeshFormat.
  void read_format() {
    const std::string_view version = text.word("a version");
    version_4_ = version == "4.1";
    if (!version_4_ && version != "2" && version != "2.0" && version != "2.1" && version != "2.2") {
      text.fail("Gmsh format ", excerpt(version == "4" ? "4.0" : version),
                " is not supported; save the mesh in version 4.1 or 2.2");
    }
    const auto file_type = text.integer("the file type");
    if (file_type != 0 && file_type != 1)
      text.fail("the file type is ", file_type, "; it must be 0 (ASCII) or 1 (binary)");
    const auto data_size = text.integer("the data size");
    binary_ = file_type == 1;
    wide_sizes_ = version_4_ && data_size == 8;
    if (!binary_) return;
    if (data_size != 8 && !(version_4_ && data_size == 4))
      text.fail("a data size of ", data_size, " is not supported");
    text.rest_of_line();
    text.count_bytes();
    if (integer("the number 1") != 1)
      text.fail(
          "the file is damaged, or has another byte order than this machine; save it as ASCII");
  }

  bool is_version_4() const { return version_4_; }
  bool is_binary() const { return binary_; }

  std::int64_t integer(std::string_view what) {
    return binary_ ? text.raw<std::int32_t>(what) : text.integer(what);
  }

  /// A `size_t` in version 4, and an `int` before.
  std::int64_t size(std::string_view what) {
    return binary_ && wide_sizes_ ? text.raw<std::int64_t>(what) : integer(what);
  }

  double real(std::string_view what) { return binary_ ? text.raw<double>(what) : text.real(what); }

  /// How many `items` follow. It is refused if the file is too short to hold them.
  std::int64_t count(std::string_view items) { return text.plausible(size("a count"), items); }

  /// A count that is text, on a line of its own, in every file.
  std::int64_t text_count(std::string_view items) {
    text.begin_line();
    const auto claimed = text.plausible(text.integer("a count"), items);
    text.end_line("a count");
    text.rest_of_line();
    return claimed;
  }

  void skip_integers(std::int64_t count, std::string_view what) {
    for (; count > 0; --count) integer(what);
  }

  void skip_reals(int count, std::string_view what) {
    // As text they are not parsed: Gmsh rounds the bounds of an empty entity to beyond a double.
    for (; count > 0; --count) binary_ ? void(real(what)) : void(text.word(what));
  }

  /// In text, a node or an element is one line.
  void begin_record() {
    if (!binary_) text.begin_line();
  }
  void end_record(std::string_view what) {
    if (!binary_) text.end_line(what);
  }

 private:
  bool version_4_ = false;
  bool binary_ = false;
  bool wide_sizes_ = false;
};

}  // namespace tenon::detail
