// Catches the Error that a call throws, so that a test can check what its message says.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <tenon/check/error.hpp>

namespace tenon::test {

/// What `call` throws as a tenon::Error.
template <class Call>
std::string error_message(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// Matches a text that holds each of the parts.
template <class... Parts>
auto mentions(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace tenon::test
