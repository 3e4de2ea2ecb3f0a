// The arrays of a VTU file: as text, in base64 or raw, and compressed or not.
#pragma once

#include <pugixml.hpp>
#include <tenon/check/error.hpp>

#include "vtk_grid.hpp"

namespace tenon::detail {

/// Both take names in any letter case.
std::vector<pugi::xml_node> children_named(const pugi::xml_node& parent, std::string_view name);
std::string_view attribute_of(const pugi::xml_node& node, std::string_view name);

class VtuFile {
 public:
  VtuFile(std::string_view bytes, std::string source);

  /// <VTKFile>
  pugi::xml_node root() const { return document_.document_element(); }

  /// The numbers of an array, which is refused unless it has `size` of them. Without `size` it
  /// holds strings, and they are its bytes.
  std::vector<double> numbers(const pugi::xml_node& array, std::optional<double> size) const;

  /// Throws an Error at a node's line.
  template <class... Parts>
  [[noreturn]] void fail(const pugi::xml_node& node, const Parts&... parts) const {
    detail::fail(place(node.offset_debug()), ": ", parts...);
  }

 private:
  std::string place(std::ptrdiff_t offset) const;
  /// Refuses an array that would have more than `most` bytes.
  std::string binary(const pugi::xml_node& array, std::string_view stored, bool is_base64,
                     double most) const;

  std::string source_;
  std::string xml_;
  std::string_view appended_;
  pugi::xml_document document_;
};

}  // namespace tenon::detail
