// Where every failed check ends.
#pragma once

#include <tenon/check/detail/place.hpp>
#include <tenon/check/message.hpp>
#include <tenon/compat/intrinsics.hpp>

namespace tenon::detail {

struct Speakers {
  int arrived;
  int has_spoken;
};

TENON_COLD Speakers& speakers() {
  static Speakers all;
  return all;
}

/// Returns to the first thread that fails. The others wait here for its abort: a second one could
/// cut its message short, and going on could fault.
TENON_COLD void become_the_speaker() {
  if (Kokkos::atomic_fetch_or(&speakers().arrived, 1) != 0) wait_for_abort(speakers().has_spoken);
}

/// Aborts with "FILE:LINE: assertion `CONDITION` failed: TEXT". Each {} of `format` takes the next
/// value, and with no format the values follow one another. This is the place for a breakpoint.
[[noreturn]] TENON_COLD void abort_with(Place place, const char* condition, const char* format,
                                        const Printable* values, int count) {
  become_the_speaker();
  Message message;
  message << '\n' << place.file << ':' << place.line << ": ";
  if (condition != nullptr) {
    message << "assertion `" << condition << "` failed"
            << (format == nullptr || *format != '\0' ? ": " : "");
  }
  for (int i = 0; i < count && format == nullptr; ++i) message << values[i];
  for (const char* c = format; c != nullptr && *c != '\0'; ++c) {
    message << (c[0] == '{' && c[1] == '}' ? *values++ : Printable(*c));
    if (*c == '{' || *c == '}') ++c;
  }
  message << '\n';
  Kokkos::atomic_fetch_or(&speakers().has_spoken, 1);
  Kokkos::abort(message.c_str());
  __builtin_unreachable();
}

template <int Count>
[[noreturn]] KOKKOS_FORCEINLINE_FUNCTION void abort_streamed(Place place, const char* condition,
                                                             const Printables<Count>& parts) {
  abort_with(place, condition, nullptr, parts.values, Count);
}

/// The number of {} in a format, or -1 if a brace is neither part of one nor doubled.
template <int Size>
KOKKOS_INLINE_FUNCTION constexpr int count_fields(const char (&format)[Size]) {
  int fields = 0;
  for (int i = 0; i + 1 < Size; ++i) {
    if (format[i] != '{' && format[i] != '}') continue;
    const char first = format[i++];
    if (first == '{' && format[i] == '}') {
      ++fields;
    } else if (format[i] != first) {
      return -1;
    }
  }
  return fields;
}

template <int Fields, class... Values>
[[noreturn]] KOKKOS_FORCEINLINE_FUNCTION void abort_formatted(Place place, const char* condition,
                                                              const char* format,
                                                              const Values&... values) {
  static_assert(Fields == sizeof...(Values),
                "Tenon: a format needs one {} for each argument; write {{ and }} for braces.");
  abort_with(place, condition, format, printables(values...).values, Fields);
}

}  // namespace tenon::detail

/// Aborts at `place`, with a literal format and its arguments.
#define TENON_DETAIL_ABORT_AT(place, condition, format, ...)               \
  ::tenon::detail::abort_formatted<::tenon::detail::count_fields(format)>( \
      place, condition, format __VA_OPT__(, ) __VA_ARGS__)
