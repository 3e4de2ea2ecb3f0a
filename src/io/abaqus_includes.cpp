// *INCLUDE, and INPUT= on the keywords of the mesh.
#include "abaqus_includes.hpp"

#include <algorithm>
#include <set>

#include "abaqus_deck.hpp"

namespace tenon::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_depth = 16;
constexpr std::size_t most_includes = 10'000;

/// CalculiX ignores what stands before the first keyword, and some decks have a character there.
std::size_t stray_bytes(std::string_view bytes) {
  Scanner in(bytes, "");
  if (in.at_end()) return in.position();
  const std::string_view line = in.line("a line");
  const auto continues_character = [](char c) { return (c & 0xC0) == 0x80; };
  const auto rest = std::find_if_not(line.begin() + 1, line.end(), continues_character);
  const bool is_stray = line.front() != '*' && trimmed({rest, line.end()}).starts_with('*');
  return in.position_of(line) + (is_stray ? rest - line.begin() : 0);
}

/// Whether the text has only numbers and comments.
bool is_plain_data(std::string_view text) {
  for (Scanner in(text, ""); !in.at_end();) {
    const std::string_view line = in.line("a line");
    if (!line.starts_with("**") &&
        line.find_first_not_of("0123456789+-.,eEdD \t") != std::string_view::npos)
      return false;
  }
  return true;
}

class Includer {
 public:
  explicit Includer(const ReadFile& read) : read_(read) {}

  WholeDeck whole;

  void add(std::string_view bytes, const fs::path& path) {
    const bool is_included = !open_.empty();
    open_.push_back(identity(path));
    AbaqusDeck deck(bytes, {{0, path.string()}});
    deck.text.seek(stray_bytes(bytes));
    std::size_t copied = deck.text.position();
    std::ptrdiff_t line = 1 + line_breaks(bytes.substr(0, copied));
    const auto copy_to = [&](std::size_t end, bool is_foreign = false) {
      const std::string_view more = bytes.substr(copied, end - copied);
      whole.origins.push_back({whole.text.size(), path.string(), line, is_foreign});
      // A reader that has run out of lines is then still in this file.
      whole.text.append(more).append("\n\n");
      line += line_breaks(more);
      copied = end;
    };
    if (is_included) {
      // Lines before a file's first keyword are data for the one that includes it.
      deck.find_keyword();
      const std::size_t end = deck.text.position();
      copy_to(end, !is_plain_data(bytes.substr(copied, end - copied)));
    }
    while (deck.find_keyword()) {
      const std::size_t start = deck.text.position();
      const Keyword keyword = deck.read_keyword();
      static const std::set<std::string> lists{"NODE", "ELEMENT", "NSET", "ELSET", "SURFACE"};
      if (keyword.name != "INCLUDE" && !(lists.contains(keyword.name) && keyword["INPUT"]))
        continue;
      const std::size_t end = deck.text.position();
      copy_to(keyword.name == "INCLUDE" ? start : end);
      line += line_breaks(bytes.substr(copied, end - copied));
      copied = end;
      deck.text.seek(start);
      include(keyword["INPUT"].value_or(""), path, deck.text);
      deck.text.seek(end);
    }
    copy_to(bytes.size());
    open_.pop_back();
  }

 private:
  static fs::path identity(const fs::path& path) {
    std::error_code error;
    const fs::path real = fs::weakly_canonical(path, error);
    return error ? path : real;
  }

  void include(std::string name, const fs::path& from, const Scanner& at) {
    if (name.empty()) at.fail("the name of the file to include is missing; give it as INPUT=NAME");
    std::replace(name.begin(), name.end(), '\\', '/');
    const fs::path path = from.parent_path() / name;
    const fs::path real = identity(path);
    if (std::count(open_.begin(), open_.end(), real) > 0)
      at.fail(path.string(), " includes itself, directly or through other files");
    if (open_.size() > most_depth) at.fail("files are included more than ", most_depth, " deep");
    if (++includes_ > most_includes) at.fail("there are more than ", most_includes, " includes");
    const auto [file, is_new] = files_.try_emplace(real);
    if (is_new) {
      try {
        file->second = read_(path);
      } catch (const Error& error) {
        at.fail("cannot include ", error.what());
      }
      if (file->second.find('\0') != std::string::npos)
        at.fail("cannot include ", path.string(), ": it is not plain text");
      whole.bytes_read += file->second.size();
      whole.included.push_back(path.string());
    }
    repeated_ += is_new ? 0 : file->second.size();
    if (repeated_ > most_copied_bytes(whole.bytes_read))
      at.fail("the includes repeat more than ", most_copied_bytes(whole.bytes_read),
              " bytes, which is the limit for files of this size");
    add(file->second, path);
  }

  const ReadFile& read_;
  /// The deck, and each file on the way to the one that is being added.
  std::vector<fs::path> open_;
  std::map<fs::path, std::string> files_;
  std::size_t includes_ = 0;
  std::size_t repeated_ = 0;
};

}  // namespace

WholeDeck with_includes(std::string_view bytes, const std::string& source, const ReadFile& read) {
  Includer includer(read);
  includer.whole.bytes_read = bytes.size();
  includer.whole.text.reserve(bytes.size() + 2);
  includer.add(bytes, source);
  return std::move(includer.whole);
}

bool is_abaqus(std::string_view bytes) {
  AbaqusDeck deck(bytes, {{0, ""}});
  deck.text.seek(stray_bytes(bytes));
  if (trimmed(bytes.substr(deck.text.position())).starts_with('*')) return true;
  while (deck.find_keyword()) {
    const std::string name = deck.read_keyword().name;
    if (name == "NODE" || name == "INCLUDE") return true;
  }
  return false;
}

}  // namespace tenon::detail
