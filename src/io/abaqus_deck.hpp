// The keywords and data lines of an Abaqus input file.
#pragma once

#include <map>
#include <optional>
#include <tenon/io/detail/scanner.hpp>
#include <vector>

namespace tenon::detail {

/// Abaqus' names and keywords ignore letter case.
std::string in_capitals(std::string_view text);

/// In capitals, and without blanks.
std::string as_key(std::string_view text);

/// Whether a field is just digits.
bool is_number(std::string_view field);

struct Keyword {
  /// In capitals, without blanks.
  std::string name;
  /// By name, likewise. The values are as they were typed, without quotes.
  std::map<std::string, std::string> parameters;

  std::optional<std::string> operator[](const std::string& parameter) const;
};

class AbaqusDeck {
 public:
  AbaqusDeck(std::string_view bytes, std::vector<Scanner::Origin> origins);

  Scanner text;

  /// Moves to the start of the next keyword's line. False if there is none.
  bool find_keyword();
  Keyword read_keyword();

  /// The fields of the next data line, without those that are empty at its end. They last until the
  /// next call. Null if a keyword comes first.
  const std::vector<std::string_view>* next_data();

  /// An empty field is 0, and an exponent may have Fortran's D.
  double real(std::string_view field) const;

 private:
  /// Without comments.
  std::optional<std::string_view> next_line();
  void split(std::string_view line);

  std::string_view bytes_;
  std::vector<std::string_view> fields_;
};

}  // namespace tenon::detail
