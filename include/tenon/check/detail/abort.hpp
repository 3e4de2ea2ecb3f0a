// Where every failed check ends.
#pragma once

#include <chrono>
#include <tenon/check/detail/place.hpp>
#include <tenon/check/message.hpp>
#include <thread>

namespace tenon::detail {

/// Returns to the first thread that fails. The others wait here for its abort to end them: a second
/// abort could cut its message short, and going on could fault.
TENON_COLD void become_the_speaker() {
  static int speakers = 0;
  if (Kokkos::atomic_fetch_add(&speakers, 1) == 0) return;
    // The wait has an end, in case lanes run in step and the speaker is waiting for these.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  constexpr long long cycles = 5'000'000'000;
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
#else
  std::this_thread::sleep_for(std::chrono::minutes(1));
#endif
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
