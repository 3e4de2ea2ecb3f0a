// The fixed storage of a kernel's message, which drops words before numbers when it is full.
#pragma once

#include <cstdint>
#include <tenon/compat/kokkos.hpp>

namespace tenon::detail {

KOKKOS_INLINE_FUNCTION bool continues_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;  // In UTF-8.
}

/// A fixed buffer that makes room by cutting the middle out of its longest stretch of text.
/// Numbers are never cut. Once only they are left, it ends with "..." and takes no more.
class MessageBuffer {
 public:
  /// It is on the stack of every kernel that checks, so it is kept small.
  static constexpr int capacity = 600;

  KOKKOS_INLINE_FUNCTION const char* c_str() const { return chars_; }

  TENON_COLD void add(const char* chars, int count, bool is_number) {
    // The first byte of a character reserves room for all of it.
    const bool starts_character = !is_number && static_cast<unsigned char>(*chars) >= 0xC0U;
    while (!full_ && size_ + (starts_character ? 4 : count) > capacity - dots) {
      if (cut_longest_text()) continue;
      for (int i = 0; i < dots; ++i) set(size_++, '.', false);
      full_ = true;
    }
    for (int i = 0; i < count && !full_; ++i) set(size_++, chars[i], is_number);
    chars_[size_] = '\0';
  }

 private:
  static constexpr int dots = 3;

  KOKKOS_INLINE_FUNCTION bool in_number(int i) const {
    return (number_bits_[i / 8] >> i % 8 & 1) != 0;
  }

  KOKKOS_INLINE_FUNCTION void set(int i, char c, bool is_number) {
    chars_[i] = c;
    if (in_number(i) != is_number) number_bits_[i / 8] ^= 1 << i % 8;
  }

  KOKKOS_INLINE_FUNCTION bool dots_at(int i) const {
    return chars_[i] == '.' && chars_[i + 1] == '.' && chars_[i + 2] == '.';
  }

  /// Removes a few characters, next to an earlier cut if there is one. A short stretch becomes a
  /// blank.
  TENON_COLD bool cut_longest_text() {
    constexpr int shortest_to_cut = 12;
    constexpr int most_per_cut = 8;
    int begin = 0;
    int end = 0;
    for (int i = 0, start = 0; i < size_; ++i) {
      if (in_number(i)) start = i + 1;
      if (i + 1 - start <= end - begin) continue;
      begin = start;
      end = i + 1;
    }
    if (end - begin <= 1) return false;
    if (end - begin < shortest_to_cut) return replace(begin, end, " ");

    int from = begin;
    while (from + dots <= end && !dots_at(from)) ++from;
    if (from + dots > end) from = (begin + end - dots) / 2;
    int to = from + dots;
    for (int n = min(most_per_cut, (end - begin) / 4); n > 0; --n)
      from - begin > end - to ? --from : ++to;
    while (from > begin && continues_character(chars_[from])) --from;
    while (to < end && continues_character(chars_[to])) ++to;

    return replace(from, to, "...");
  }

  /// `text` is shorter than what it replaces.
  KOKKOS_INLINE_FUNCTION bool replace(int from, int to, const char* text) {
    while (*text != '\0') set(from++, *text++, false);
    for (; to < size_; ++to) set(from++, chars_[to], in_number(to));
    size_ = from;
    return true;
  }

  char chars_[capacity + 1] = {};
  std::uint8_t number_bits_[capacity / 8] = {};
  int size_ = 0;
  bool full_ = false;
};

}  // namespace tenon::detail
