#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tenon/check/error.hpp>

namespace tenon::detail {

/// Reads words and numbers from the bytes of a file, and knows where it is when it fails.
/// Each `what` completes the sentence "expected ...".
class Scanner {
 public:
  Scanner(std::string_view bytes, std::string source);

  /// Whether only white space is left.
  bool at_end();
  std::size_t bytes_left() const { return bytes_.size() - next_; }

  std::string_view word(std::string_view what);
  std::int64_t integer(std::string_view what);
  double real(std::string_view what);

  /// What is left of this line, without blanks at its ends. Moves to the next line.
  std::string_view rest_of_line();
  /// Moves past the next line that holds `text` alone, in any letter case. False if there is none.
  bool skip_past_line(std::string_view text);

  /// Between these two calls, words must come from one line, and use it up.
  void begin_line();
  void end_line(std::string_view what);

  /// A value in this machine's binary form.
  template <class T>
  T raw(std::string_view what) {
    mark_ = next_;
    if (bytes_left() < sizeof(T)) fail_at_end(what);
    T value{};
    std::memcpy(&value, bytes_.data() + next_, sizeof(T));
    next_ += sizeof(T);
    return value;
  }

  /// From now on, places are bytes and not lines.
  void count_bytes() { counts_bytes_ = true; }

  /// Throws an Error at the last thing read.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    detail::fail(place(), ": ", parts...);
  }

 private:
  std::string place() const;
  [[noreturn]] void fail_at_end(std::string_view what) const;
  template <class Number>
  Number number(std::string_view what);

  std::string_view bytes_;
  std::string source_;
  std::size_t next_ = 0;
  std::size_t mark_ = 0;
  bool in_line_ = false;
  bool counts_bytes_ = false;
};

bool same_ignoring_case(std::string_view a, std::string_view b);

/// The start of a word from a file, in quotes, with '?' for what is not printable ASCII.
std::string excerpt(std::string_view word);

}  // namespace tenon::detail
