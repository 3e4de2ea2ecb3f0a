// Maps a file's node and element numbers to indices, by an offset or else by binary search.
#include <algorithm>
#include <limits>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/tag_index.hpp>

namespace tenon::detail {

void TagIndex::sort() {
  if (sorted_ == entries_.size()) return;
  const auto unsorted = entries_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  std::sort(unsorted, entries_.end());
  std::inplace_merge(entries_.begin(), unsorted, entries_.end());
  sorted_ = entries_.size();
  is_dense_ = true;
  for (std::size_t k = 1; k < sorted_; ++k) {
    const auto [tag, index] = entries_[k];
    if (tag == entries_[k - 1].first)
      fail(place_(index), ": ", noun_, ' ', tag, " is defined twice");
    is_dense_ =
        is_dense_ && tag - 1 == entries_[k - 1].first && index - 1 == entries_[k - 1].second;
  }
}

std::optional<int> TagIndex::find(std::int64_t tag) {
  sort();
  if (is_dense_ && tag >= entries_.front().first && tag <= entries_.back().first)
    return entries_.front().second + static_cast<int>(tag - entries_.front().first);
  const auto found = std::lower_bound(entries_.begin(), entries_.end(), Entry(tag, 0));
  if (found == entries_.end() || found->first != tag) return std::nullopt;
  return found->second;
}

std::span<const TagIndex::Entry> TagIndex::between(std::int64_t first, std::int64_t last) {
  sort();
  const auto begin = std::lower_bound(entries_.begin(), entries_.end(), Entry(first, 0));
  return {begin,
          std::upper_bound(begin, entries_.end(), Entry(last, std::numeric_limits<int>::max()))};
}

}  // namespace tenon::detail
