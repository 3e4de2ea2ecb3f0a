// Runs another program from a test, and returns its exit status and what it printed.
#pragma once

#include <string>
#include <vector>

namespace tenon::test {

struct Outcome {
  /// 128 plus the number of the signal, if one ended the program.
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a program to its end.
Outcome run_program(const std::vector<std::string>& words);

}  // namespace tenon::test
