// VTK's legacy format, for unstructured grids, as text or in binary.
#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>

#include "vtk_grid.hpp"

namespace tenon::detail {
namespace {

class LegacyVtkParser {
 public:
  LegacyVtkParser(std::string_view bytes, const std::string& source) : in_(bytes, source) {}

  VtkGrid parse() && {
    read_header();
    while (!in_.at_end()) read_section(in_.word("a section"));
    if (grid_.types.empty()) in_.fail("the file ends with no CELL_TYPES; is it cut short?");
    return std::move(grid_);
  }

 private:
  std::int64_t count(std::string_view items) {
    return in_.plausible(in_.integer("a count"), items);
  }

  void read_header() {
    in_.line("a header");
    // The title may be blank, or be any text.
    for (int lines = 0;; ++lines) {
      const std::string_view line = in_.line("ASCII or BINARY");
      is_binary_ = same_ignoring_case(line, "BINARY");
      if ((is_binary_ || same_ignoring_case(line, "ASCII")) && in_.take("DATASET")) break;
      if (lines > 0)
        in_.fail("expected ASCII or BINARY and then DATASET, but found ", excerpt(line));
    }
    const std::string_view kind = in_.word("a kind of dataset");
    if (!same_ignoring_case(kind, "UNSTRUCTURED_GRID"))
      in_.fail("the dataset ", excerpt(kind), " is not supported; save it as an UNSTRUCTURED_GRID");
    if (is_binary_) in_.count_bytes();
  }

  void read_section(std::string_view keyword) {
    const auto is = [&](std::string_view known) { return same_ignoring_case(keyword, known); };
    if (is("POINTS")) {
      const std::int64_t points = count("points");
      grid_.points = read_array(points, 3, in_.word("a type"));
    } else if (is("CELLS")) {
      read_cells();
    } else if (is("CELL_TYPES")) {
      grid_.types = read_array(count("cell types"), 1, "int");
    } else if (is("CELL_DATA") || is("POINT_DATA")) {
      is_cell_data_ = is("CELL_DATA");
      tuples_ = in_.integer("a count");
    } else if (is("FIELD")) {
      read_field();
    } else {
      read_attribute(keyword);
    }
  }

  void read_cells() {
    const std::int64_t cells = count("cells");
    const std::int64_t size = count("entries of cells");
    grid_.is_old = !in_.take("OFFSETS");
    if (!grid_.is_old) {
      grid_.ends = read_array(cells, 1, in_.word("a type"));
      if (!grid_.ends.empty()) grid_.ends.erase(grid_.ends.begin());
      if (!in_.take("CONNECTIVITY")) in_.fail("expected CONNECTIVITY after the offsets");
      grid_.connectivity = read_array(size, 1, in_.word("a type"));
      return;
    }
    // Each cell has its count, and then its nodes.
    const std::vector<double> all = read_array(size, 1, "int");
    grid_.connectivity.clear();
    grid_.ends.clear();
    for (auto next = all.begin(); next != all.end();) {
      const double nodes = *next++;
      if (!(nodes >= 0 && nodes <= static_cast<double>(all.end() - next)))
        in_.fail("cell ", grid_.ends.size(), " claims ", nodes,
                 " nodes, which CELLS does not hold");
      const auto end = next + static_cast<std::ptrdiff_t>(nodes);
      grid_.connectivity.insert(grid_.connectivity.end(), next, end);
      grid_.ends.push_back(static_cast<double>(grid_.connectivity.size()));
      next = end;
    }
    if (std::ssize(grid_.ends) != cells)
      in_.fail("CELLS claims ", cells, " cells, but holds ", grid_.ends.size());
  }

  void read_attribute(std::string_view keyword) {
    const auto is = [&](std::string_view known) { return same_ignoring_case(keyword, known); };
    const int width = is("VECTORS") || is("NORMALS")                               ? 3
                      : is("TENSORS")                                              ? 9
                      : is("TENSORS6")                                             ? 6
                      : is("GLOBAL_IDS") || is("PEDIGREE_IDS") || is("EDGE_FLAGS") ? 1
                                                                                   : 0;
    const std::string_view colour = is_binary_ ? "unsigned_char" : "float";
    if (width == 0 && !is("SCALARS") && !is("TEXTURE_COORDINATES") && !is("COLOR_SCALARS") &&
        !is("LOOKUP_TABLE"))
      in_.fail("expected a section such as POINTS, but found ", excerpt(keyword),
               "; is a count too low?");
    const std::string_view name = in_.word("a name");
    if (is("SCALARS")) {
      const std::string_view type = in_.word("a type");
      const std::string_view rest = in_.rest_of_line();
      const std::int64_t components = rest.empty() ? 1 : in_.integer(rest, "a count of components");
      if (!in_.take("LOOKUP_TABLE")) in_.fail("expected LOOKUP_TABLE after SCALARS");
      in_.word("a table's name");
      keep(name, read_array(tuples_, components, type));
    } else if (is("LOOKUP_TABLE")) {
      read_array(count("colours"), 4, colour);
    } else {
      const std::int64_t components = width > 0 ? width : count("components");
      read_array(tuples_, components, is("COLOR_SCALARS") ? colour : in_.word("a type"));
    }
  }

  void read_field() {
    in_.word("a name");
    for (std::int64_t left = count("arrays"); left > 0; --left) {
      const std::string_view name = in_.word("an array's name");
      if (same_ignoring_case(name, "NULL_ARRAY")) continue;
      const std::int64_t components = count("components");
      const std::int64_t tuples = count("tuples");
      keep(name, read_array(tuples, components, in_.word("a type")));
    }
  }

  void keep(std::string_view name, std::vector<double> values) {
    if (!is_cell_data_ || !grid_.group_array.empty() || values.empty() || !is_group_array(name))
      return;
    grid_.group_array = name;
    grid_.groups = std::move(values);
  }

  /// Strings are skipped.
  std::vector<double> read_array(std::int64_t tuples, std::int64_t components,
                                 std::string_view type_name) {
    in_.plausible(tuples, "tuples");
    if (components < 0 ||
        (tuples > 0 && static_cast<std::size_t>(components) > in_.bytes_left() / tuples))
      in_.fail("the file claims ", tuples, " tuples of ", components, ", but has only ",
               in_.bytes_left(), " bytes left; is it cut short?");
    const std::int64_t size = tuples * components;
    const auto type = find_number_type(type_name);
    std::vector<double> values;
    if (same_ignoring_case(type_name, "string")) {
      skip_strings(size);
    } else if (!type) {
      in_.fail("arrays of the type ", excerpt(type_name), " are not supported");
    } else if (is_binary_) {
      in_.rest_of_line();
      values = decode_numbers(in_.raw_bytes(size * type->bytes, "an array"), *type, true);
    } else {
      for (std::int64_t k = 0; k < size; ++k) values.push_back(in_.real("a number"));
    }
    if (in_.take("METADATA")) skip_metadata(components);
    return values;
  }

  void skip_strings(std::int64_t size) {
    for (in_.rest_of_line(); size > 0; --size) {
      if (!is_binary_) {
        in_.rest_of_line();
        continue;
      }
      // The top two bits say how many bytes the length has.
      const auto first = in_.raw<std::uint8_t>("a string");
      std::size_t length = first & 63U;
      for (int k = 1; k < 8 >> (first >> 6); ++k)
        length = length << 8 | in_.raw<std::uint8_t>("a string");
      in_.raw_bytes(length, "a string");
    }
  }

  void skip_metadata(std::int64_t components) {
    // A component with no name has a blank line.
    if (in_.take("COMPONENT_NAMES")) {
      for (in_.rest_of_line(); components > 0 && in_.bytes_left() > 0; --components)
        in_.rest_of_line();
    }
    if (!in_.take("INFORMATION")) return;
    for (std::int64_t left = 2 * count("keys"); left > 0; --left) in_.line("a key's name or data");
  }

  Scanner in_;
  VtkGrid grid_;
  bool is_binary_ = false;
  bool is_cell_data_ = false;
  std::int64_t tuples_ = 0;
};

}  // namespace

MeshData parse_legacy_vtk(std::string_view bytes, const std::string& source) {
  return mesh_of(LegacyVtkParser(bytes, source).parse(), source);
}

}  // namespace tenon::detail
