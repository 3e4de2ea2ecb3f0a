// Reads words, numbers and lines from a mesh file, and gives each error its line or byte.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_space(char c) { return is_blank(c) || is_line_end(c); }

}  // namespace

std::ptrdiff_t line_breaks(std::string_view text) {
  return std::max(std::count(text.begin(), text.end(), '\n'),
                  std::count(text.begin(), text.end(), '\r'));
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  });
}

bool starts_ignoring_case(std::string_view text, std::string_view start) {
  return same_ignoring_case(text.substr(0, start.size()), start);
}

std::string excerpt(std::string_view word) {
  constexpr std::size_t most = 40;
  std::string text(word.substr(0, most));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + text + (word.size() > most ? "...'" : "'");
}

Scanner::Scanner(std::string_view bytes, std::vector<Origin> origins)
    : bytes_(bytes), origins_(std::move(origins)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
}

bool Scanner::at_end() {
  for (bool in_comment = false; next_ < bytes_.size(); ++next_) {
    const char c = bytes_[next_];
    in_comment = has_comments_ && (c == '#' || (in_comment && !is_line_end(c)));
    if (!in_comment && !(in_line_ ? is_blank(c) : is_space(c))) break;
  }
  return next_ == bytes_.size();
}

std::string_view Scanner::word(std::string_view what) {
  if (at_end()) fail_at_end(what);
  mark_ = next_;
  while (next_ < bytes_.size() && !is_space(bytes_[next_])) ++next_;
  if (next_ == mark_) fail("expected ", what, ", but the line ends");
  return bytes_.substr(mark_, next_ - mark_);
}

bool Scanner::take(std::string_view keyword) {
  const std::size_t before = next_;
  if (!at_end() && same_ignoring_case(word(keyword), keyword)) return true;
  next_ = before;
  return false;
}

template <class Number>
Number Scanner::number(std::string_view text, std::string_view what) const {
  const char* const end = text.data() + text.size();
  Number value{};
  const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end)
    fail("expected ", what, ", but found ", excerpt(text));
  return value;
}

std::int64_t Scanner::integer(std::string_view what) { return integer(word(what), what); }

std::int64_t Scanner::integer_in(std::string_view what, std::int64_t least, std::int64_t most) {
  const std::int64_t value = integer(what);
  if (value < least || value > most)
    fail(what, " is ", value, "; it must be from ", least, " to ", most);
  return value;
}

double Scanner::real(std::string_view what) { return real(word(what), what); }

std::int64_t Scanner::integer(std::string_view text, std::string_view what) const {
  return number<std::int64_t>(text, what);
}

double Scanner::real(std::string_view text, std::string_view what) const {
  return number<double>(text, what);
}

double Scanner::coordinate(double value, std::int64_t node) const {
  if (!std::isfinite(value)) fail("node ", node, " has the coordinate ", value);
  return value;
}

std::int64_t Scanner::plausible(std::int64_t claimed, std::string_view items) const {
  if (claimed < 0 || static_cast<std::size_t>(claimed) > bytes_left()) {
    fail("the file claims ", claimed, " ", items, ", but has only ", bytes_left(),
         " bytes left; is it cut short?");
  }
  return claimed;
}

std::string_view Scanner::raw_bytes(std::size_t count, std::string_view what) {
  mark_ = next_;
  if (bytes_left() < count) fail_at_end(what);
  next_ += count;
  return bytes_.substr(mark_, count);
}

std::string_view Scanner::line(std::string_view what) {
  if (at_end()) fail_at_end(what);
  mark_ = next_;
  return rest_of_line();
}

std::string_view Scanner::rest_of_line() {
  const std::size_t begin = next_;
  while (next_ < bytes_.size() && !is_line_end(bytes_[next_])) ++next_;
  const std::string_view text = bytes_.substr(begin, next_ - begin);
  if (bytes_.substr(next_).starts_with("\r\n")) ++next_;
  if (next_ < bytes_.size()) ++next_;
  return trimmed(text);
}

bool Scanner::skip_past_line(std::string_view text) {
  while (bytes_left() > 0) {
    if (same_ignoring_case(rest_of_line(), text)) return true;
  }
  return false;
}

void Scanner::begin_line() {
  at_end();
  in_line_ = true;
}

void Scanner::end_line(std::string_view what) {
  if (!at_end() && !is_line_end(bytes_[next_])) {
    fail("expected the line to end after ", what, ", but found ", excerpt(word("")));
  }
  in_line_ = false;
}

const Scanner::Origin& Scanner::origin() const {
  return *(std::partition_point(origins_.begin(), origins_.end(),
                                [&](const Origin& own) { return own.position <= mark_; }) -
           1);
}

std::string Scanner::place() const {
  const Origin& own = origin();
  if (counts_bytes_) return concatenate(own.source, ", byte ", mark_);
  return concatenate(
      own.source, ':',
      own.first_line + line_breaks(bytes_.substr(own.position, mark_ - own.position)));
}

void Scanner::fail_at_end(std::string_view what) const {
  fail("expected ", what, ", but the file ends; is it cut short?");
}

}  // namespace tenon::detail
