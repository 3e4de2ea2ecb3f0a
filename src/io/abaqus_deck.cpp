// Splits an Abaqus .inp file into keywords, parameters and fields, past comments and continuations.
#include "abaqus_deck.hpp"

#include <algorithm>
#include <cctype>

namespace tenon::detail {
namespace {

std::string_view unquoted(std::string_view text) {
  text = trimmed(text);
  return text.size() >= 2 && text.front() == '"' && text.back() == '"'
             ? text.substr(1, text.size() - 2)
             : text;
}

/// After a keyword's line that ends in a comma, which may be only a trailing one.
bool continues_keyword(std::string_view line) {
  const std::string first = as_key(line.substr(0, line.find(',')));
  return !line.starts_with('*') && (first.find('=') != std::string::npos || first == "GENERATE" ||
                                    first == "INTERNAL" || first == "UNSORTED");
}

}  // namespace

std::string in_capitals(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

bool is_number(std::string_view field) {
  return !field.empty() &&
         std::all_of(field.begin(), field.end(), [](char c) { return c >= '0' && c <= '9'; });
}

std::string as_key(std::string_view text) {
  std::string key = in_capitals(text);
  std::erase_if(key, [](char c) { return c == ' ' || c == '\t'; });
  return key;
}

std::optional<std::string> Keyword::operator[](const std::string& parameter) const {
  const auto found = parameters.find(parameter);
  return found == parameters.end() ? std::nullopt : std::optional(found->second);
}

AbaqusDeck::AbaqusDeck(std::string_view bytes, std::vector<Scanner::Origin> origins)
    : text(bytes, std::move(origins)), bytes_(bytes) {}

std::optional<std::string_view> AbaqusDeck::next_line() {
  while (!text.at_end()) {
    const std::string_view line = text.line("a line");
    if (!line.starts_with("**")) return line;
  }
  return std::nullopt;
}

void AbaqusDeck::split(std::string_view line) {
  fields_.clear();
  bool in_quotes = false;
  for (std::size_t begin = 0, k = 0; k <= line.size(); ++k) {
    if (k < line.size() && line[k] == '"') in_quotes = !in_quotes;
    if (k < line.size() && (line[k] != ',' || in_quotes)) continue;
    fields_.push_back(unquoted(line.substr(begin, k - begin)));
    begin = k + 1;
  }
  while (!fields_.empty() && fields_.back().empty()) fields_.pop_back();
}

bool AbaqusDeck::find_keyword() {
  constexpr std::size_t none = std::string_view::npos;
  // Few lines have a star, so it is quicker to look for those than to read each line.
  for (std::size_t star = 0; (star = bytes_.find('*', text.position())) != none;) {
    const std::string_view before = bytes_.substr(text.position(), star - text.position());
    const std::size_t last = before.find_last_not_of(" \t");
    const bool starts_line = last == none || before[last] == '\n' || before[last] == '\r';
    text.seek(star);
    if (starts_line && !bytes_.substr(star).starts_with("**")) return true;
    text.rest_of_line();
  }
  text.seek(bytes_.size());
  return false;
}

Keyword AbaqusDeck::read_keyword() {
  std::string_view line = text.line("a keyword");
  const std::size_t comma = std::min(line.find(','), line.size());
  Keyword keyword{as_key(line.substr(1, comma - 1)), {}};
  for (line = line.substr(comma);;) {
    split(line);
    for (const std::string_view field : fields_) {
      const std::size_t equals = field.find('=');
      keyword.parameters[as_key(field.substr(0, equals))] =
          equals == std::string_view::npos ? "" : unquoted(field.substr(equals + 1));
    }
    if (!line.ends_with(',')) return keyword;
    const auto next = next_line();
    if (next && !continues_keyword(*next)) text.seek(text.position_of(*next));
    if (!next || !continues_keyword(*next)) return keyword;
    line = *next;
  }
}

const std::vector<std::string_view>* AbaqusDeck::next_data() {
  for (std::size_t before = text.position(); const auto line = next_line();
       before = text.position()) {
    if (line->starts_with('*')) {
      text.seek(before);
      return nullptr;
    }
    split(*line);
    if (!fields_.empty()) return &fields_;
  }
  return nullptr;
}

double AbaqusDeck::real(std::string_view field) const {
  if (field.empty()) return 0;
  const auto is_d = [](char c) { return c == 'd' || c == 'D'; };
  if (std::none_of(field.begin(), field.end(), is_d)) return text.real(field, "a number");
  std::string plain(field);
  std::replace_if(plain.begin(), plain.end(), is_d, 'e');
  return text.real(plain, "a number");
}

}  // namespace tenon::detail
