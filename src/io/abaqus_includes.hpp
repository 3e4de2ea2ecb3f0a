// Puts an Abaqus deck together from the files that it includes.
#pragma once

#include <tenon/io/detail/readers.hpp>
#include <tenon/io/detail/scanner.hpp>

namespace tenon::detail {

/// A deck with each included file in its place.
struct WholeDeck {
  std::string text;
  std::vector<Scanner::Origin> origins;
  std::vector<std::string> included;
  /// A file counts once, however often it is included.
  std::size_t bytes_read = 0;
};

/// How much text a deck of this size may repeat, by includes or by instances.
constexpr std::size_t most_copied_bytes(std::size_t bytes) {
  return (std::size_t{64} << 20) + 16 * bytes;
}

WholeDeck with_includes(std::string_view bytes, const std::string& source, const ReadFile& read);

}  // namespace tenon::detail
