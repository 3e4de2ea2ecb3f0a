// The compiled side of the two drivers.
#pragma once

#include <tenon/form/detail/pipeline.hpp>

namespace tenon::detail {

/// For a pass that has all else. Throws if an item's gathered values do not fit in scratch.
TeamPlan plan_team(const Pass& pass, int rank, const Machine& machine);

/// Driver::teams or Driver::threads, on a host. Only a build for CPUs has this and the next.
void run_teams_on_host(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
                       const Integral& integral);

/// Driver::packs. It waits.
void run_packs(const DefaultExec& exec, const Pass& pass, std::span<const Source> sources,
               const Integral& integral, Array<double*>& workspace);

}  // namespace tenon::detail
