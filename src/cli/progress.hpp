// A status line that tells a user at a terminal which step is running.
#pragma once

#include <chrono>
#include <string>

namespace tenon::cli {

/// One line on stderr that says what is being done, if stderr is a terminal. It is gone at the end.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// For the start of a step.
  void start(const std::string& text);
  /// For news within a step. It is dropped if the line has only just changed.
  void show(const std::string& text);

 private:
  bool on_terminal_;
  std::chrono::steady_clock::time_point changed_;
};

}  // namespace tenon::cli
