// Matrices, vectors and solutions have the same bits on every run and for any number of threads.
#include <gtest/gtest.h>

#include <algorithm>

#include "support/process.hpp"

namespace tenon::test {
namespace {

std::string digests(int threads) {
  const Outcome outcome =
      run_program({"env", "OMP_PROC_BIND=false", "OMP_WAIT_POLICY=passive",
                   "OMP_NUM_THREADS=" + std::to_string(threads), TENON_MATRIX_DIGEST});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out.substr(outcome.out.find("digest "));
}

TEST(Repeatability, FromMeshToSolutionOnEveryRunAndThreadCount) {
  const std::string first = digests(1);
  EXPECT_EQ(std::count(first.begin(), first.end(), '\n'), 54);
  for (const int threads : {1, 2, 3, 65})
    EXPECT_EQ(digests(threads), first) << threads << " threads";
}

}  // namespace
}  // namespace tenon::test
