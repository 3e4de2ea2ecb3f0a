// The step from a parsed command line to a finished run of `tenon`.
#pragma once

#include "arguments.hpp"

namespace tenon::cli {

/// Starts Kokkos, runs the command and prints its report. Returns the exit status, or throws.
int run(const Arguments& arguments);

}  // namespace tenon::cli
