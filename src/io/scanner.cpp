#include <algorithm>
#include <cctype>
#include <charconv>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_space(char c) { return is_blank(c) || is_line_end(c); }

}  // namespace

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  });
}

std::string excerpt(std::string_view word) {
  constexpr std::size_t most = 40;
  std::string text(word.substr(0, most));
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + text + (word.size() > most ? "...'" : "'");
}

Scanner::Scanner(std::string_view bytes, std::string source)
    : bytes_(bytes), source_(std::move(source)) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes_.starts_with(byte_order_mark)) next_ = byte_order_mark.size();
}

bool Scanner::at_end() {
  while (next_ < bytes_.size() && (in_line_ ? is_blank(bytes_[next_]) : is_space(bytes_[next_])))
    ++next_;
  return next_ == bytes_.size();
}

std::string_view Scanner::word(std::string_view what) {
  if (at_end()) fail_at_end(what);
  mark_ = next_;
  while (next_ < bytes_.size() && !is_space(bytes_[next_])) ++next_;
  if (next_ == mark_) fail("expected ", what, ", but the line ends");
  return bytes_.substr(mark_, next_ - mark_);
}

template <class Number>
Number Scanner::number(std::string_view what) {
  const std::string_view text = word(what);
  const char* const end = text.data() + text.size();
  Number value{};
  const auto result = std::from_chars(text.data() + (text.front() == '+' ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end)
    fail("expected ", what, ", but found ", excerpt(text));
  return value;
}

std::int64_t Scanner::integer(std::string_view what) { return number<std::int64_t>(what); }

double Scanner::real(std::string_view what) { return number<double>(what); }

std::string_view Scanner::rest_of_line() {
  const std::size_t begin = next_;
  while (next_ < bytes_.size() && !is_line_end(bytes_[next_])) ++next_;
  std::string_view line = bytes_.substr(begin, next_ - begin);
  if (bytes_.substr(next_).starts_with("\r\n")) ++next_;
  if (next_ < bytes_.size()) ++next_;
  while (!line.empty() && is_blank(line.front())) line.remove_prefix(1);
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  return line;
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

std::string Scanner::place() const {
  if (counts_bytes_) return concatenate(source_, ", byte ", mark_);
  const std::string_view before = bytes_.substr(0, mark_);
  const auto breaks = std::max(std::count(before.begin(), before.end(), '\n'),
                               std::count(before.begin(), before.end(), '\r'));
  return concatenate(source_, ':', breaks + 1);
}

void Scanner::fail_at_end(std::string_view what) const {
  fail("expected ", what, ", but the file ends; is it cut short?");
}

}  // namespace tenon::detail
