// What a checked view remembers of where it came from.
#pragma once

#include <string>
#include <tenon/compat/kokkos.hpp>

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

/// A copy of `label` that both the host and a device can read until Kokkos is finalized. Equal
/// labels share one.
const char* lasting_label(const std::string& label);

/// Kernels copy it into every subview, so it must stay small. The label's text inside it would
/// make a checked fill several times as slow on a CPU, and spill registers on a GPU.
template <>
class Origin<true> {
 public:
  Origin() = default;

  /// For memory that both sides may reach, as far as anyone knows.
  KOKKOS_FORCEINLINE_FUNCTION explicit Origin(const char* label) : label_(label) {
#if defined(TENON_HAS_GPU) && !defined(TENON_DEVICE_PASS)
    label_ = lasting_label(label);
#endif
  }

  template <class View>
  static Origin of(const View& view) {
    using Memory = typename View::memory_space;
    return {lasting_label(view.label()),
            (can_access<Kokkos::DefaultHostExecutionSpace, Memory> ? 0 : not_on_host) |
                (can_access<DefaultExec, Memory> ? 0 : not_on_device)};
  }

  /// For a subview or another shape, whose indices are not those of the labelled view.
  KOKKOS_FORCEINLINE_FUNCTION Origin derived() const { return {label_, flags_ | is_derived}; }

  /// Made member by member, which lets a compiler keep the original in registers.
  KOKKOS_FORCEINLINE_FUNCTION Origin copy() const { return {label_, flags_}; }

  KOKKOS_FORCEINLINE_FUNCTION bool is_reachable() const {
    return runs_on_host<DefaultExec> ||
           (flags_ & (compiling_for_device ? not_on_device : not_on_host)) == 0;
  }
  KOKKOS_INLINE_FUNCTION const char* noun() const {
    return (flags_ & is_derived) != 0 ? "a view into" : "view";
  }
  KOKKOS_INLINE_FUNCTION const char* label() const { return label_ == nullptr ? "" : label_; }

 private:
  static constexpr int is_derived = 1;
  static constexpr int not_on_host = 2;
  static constexpr int not_on_device = 4;

  KOKKOS_FORCEINLINE_FUNCTION Origin(const char* label, int flags) : label_(label), flags_(flags) {}

  const char* label_ = nullptr;
  int flags_ = 0;
};

}  // namespace tenon::detail
