// What the command line and the environment hold for Kokkos, PETSc and MPI.
#pragma once

#include "arguments.hpp"

namespace tenon::cli {

/// Moves Kokkos' flags and PETSc's options to `arguments`, and returns the other words. Throws
/// BadUsage for a flag on which Kokkos would abort.
std::vector<std::string> take_foreign_flags(const std::vector<std::string>& words,
                                            Arguments& arguments);

/// What `mpirun` tells a process before MPI has started.
struct Launch {
  bool is_first = true;
  bool is_alone = true;

  Launch();
};

}  // namespace tenon::cli
