// Other solvers on the same matrix. A build without PETSc has none.
#pragma once

#include <iostream>
#include <tenon/tenon.hpp>

namespace tenon::benchmark {

using Main = std::function<int(const std::vector<std::string>&)>;

#ifdef TENON_HAS_PEERS

/// Starts Kokkos and PETSc around `run`.
int run_with_peers(int argc, char** argv, const Main& run);

/// Prints the times of GAMG and BoomerAMG, and throws unless they agree with Tenon's `u`.
void time_peers(const Matrix& A, const Vector& b, const Vector& u, const Dirichlet& supports);

#else

inline int run_with_peers(int argc, char** argv, const Main& run) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << argv[0] << ": " << error.what() << '\n';
  return 1;
}

inline void time_peers(const Matrix& /*A*/, const Vector& /*b*/, const Vector& /*u*/,
                       const Dirichlet& /*supports*/) {}

#endif

}  // namespace tenon::benchmark
