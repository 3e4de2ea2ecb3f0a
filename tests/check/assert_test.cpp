// A failed assert prints its file, line, condition and values once, from a kernel or the host.
#include "support/kernel_death.hpp"

namespace tenon::test {

// nvcc allows no kernel in a test's body, so each has a function.

constexpr int require_line = __LINE__ + 3;
void fail_require() {
  run_kernel(
      100, KOKKOS_LAMBDA(int i) { TENON_REQUIRE(i != 41, "{{{}}} is {}", i, i / 4.0); });
}

void fail_require_stream() {
  run_kernel(
      100, KOKKOS_LAMBDA(int i) {
        TENON_REQUIRE_STREAM(i != 41, "at " << IndexTuple(i, 2) << " {} " << (i > 0));
      });
}

void fail_bare_require() {
  run_kernel(
      1, KOKKOS_LAMBDA(int i) { TENON_REQUIRE(i % 2 == 1); });
}

void abort_in_kernel(bool streamed) {
  run_kernel(
      1, KOKKOS_LAMBDA(int i) {
        if (streamed) TENON_ABORT_STREAM("streamed " << i - 3);
        TENON_ABORT("formatted {}, 100%s", i - 3);
      });
}

void fail_asserts(bool streamed) {
  run_kernel(
      1, KOKKOS_LAMBDA(int i) {
        TENON_ASSERT(streamed, "formatted {}", i);
        TENON_ASSERT_STREAM(!streamed, "streamed " << i);
      });
}

void fail_everywhere() {
  run_kernel(
      1'000'000, KOKKOS_LAMBDA(int i) { TENON_REQUIRE(i < 0, "thread {} speaks", i); });
}

namespace {

TEST(AssertDeathTest, CarriesFileLineConditionAndValues) {
  EXPECT_ABORT(fail_require(),
               detail::concatenate("assert_test.cpp:", require_line,
                                   ": assertion `i != 41` failed: {41} is 10.25\n"));
  EXPECT_ABORT(fail_require_stream(), "assertion `i != 41` failed: at (41, 2) {} true\n");
  EXPECT_ABORT(fail_bare_require(), "assertion `i % 2 == 1` failed\n");
}

TEST(AssertDeathTest, AbortsInBothForms) {
  EXPECT_ABORT(abort_in_kernel(false), ": formatted -3, 100%s\n");
  EXPECT_ABORT(abort_in_kernel(true), ": streamed -3\n");
}

TEST(AssertDeathTest, WorksOnTheHost) {
  const std::string name = "steel";
  EXPECT_ABORT(TENON_REQUIRE(name.empty(), "{} has {}", name.c_str(), name.size()), "steel has 5");
  EXPECT_ABORT(TENON_ABORT_STREAM(name.c_str() << 1.5F), "steel1.5");
}

TEST(AssertDeathTest, IsOnOnlyInACheckedBuild) {
  int evaluations = 0;
  TENON_ASSERT(++evaluations > 0, "{}", ++evaluations);
  TENON_ASSERT_STREAM(++evaluations > 0, ++evaluations);
  EXPECT_EQ(evaluations, bounds_check ? 2 : 0);
  if (bounds_check) {
    EXPECT_ABORT(fail_asserts(false), "`streamed` failed: formatted 0");
    EXPECT_ABORT(fail_asserts(true), "`!streamed` failed: streamed 0");
  } else {
    fail_asserts(false);
    fail_asserts(true);
  }
}

TEST(AssertDeathTest, OfAMillionThreadsOneSpeaks) {
  const auto has_one_speaker = [](const std::string& text) {
    return text.find(" speaks\n") != std::string::npos &&
           text.find(" speaks") == text.rfind(" speaks");
  };
  EXPECT_DEATH(fail_everywhere(), testing::Truly(has_one_speaker));
}

}  // namespace
}  // namespace tenon::test
