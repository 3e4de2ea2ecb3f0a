// The part of `checked_assembly` that tries each source of element matrices.
#pragma once

#include <tenon/sparse/assembly_plan.hpp>

#include "problem.hpp"

namespace tenon::test {

struct Expected {
  Csr overwritten;
  /// The result of adding to values that all hold `start`.
  Csr added;
  double start;
};

/// Fills from Views, from accessors, and in batches of several sizes, by threads and by teams,
/// and in worksets.
template <class Offset>
void check_sources(const Problem& problem, const AssemblyPlan<Offset>& plan,
                   const Expected& expected);

}  // namespace tenon::test
