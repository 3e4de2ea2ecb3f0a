// The one place where assembled matrices are checked. Its users need not include Kokkos.
#pragma once

#include "problem.hpp"

namespace tenon::test {

/// Assembles on every path, from every layout and source, into Tenon's graph and someone else's,
/// both overwriting NaN and adding. Fails the test unless each result has the bits of
/// `reference_matrix`. Returns what Tenon assembled.
Csr checked_assembly(const Problem& problem);

/// The same check with one fill for each loop shape and graph. It is for rows too long for any
/// scratch, where the other paths would only repeat the work.
Csr checked_long_rows(const Problem& problem);

/// What `assemble_diagonal` gives for a problem with one map, checked against the whole matrix.
std::vector<double> checked_diagonal(const Problem& problem);

}  // namespace tenon::test
