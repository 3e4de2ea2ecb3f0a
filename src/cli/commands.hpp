#pragma once

#include "arguments.hpp"

namespace tenon::cli {

/// Starts Kokkos, runs the command and prints its report. Returns the exit status, or throws.
int run(const Arguments& arguments);

}  // namespace tenon::cli
