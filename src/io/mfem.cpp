// The text of MFEM's mesh format, versions 1.0 to 1.3.
#include <algorithm>
#include <limits>
#include <tenon/io/detail/readers.hpp>

#include "mfem_mesh.hpp"

namespace tenon::detail {
namespace {

class MfemParser {
 public:
  MfemParser(std::string_view bytes, const std::string& source)
      : in_(bytes, source), source_(source), bytes_(bytes.size()) {
    in_.skip_comments();
  }

  MeshData parse() && {
    const std::string_view header = in_.line("a header");
    const auto is_version = [&](const char* minor) {
      return same_ignoring_case(header, std::string("MFEM mesh v1.") + minor);
    };
    if (!is_version("0") && !is_version("2") && !is_version("3")) {
      in_.fail(
          excerpt(header),
          " is not supported; Tenon reads 'MFEM mesh v1.0', v1.2 and v1.3, which are conforming "
          "and have no NURBS");
    }
    expect("dimension");
    dim_ = static_cast<int>(in_.integer_in("the dimension", 1, 3));
    expect("elements");
    read_elements(dim_, cells_);
    if (in_.take("attribute_sets")) read_sets(cells_);
    expect("boundary");
    read_elements(dim_ - 1, boundary_);
    if (in_.take("bdr_attribute_sets")) read_sets(boundary_);
    expect("vertices");
    const std::int64_t count = in_.plausible(in_.integer("a count"), "vertices");
    if (highest_vertex_.first >= count) {
      in_.seek(highest_vertex_.second);
      in_.fail("an element uses vertex ", highest_vertex_.first, ", but there are only ", count);
    }
    const bool is_field = in_.take("nodes");
    const bool by_axis = is_field && read_field_header();
    if (!is_field) axes_ = in_.integer_in("the number of axes", dim_, 3);
    MfemNodes nodes(cells_.elements, count, basis_, in_);
    nodes.place(read_field(static_cast<std::int64_t>(nodes.field_size()), by_axis));
    if (!in_.take("mfem_mesh_end") && !in_.take("mfem_serial_mesh_end") && !in_.at_end())
      in_.fail("expected the file to end, but found ", excerpt(in_.word("")),
               "; is the count of vertices too low?");
    return mesh_of_mfem(cells_, boundary_, nodes, source_, bytes_);
  }

 private:
  void expect(std::string_view keyword) {
    const std::string_view found = in_.word(keyword);
    if (!same_ignoring_case(found, keyword))
      in_.fail("expected '", keyword, "', but found ", excerpt(found));
  }

  int attribute() { return static_cast<int>(in_.integer_in("an attribute", 0, most_numbers)); }

  void read_elements(int dim, MfemSection& section) {
    using enum CellType;
    constexpr std::array types{point,       line,       triangle, quadrilateral,
                               tetrahedron, hexahedron, prism,    pyramid};
    for (auto left = in_.plausible(in_.integer("a count"), "elements"); left > 0; --left) {
      in_.begin_line();
      const int group = attribute();
      const CellType type = types[in_.integer_in("a geometry code", 0, std::ssize(types) - 1)];
      if (dimension(type) != dim)
        in_.fail("expected an element of dimension ", dim, ", but found a ", name(type));
      MfemElement& element = section.elements.emplace_back(MfemElement{type, group, {}});
      for (int v = 0; v < num_vertices(type); ++v) {
        const int vertex = element.vertices[v] =
            static_cast<int>(in_.integer_in("a vertex", 0, most_numbers));
        if (vertex > highest_vertex_.first) highest_vertex_ = {vertex, in_.position()};
      }
      in_.end_line("an element's vertices");
    }
  }

  void read_sets(MfemSection& section) {
    for (auto left = in_.plausible(in_.integer("a count"), "sets"); left > 0; --left) {
      const std::string_view line = in_.line("a set");
      const bool is_quoted = line.starts_with('"');
      const std::size_t end =
          is_quoted ? line.rfind('"') : std::min(line.find_first_of(" \t"), line.size());
      if (end == 0) in_.fail("the name ", excerpt(line), " has no closing quote");
      auto& [name, attributes] = section.sets.emplace_back();
      name = line.substr(0, end).substr(is_quoted ? 1 : 0);
      in_.seek(in_.position_of(line) + end + (is_quoted ? 1 : 0));
      for (auto k = in_.plausible(in_.integer("a count"), "attributes"); k > 0; --k)
        attributes.push_back(attribute());
    }
  }

  /// The header of coordinates that are stored as a field. Returns whether they are axis by axis.
  bool read_field_header() {
    expect("FiniteElementSpace");
    expect("FiniteElementCollection:");
    const std::string_view collection = in_.word("a collection");
    const auto basis = MfemBasis::named(collection, dim_);
    if (!basis) {
      in_.fail("nodes in ", excerpt(collection),
               " are not supported; Tenon reads H1 and L2 nodes in ", dim_, "D, of orders 1 to ",
               max_order);
    }
    basis_ = *basis;
    for (int e = 0; e < std::ssize(cells_.elements) && !basis_.is_plain(); ++e) {
      const MfemElement& cell = cells_.elements[e];
      if (!basis_.has(cell.type))
        in_.fail("a ", name(cell.type), " with nodes in ", excerpt(collection),
                 " is not supported");
      for (int v = 0; v < num_vertices(cell.type); ++v) {
        if (cell.corner_of(cell.vertices[v]) != v)
          in_.fail("element ", e, " uses vertex ", cell.vertices[v], " twice");
      }
    }
    expect("VDim:");
    axes_ = in_.integer_in("the number of axes", dim_, 3);
    expect("Ordering:");
    return in_.integer_in("the ordering", 0, 1) == 0;
  }

  std::vector<Position> read_field(std::int64_t count, bool by_axis) {
    std::vector<Position> field;
    for (std::int64_t k = 0; k < count * axes_; ++k) {
      const std::int64_t node = by_axis ? k % count : k / axes_;
      const double value = in_.coordinate(in_.real("a coordinate"), node);
      if (node == std::ssize(field)) field.emplace_back();
      field[node][by_axis ? k / count : k % axes_] = value;
    }
    return field;
  }

  /// It leaves room for the sets' numbers.
  static constexpr int most_numbers = std::numeric_limits<int>::max() - MeshBuilder::max_groups - 1;

  Scanner in_;
  std::string source_;
  std::size_t bytes_;
  int dim_ = 0;
  std::int64_t axes_ = 0;
  MfemBasis basis_;
  MfemSection cells_;
  MfemSection boundary_;
  /// And where it stands.
  std::pair<int, std::size_t> highest_vertex_{-1, 0};
};

}  // namespace

MeshData parse_mfem(std::string_view bytes, const std::string& source) {
  return MfemParser(bytes, source).parse();
}

}  // namespace tenon::detail
