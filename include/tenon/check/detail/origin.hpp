// What a checked view remembers of where it came from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tenon/check/detail/message_buffer.hpp>

namespace tenon::detail {

/// A view that does not check remembers nothing.
template <bool Checked>
class Origin {
 public:
  Origin() = default;
  KOKKOS_FORCEINLINE_FUNCTION explicit Origin(const char* /*label*/) {}
  template <class View>
  static Origin of(const View& /*view*/) {
    return {};
  }
  KOKKOS_FORCEINLINE_FUNCTION Origin derived() const { return {}; }
};

template <>
class Origin<true> {
 public:
  Origin() = default;

  /// For memory that both sides may reach, as far as anyone knows.
  KOKKOS_FORCEINLINE_FUNCTION explicit Origin(const char* label) {
    if constexpr (compiling_for_device) {
      device_label_ = label;
    } else {
      copy_label(label);
    }
  }

  template <class View>
  static Origin of(const View& view) {
    using Memory = typename View::memory_space;
    Origin origin(view.label().c_str());
    origin.host_reaches_ = can_access<Kokkos::DefaultHostExecutionSpace, Memory>;
    origin.device_reaches_ = can_access<DefaultExec, Memory>;
    return origin;
  }

  /// For a subview or another shape, whose indices are not those of the labelled view.
  KOKKOS_FORCEINLINE_FUNCTION Origin derived() const {
    Origin origin = *this;
    origin.is_derived_ = true;
    return origin;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_reachable() const {
    return compiling_for_device ? device_reaches_ : host_reaches_;
  }
  KOKKOS_INLINE_FUNCTION const char* noun() const { return is_derived_ ? "a view into" : "view"; }
  KOKKOS_INLINE_FUNCTION const char* label() const {
    return device_label_ != nullptr ? device_label_ : reinterpret_cast<const char*>(label_words_);
  }

 private:
  /// A longer label loses its middle.
  KOKKOS_INLINE_FUNCTION void copy_label(const char* label) {
    constexpr int room = sizeof(label_words_) - 1;
    constexpr int each_end = (room - 3) / 2;
    int size = 0;
    while (label[size] != '\0') ++size;
    int head = size > room ? each_end : size;
    int tail = size > room ? size - each_end : size;
    while (head > 0 && continues_character(label[head])) --head;
    while (continues_character(label[tail])) ++tail;
    char* out = reinterpret_cast<char*>(label_words_);
    for (int i = 0; i < head; ++i) *out++ = label[i];
    for (int i = 0; i < 3 && head < tail; ++i) *out++ = '.';
    for (int i = tail; i < size; ++i) *out++ = label[i];
  }

  /// A host's string cannot be read on a device, so it travels inside the view. As whole words it
  /// stays among a kernel's arguments, and costs no register until a check fails.
  std::uint64_t label_words_[8] = {};
  const char* device_label_ = nullptr;
  bool host_reaches_ = true;
  bool device_reaches_ = true;
  bool is_derived_ = false;
};

}  // namespace tenon::detail
