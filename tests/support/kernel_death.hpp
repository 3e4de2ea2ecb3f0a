// Lets a death test run a kernel, and check the message with which it aborts.
#pragma once

#include <tenon/core.hpp>

#include "error_message.hpp"

namespace tenon::test {

/// Runs `kernel(i)` on the default execution space, and waits.
template <class Kernel>
void run_kernel(int count, const Kernel& kernel) {
  Kokkos::parallel_for("test::kernel", count, kernel);
  Kokkos::fence();
}

}  // namespace tenon::test

/// Expects `call` to end a child process, with each of the other arguments on its stderr.
#define EXPECT_ABORT(call, ...) EXPECT_DEATH(call, tenon::test::mentions("_test.cpp:", __VA_ARGS__))
