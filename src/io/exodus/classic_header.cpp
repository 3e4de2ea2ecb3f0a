// Walks the lists of dimensions, attributes and variables of netCDF's versions 1, 2 and 5.
#include "classic_header.hpp"

#include <netcdf.h>

#include <array>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {
namespace {

class ClassicHeader {
 public:
  ClassicHeader(std::string_view bytes, const std::string& source)
      : in_(bytes, source), size_(bytes.size()) {
    in_.count_bytes();
    version_ = in_.raw_bytes(4, "a version").back();
  }

  void check() {
    number(count_bytes());  // The steps.
    for (auto left = list("dimensions"); left > 0; --left) {
      skip_name();
      lengths_.push_back(number(count_bytes()));
    }
    skip_attributes();
    for (auto left = list("variables"); left > 0; --left) check_variable();
  }

 private:
  int count_bytes() const { return version_ == 5 ? 8 : 4; }

  std::uint64_t number(int bytes) {
    std::uint64_t value = 0;
    for (const unsigned char byte : in_.raw_bytes(bytes, "a number")) value = value << 8 | byte;
    return value;
  }

  std::uint64_t up_to(std::uint64_t most, std::string_view what, int bytes) {
    const std::uint64_t value = number(bytes);
    if (value > most)
      in_.fail(what, " is ", value, ", which cannot be; is the file damaged or cut short?");
    return value;
  }

  std::uint64_t list(std::string_view items) {
    number(4);  // Its tag.
    return up_to(in_.bytes_left(), concatenate("the count of ", items), count_bytes());
  }

  void skip_padded(std::uint64_t bytes) {
    in_.raw_bytes((bytes + 3) / 4 * 4, "more of the header");
  }
  void skip_name() { skip_padded(up_to(NC_MAX_NAME, "the length of a name", count_bytes())); }

  std::uint64_t bytes_of_type() {
    constexpr std::array sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = up_to(version_ == 5 ? NC_UINT64 : NC_DOUBLE, "a type", 4);
    if (type == 0) in_.fail("a type is 0; is the file damaged?");
    return sizes[type - 1];
  }

  void skip_attributes() {
    for (auto left = list("attributes"); left > 0; --left) {
      skip_name();
      const std::uint64_t bytes = bytes_of_type();
      skip_padded(bytes * up_to(in_.bytes_left(), "the length of an attribute", count_bytes()));
    }
  }

  void check_variable() {
    skip_name();
    double values = 1;
    bool has_steps = false;
    for (auto left = up_to(NC_MAX_VAR_DIMS, "a rank", count_bytes()); left > 0; --left) {
      const std::uint64_t dimension = number(count_bytes());
      if (dimension >= lengths_.size())
        in_.fail("there is no dimension ", dimension, "; is the file damaged?");
      has_steps = has_steps || lengths_[dimension] == 0;
      values *= static_cast<double>(std::max<std::uint64_t>(lengths_[dimension], 1));
    }
    skip_attributes();
    const double bytes = values * static_cast<double>(bytes_of_type());
    number(count_bytes());  // The same size, unless it is too large.
    const double end = bytes + static_cast<double>(number(version_ == 1 ? 4 : 8));
    // Results are not read, and a file that is still being written may lack some.
    if (end > (has_steps ? 1e15 : static_cast<double>(size_)))
      in_.fail("a variable ends at byte ", end, ", but the file has only ", size_,
               "; is it cut short?");
  }

  Scanner in_;
  std::size_t size_;
  char version_ = 0;
  std::vector<std::uint64_t> lengths_;
};

}  // namespace

void check_classic_header(std::string_view bytes, const std::string& source) {
  ClassicHeader(bytes, source).check();
}

}  // namespace tenon::detail
