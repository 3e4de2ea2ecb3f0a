// Asserts and aborts that print their values, on the host and in kernels.
//
//                  With a format                        With a stream
//   If checking    TENON_ASSERT(i < n, "i is {}", i);   TENON_ASSERT_STREAM(i < n, "i is " << i);
//   Always         TENON_REQUIRE(i < n, "i is {}", i);  TENON_REQUIRE_STREAM(i < n, "i is " << i);
//   At once        TENON_ABORT("i is {}", i);           TENON_ABORT_STREAM("i is " << i);
//
// The format is a string literal, and may be left out of an assert. The values are those that a
// Message takes, and are evaluated only on failure.
#pragma once

#include <tenon/check/detail/abort.hpp>
#include <tenon/config.hpp>

#define TENON_DETAIL_HERE (::tenon::detail::Place{__FILE__, __LINE__})

// NOLINTBEGIN(bugprone-macro-parentheses): a stream is several operands.
#define TENON_DETAIL_ABORT_STREAM(condition, ...)               \
  ::tenon::detail::abort_streamed(TENON_DETAIL_HERE, condition, \
                                  ::tenon::detail::Printables<0>() << __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

/// A check that is off is still compiled, so it cannot go stale, but nothing in it is evaluated.
#define TENON_DETAIL_CHECK(is_on, condition, abort) \
  static_cast<void>(!(is_on) || (condition) ? 0 : ((abort), 0))

#define TENON_ABORT(...) TENON_DETAIL_ABORT_AT(TENON_DETAIL_HERE, nullptr, "" __VA_ARGS__)
#define TENON_ABORT_STREAM(...) TENON_DETAIL_ABORT_STREAM(nullptr, __VA_ARGS__)

#define TENON_REQUIRE(condition, ...) \
  TENON_DETAIL_CHECK(true, condition, \
                     TENON_DETAIL_ABORT_AT(TENON_DETAIL_HERE, #condition, "" __VA_ARGS__))
#define TENON_REQUIRE_STREAM(condition, ...) \
  TENON_DETAIL_CHECK(true, condition, TENON_DETAIL_ABORT_STREAM(#condition, __VA_ARGS__))

#define TENON_ASSERT(condition, ...)                   \
  TENON_DETAIL_CHECK(::tenon::bounds_check, condition, \
                     TENON_DETAIL_ABORT_AT(TENON_DETAIL_HERE, #condition, "" __VA_ARGS__))
#define TENON_ASSERT_STREAM(condition, ...)            \
  TENON_DETAIL_CHECK(::tenon::bounds_check, condition, \
                     TENON_DETAIL_ABORT_STREAM(#condition, __VA_ARGS__))
