// The tokeniser of all text formats.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tenon/check/error.hpp>
#include <vector>

namespace tenon::detail {

/// Reads words and numbers from the bytes of a file, and knows where it is when it fails.
/// Each `what` completes the sentence "expected ...".
class Scanner {
 public:
  /// Where a stretch of the bytes comes from, if they were put together from several files.
  struct Origin {
    std::size_t position = 0;
    std::string source;
    std::ptrdiff_t first_line = 1;
    /// It may be from any file at all, so no message repeats it.
    bool is_foreign = false;
  };

  Scanner(std::string_view bytes, std::string source)
      : Scanner(bytes, {Origin{0, std::move(source)}}) {}
  /// The origins ascend, from the position 0.
  Scanner(std::string_view bytes, std::vector<Origin> origins);

  /// Whether only white space is left.
  bool at_end();
  std::size_t bytes_left() const { return bytes_.size() - next_; }

  std::string_view word(std::string_view what);
  /// Moves past the next word only if it is `keyword`, in any letter case.
  bool take(std::string_view keyword);
  std::int64_t integer(std::string_view what);
  std::int64_t integer_in(std::string_view what, std::int64_t least, std::int64_t most);
  double real(std::string_view what);

  /// The same for a part of the last line that was read.
  std::int64_t integer(std::string_view text, std::string_view what) const;
  double real(std::string_view text, std::string_view what) const;
  /// Refuses a real that is not finite.
  double coordinate(double value, std::int64_t node) const;
  /// Refuses a count of `items` that the rest of the file is too short to hold.
  std::int64_t plausible(std::int64_t claimed, std::string_view items) const;

  /// The next line that is not blank, without blanks at its ends.
  std::string_view line(std::string_view what);
  /// What is left of this line, without blanks at its ends. Moves to the next line.
  std::string_view rest_of_line();
  /// Moves past the next line that holds `text` alone, in any letter case. False if there is none.
  bool skip_past_line(std::string_view text);

  /// Between these two calls, words must come from one line, and use it up.
  void begin_line();
  void end_line(std::string_view what);

  std::string_view raw_bytes(std::size_t count, std::string_view what);
  /// A value in this machine's binary form.
  template <class T>
  T raw(std::string_view what) {
    T value{};
    std::memcpy(&value, raw_bytes(sizeof(T), what).data(), sizeof(T));
    return value;
  }

  std::size_t position() const { return next_; }
  /// Where the last thing that was read starts.
  std::size_t mark() const { return mark_; }
  std::size_t position_of(std::string_view part) const { return part.data() - bytes_.data(); }
  void seek(std::size_t to) { next_ = mark_ = to; }

  /// From now on, a word that starts with '#' is white space to the end of its line.
  void skip_comments() { has_comments_ = true; }
  /// From now on, places are bytes and not lines.
  void count_bytes() { counts_bytes_ = true; }

  /// Throws an Error at the last thing read.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    if (is_foreign())
      detail::fail(place(), ": this is no data for the keyword before it; is the file a deck?");
    detail::fail(place(), ": ", parts...);
  }

  /// "file:line"
  std::string place() const;
  bool is_foreign() const { return origin().is_foreign; }

 private:
  const Origin& origin() const;
  [[noreturn]] void fail_at_end(std::string_view what) const;
  template <class Number>
  Number number(std::string_view text, std::string_view what) const;

  std::string_view bytes_;
  std::vector<Origin> origins_;
  std::size_t next_ = 0;
  std::size_t mark_ = 0;
  bool in_line_ = false;
  bool counts_bytes_ = false;
  bool has_comments_ = false;
};

/// Whichever way the lines end.
std::ptrdiff_t line_breaks(std::string_view text);
std::string_view trimmed(std::string_view text);
bool same_ignoring_case(std::string_view a, std::string_view b);
bool starts_ignoring_case(std::string_view text, std::string_view start);

/// The start of a word from a file, in quotes, with '?' for what is not printable ASCII.
std::string excerpt(std::string_view word);

}  // namespace tenon::detail
