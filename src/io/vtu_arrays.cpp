// Parses a VTU file's XML and decodes its data arrays, checking each size that the file claims.
#include "vtu_arrays.hpp"

#include <zlib.h>

#include <algorithm>
#include <tenon/io/detail/scanner.hpp>
#include <tenon/io/detail/shortest.hpp>
#include <utility>

namespace tenon::detail {
namespace {

/// zlib cannot shrink anything by more than this.
constexpr double most_compression = 1032;

/// Takes bytes from the front of an array's data. In base64, padding may come between its parts.
class ByteStream {
 public:
  ByteStream(std::string_view stored, bool is_base64) : rest_(stored), is_base64_(is_base64) {}

  /// Nothing if the data end first.
  std::optional<std::string> take(double count) {
    if (count > static_cast<double>(rest_.size())) return std::nullopt;
    const auto size = static_cast<std::size_t>(count);
    if (!is_base64_) return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
    std::string out;
    for (out.reserve(size); out.size() < size && !rest_.empty(); rest_.remove_prefix(1)) {
      const char c = rest_.front();
      const int digit = c >= 'A' && c <= 'Z'   ? c - 'A'
                        : c >= 'a' && c <= 'z' ? c - 'a' + 26
                        : c >= '0' && c <= '9' ? c - '0' + 52
                        : c == '+'             ? 62
                        : c == '/'             ? 63
                                               : -1;
      if (c == '=') held_ = 0;
      if (digit < 0) continue;
      bits_ = bits_ << 6 | static_cast<unsigned>(digit);
      held_ += 6;
      if (held_ < 8) continue;
      held_ -= 8;
      out += static_cast<char>(bits_ >> held_);
    }
    return out.size() == size ? std::optional(std::move(out)) : std::nullopt;
  }

 private:
  std::string_view rest_;
  bool is_base64_;
  unsigned bits_ = 0;
  int held_ = 0;
};

}  // namespace

std::vector<pugi::xml_node> children_named(const pugi::xml_node& parent, std::string_view name) {
  std::vector<pugi::xml_node> all;
  for (const pugi::xml_node& child : parent.children()) {
    if (same_ignoring_case(child.name(), name)) all.push_back(child);
  }
  return all;
}

std::string_view attribute_of(const pugi::xml_node& node, std::string_view name) {
  for (const pugi::xml_attribute& attribute : node.attributes()) {
    if (same_ignoring_case(attribute.name(), name)) return trimmed(attribute.value());
  }
  return {};
}

VtuFile::VtuFile(std::string_view bytes, std::string source) : source_(std::move(source)) {
  // Raw data are not XML, so the parser gets what is before and after them.
  const std::size_t begin = bytes.find('_', bytes.find("<AppendedData"));
  const std::size_t end = bytes.rfind("</AppendedData");
  xml_ = bytes.substr(0, begin);
  if (begin != std::string_view::npos) {
    if (end == std::string_view::npos || end < begin)
      detail::fail(place(std::ssize(xml_)),
                   ": the appended data have no end; is the file cut short?");
    appended_ = bytes.substr(begin + 1, end - begin - 1);
    xml_ += bytes.substr(end);
  }
  const pugi::xml_parse_result result =
      document_.load_buffer(xml_.data(), xml_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result)
    detail::fail(place(result.offset), ": the XML is damaged or cut short: ", result.description());
}

std::string VtuFile::place(std::ptrdiff_t offset) const {
  Scanner text(xml_, source_);
  text.seek(std::clamp<std::ptrdiff_t>(offset, 0, std::ssize(xml_)));
  return text.place();
}

std::string VtuFile::binary(const pugi::xml_node& array, std::string_view stored, bool is_base64,
                            double most) const {
  const std::string subject = "the array " + excerpt(attribute_of(array, "Name"));
  const NumberType header{
      NumberType::unsigned_integer,
      same_ignoring_case(attribute_of(root(), "header_type"), "UInt64") ? 8U : 4U};
  const bool is_big_endian = same_ignoring_case(attribute_of(root(), "byte_order"), "BigEndian");
  ByteStream stream(stored, is_base64);
  const auto take = [&](double count) {
    auto bytes = stream.take(count);
    if (!bytes)
      fail(array, subject, " claims ", count,
           " bytes, which the file does not hold; is it cut short?");
    return std::move(*bytes);
  };
  const auto sizes = [&](double count) {
    return decode_numbers(take(count * static_cast<double>(header.bytes)), header, is_big_endian);
  };
  const std::string_view compressor = attribute_of(root(), "compressor");
  if (compressor.empty()) return take(sizes(1)[0]);
  if (!same_ignoring_case(compressor, "vtkZLibDataCompressor"))
    fail(root(), "the compressor ", excerpt(compressor),
         " is not supported; save the file with zlib, or with none");
  // The count of blocks, the size of each, and that of the last if it is less.
  const std::vector<double> shape = sizes(3);
  const std::vector<double> blocks = sizes(shape[0]);
  std::string out;
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const std::string packed = take(blocks[b]);
    const double claimed = b + 1 == blocks.size() && shape[2] > 0 ? shape[2] : shape[1];
    if (claimed > most_compression * blocks[b] || static_cast<double>(out.size()) + claimed > most)
      fail(array, subject, " claims a block of ", claimed,
           " bytes, which is more than it can hold");
    const std::size_t first = out.size();
    auto size = static_cast<uLongf>(claimed);
    out.resize(first + size);
    if (uncompress(reinterpret_cast<Bytef*>(out.data() + first), &size,
                   reinterpret_cast<const Bytef*>(packed.data()), packed.size()) != Z_OK ||
        first + size != out.size())
      fail(array, subject, " is damaged: zlib cannot unpack it");
  }
  return out;
}

std::vector<double> VtuFile::numbers(const pugi::xml_node& array,
                                     std::optional<double> size) const {
  const std::string_view format = attribute_of(array, "format");
  const auto type = find_number_type(size ? attribute_of(array, "type") : "Int8");
  if (!type)
    fail(array, "arrays of the type ", excerpt(attribute_of(array, "type")), " are not supported");
  std::vector<double> values;
  std::string_view stored = array.text().get();
  if (same_ignoring_case(format, "ascii")) {
    Scanner text(stored, source_ + ", in the array " + excerpt(attribute_of(array, "Name")) +
                             " at its line");
    while (!text.at_end()) values.push_back(text.real("a number"));
  } else {
    bool is_base64 = true;
    if (same_ignoring_case(format, "appended")) {
      const Scanner text("",
                         source_ + ", in the offset of " + excerpt(attribute_of(array, "Name")));
      const auto offset =
          static_cast<std::size_t>(text.integer(attribute_of(array, "offset"), "a number"));
      if (offset >= appended_.size())
        fail(array, "an array starts past the end of the appended data; is the file cut short?");
      stored = appended_.substr(offset);
      const auto holders = children_named(root(), "AppendedData");
      is_base64 =
          holders.empty() || !same_ignoring_case(attribute_of(holders[0], "encoding"), "raw");
    } else if (!same_ignoring_case(format, "binary")) {
      fail(array, "the format ", excerpt(format), " is not ascii, binary or appended");
    }
    constexpr double most_text = 1 << 24;
    values =
        decode_numbers(binary(array, stored, is_base64,
                              size.value_or(most_text) * static_cast<double>(type->bytes)),
                       *type, same_ignoring_case(attribute_of(root(), "byte_order"), "BigEndian"));
  }
  if (size && static_cast<double>(values.size()) != *size)
    fail(array, "the array ", excerpt(attribute_of(array, "Name")), " has ", values.size(),
         " values, but the file claims ", shortest(*size));
  return values;
}

}  // namespace tenon::detail
