// Wraps a parallel program's `main`: it starts and stops MPI, Kokkos and PETSc, and reports errors.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tenon {

/// Starts MPI, Kokkos and PETSc, calls `body` with the arguments that Kokkos leaves, and stops
/// them. It returns the highest status of any rank, for `main` to return.
///
/// If `body` throws on any rank, one message goes to stderr and all ranks end with the status 1,
/// even those that wait for it. Unless they are told otherwise, the ranks of a node share out its
/// cores.
int run_on_ranks(int argc, char** argv,
                 const std::function<int(const std::vector<std::string>& arguments)>& body);

}  // namespace tenon
