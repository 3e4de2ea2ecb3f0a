// Looks up a file's numbers.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tenon::detail {

/// From a file's numbers for its nodes or elements to indices. Its memory does not depend on gaps.
class TagIndex {
 public:
  using Entry = std::pair<std::int64_t, int>;

  /// `place` gives the file, and the line if it can, that defines an index.
  TagIndex(std::function<std::string(int)> place, const char* noun)
      : place_(std::move(place)), noun_(noun) {}

  void add(std::int64_t tag, int index) { entries_.emplace_back(tag, index); }

  /// Both throw if any tag was added twice.
  std::optional<int> find(std::int64_t tag);
  std::span<const Entry> between(std::int64_t first, std::int64_t last);

 private:
  void sort();

  std::function<std::string(int)> place_;
  const char* noun_;
  /// The first `sorted_` are in order.
  std::vector<Entry> entries_;
  std::size_t sorted_ = 0;
  /// Whether each tag is the first plus its index less the first's, so that no look-up is needed.
  bool is_dense_ = false;
};

}  // namespace tenon::detail
