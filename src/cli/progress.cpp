// Redraws the terminal's status line, at most ten times a second within a step.
#include "progress.hpp"

#include <unistd.h>

#include <iostream>

namespace tenon::cli {
namespace {

constexpr const char* clear_line = "\r\033[K";

}  // namespace

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (on_terminal_) std::cerr << clear_line;
}

void Progress::start(const std::string& text) {
  if (!on_terminal_) return;
  std::cerr << clear_line + text;
  changed_ = std::chrono::steady_clock::now();
}

void Progress::show(const std::string& text) {
  constexpr std::chrono::milliseconds pause(100);
  if (std::chrono::steady_clock::now() - changed_ > pause) start(text);
}

}  // namespace tenon::cli
