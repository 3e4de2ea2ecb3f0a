#pragma once

#include "arguments.hpp"
#include "report.hpp"

namespace tenon::cli {

/// Starts Kokkos, runs the command, and stops Kokkos. Throws for bad input or a failed solve.
Report run(const Arguments& arguments);

}  // namespace tenon::cli
