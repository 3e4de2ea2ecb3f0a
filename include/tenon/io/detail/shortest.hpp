// Prints a double with the fewest digits that lose nothing, for output files and messages.
#pragma once

#include <charconv>
#include <string>

namespace tenon::detail {

/// The fewest digits that read back as the same bits.
inline std::string shortest(double value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

}  // namespace tenon::detail
