// What the ranks say to each other during set-up.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <map>
#include <tenon/parallel/ranks.hpp>

namespace tenon::detail {

using Words = std::vector<std::int64_t>;
/// By the rank that they go to, or come from.
using Messages = std::map<int, Words>;

Ranks ranks_in(MPI_Comm comm);

/// Delivers every rank's messages. No rank need know who writes to it. Empty ones are dropped.
Messages deliver(MPI_Comm comm, const Messages& outgoing);

/// The sum of `count` over the lower ranks.
std::int64_t count_before(MPI_Comm comm, std::int64_t count);

}  // namespace tenon::detail
