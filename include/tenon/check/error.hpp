// The one exception that Tenon throws, and how its messages are put together.
#pragma once

#include <sstream>
#include <stdexcept>

namespace tenon {
namespace detail {

/// The parts, streamed one after another.
template <class... Parts>
std::string concatenate(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

}  // namespace detail

/// What Tenon throws for bad input. The message names the cause and the place.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;

  /// The message is the parts, streamed one after another.
  template <class First, class Second, class... More>
  Error(const First& first, const Second& second, const More&... more)
      : std::runtime_error(detail::concatenate(first, second, more...)) {}
};

namespace detail {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Error(concatenate(parts...));
}

}  // namespace detail
}  // namespace tenon
